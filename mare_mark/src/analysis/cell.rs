//! Collecting the events of one case at one scale.

use super::side::Side;
use crate::model::{
    Calibration, Metrics, Notice, Observation, Pool, Role, SeriesEnd, Validation,
    ValidationFailure, ValidationStatus,
};
use std::collections::{BTreeMap, HashMap};

#[derive(Default)]
pub(super) struct Cell {
    /// The current build's implementations, in the order first seen.
    order: Vec<String>,
    /// By implementation, then by build.
    sides: HashMap<String, BTreeMap<usize, Side>>,
    pub pools: Vec<Pool>,
    pub end: Option<SeriesEnd>,
    pub notices: Vec<Notice>,
    failures: Vec<ValidationFailure>,
}

impl Cell {
    fn side(&mut self, implementation: &str, build: usize) -> &mut Side {
        if !self.sides.contains_key(implementation) {
            self.order.push(implementation.to_owned());
            self.sides
                .insert(implementation.to_owned(), BTreeMap::new());
        }
        self.sides
            .get_mut(implementation)
            .expect("inserted above")
            .entry(build)
            .or_default()
    }

    pub fn find(&self, implementation: &str, build: usize) -> Option<&Side> {
        self.sides.get(implementation)?.get(&build)
    }

    pub fn implementations(&self) -> impl Iterator<Item = &str> {
        self.order.iter().map(String::as_str)
    }

    pub fn failures(&self) -> impl Iterator<Item = ValidationFailure> {
        self.failures.iter().cloned()
    }

    pub fn observe(&mut self, observation: &Observation) {
        self.side(&observation.implementation, observation.build)
            .observe(observation);
    }

    /// Where the failure of the same culprit is held, if it is.
    fn failure_of(&mut self, validation: &Validation) -> Option<&mut ValidationFailure> {
        let shared = matches!(validation.culprit, Role::Generator | Role::Startup);
        self.failures.iter_mut().find(|held| {
            let held = &held.validation;
            held.culprit == validation.culprit
                && (shared || held.implementation == validation.implementation)
        })
    }

    pub fn validate(&mut self, validation: &Validation) {
        // A run killed while it shrinks an input has only this to show for the failure.
        if validation.status.is_failure()
            && validation.build == 0
            && self.failure_of(validation).is_none()
        {
            self.failures.push(ValidationFailure {
                validation: validation.clone(),
                ..Default::default()
            });
        }
        if validation.culprit == Role::Oracle {
            return;
        }
        self.side(&validation.implementation, validation.build)
            .validate(validation);
    }

    pub fn fail(&mut self, failure: &ValidationFailure) {
        let mut failure = failure.clone();
        if !failure.validation.status.is_failure() {
            failure.validation.status = ValidationStatus::Invalid;
        }
        if failure.validation.culprit != Role::Oracle {
            self.side(&failure.validation.implementation, failure.validation.build)
                .judge(&failure.validation);
        }
        match self.failure_of(&failure.validation) {
            Some(held) if held.minimal_input.is_none() && held.replay_command.is_none() => {
                *held = failure
            }
            _ => self.failures.push(failure),
        }
    }

    pub fn calibrate(&mut self, calibration: &Calibration) {
        self.side(&calibration.implementation, 0).calibration = Some(calibration.clone());
    }

    pub fn measure(&mut self, metrics: &Metrics) {
        self.side(&metrics.implementation, metrics.build)
            .measure(metrics);
    }

    pub fn pool(&mut self, pool: &Pool) {
        self.pools.push(pool.clone());
    }

    pub fn end(&mut self, end: &SeriesEnd) {
        self.end = Some(end.clone());
    }

    pub fn notice(&mut self, notice: &Notice) {
        self.notices.push(notice.clone());
    }
}
