//! Collects the events of one run, and passes each to the case and scale that it is about.

use super::case::CaseEvents;
use super::scale::ScaleEvents;
use crate::analysis::name_index::NameIndex;
use crate::model::{
    Event, Explanation, Notice, Observation, RunStart, Validation, ValidationFailure,
};

/// The events of one run so far.
#[derive(Default)]
pub(crate) struct RunEvents {
    /// The `run_start` event, without its plan, which has been moved into `cases`. Records of the
    /// MoonBit library have no such event, and so no plan.
    pub start: Option<RunStart>,
    pub cases: Vec<CaseEvents>,
    case_index: NameIndex,
    /// The notices that are not about one case at one scale.
    pub notices: Vec<Notice>,
    pub explanation: Option<Explanation>,
    /// In a record with no plan, what the latest observation was about.
    last_observed: Option<ObservedDataset>,
    /// In a record with no plan, the checks that came after the latest observation.
    pending_checks: Vec<PendingCheck>,
}

/// The dataset that an observation timed.
#[derive(Default)]
struct ObservedDataset {
    case: String,
    dataset_id: u64,
    has_scale: bool,
}

/// An event that waits for the next observation to show which case and dataset it is about.
enum PendingCheck {
    Validation(Box<Validation>),
    Failure(Box<ValidationFailure>),
}

impl RunEvents {
    /// Begins a run with the cases that `start` plans.
    pub fn from_start(start: &RunStart) -> Self {
        let mut start = start.clone();
        let mut run = Self::default();
        for plan in std::mem::take(&mut start.plan) {
            run.case_index.set(&plan.id, run.cases.len());
            run.cases.push(CaseEvents::planned(plan));
        }
        run.start = Some(start);
        run
    }

    pub fn find_case(&self, id: &str) -> Option<&CaseEvents> {
        Some(&self.cases[self.case_index.get(id)?])
    }

    /// Adds an event. `run_start` and `summary` events are ignored, as the caller handles them.
    pub fn push(&mut self, event: &Event) {
        let has_plan = self.start.is_some();
        match event {
            Event::Observation(observation) => {
                if !has_plan {
                    self.set_last_observed(observation);
                    self.add_pending_checks();
                }
                self.case(&observation.case).add_observation(observation);
            }
            Event::Validation(validation) if has_plan => self.add_validation(validation),
            Event::Validation(validation) => {
                let check = PendingCheck::Validation(validation.clone());
                self.pending_checks.push(check);
            }
            Event::ValidationFailure(failure) if has_plan => self.add_failure(failure),
            Event::ValidationFailure(failure) => {
                let check = PendingCheck::Failure(failure.clone());
                self.pending_checks.push(check);
            }
            Event::Calibration(calibration) => {
                if let Some(scale) = &calibration.scale {
                    self.scale(&calibration.case, scale)
                        .add_calibration(calibration);
                }
            }
            Event::Pool(pool) => self.scale(&pool.case, &pool.scale).pools.push(pool.clone()),
            Event::Metrics(metrics) => self
                .scale(&metrics.case, &metrics.scale)
                .add_metrics(metrics),
            Event::Code(code) => self.scale(&code.case, &code.scale).add_code(code),
            Event::Profile(profile) => self
                .scale(&profile.case, &profile.scale)
                .add_profile(profile),
            Event::SeriesEnd(end) => self.scale(&end.case, &end.scale).end = Some(end.clone()),
            Event::Tuning(event) => self.case(&event.case).search.push(event),
            Event::Notice(notice) => match (&notice.case, &notice.scale) {
                (Some(case), Some(scale)) => self.scale(case, scale).notices.push(notice.clone()),
                _ => self.notices.push(notice.clone()),
            },
            Event::Explanation(explanation) => self.explanation = Some((**explanation).clone()),
            Event::RunStart(_) | Event::Summary(_) => {}
        }
    }

    /// Adds the pending checks, taking what they leave out from the latest observation. Call this
    /// once more when the run ends, for the checks that no observation followed.
    ///
    /// The MoonBit library checks a dataset and then times it. Its checks always give the scale's
    /// text, but may leave out the case and the dataset. Its older observations give the dataset
    /// and no scale. A check then loses its scale too, so that both are grouped by dataset.
    pub fn add_pending_checks(&mut self) {
        for mut check in std::mem::take(&mut self.pending_checks) {
            let validation = match &mut check {
                PendingCheck::Validation(validation) => &mut **validation,
                PendingCheck::Failure(failure) => &mut failure.validation,
            };
            if let Some(observed) = &self.last_observed {
                if validation.case.is_empty() {
                    validation.case.clone_from(&observed.case);
                    validation.dataset_id = observed.dataset_id;
                }
                if !observed.has_scale {
                    validation.scale = None;
                }
            }
            match &check {
                PendingCheck::Validation(validation) => self.add_validation(validation),
                PendingCheck::Failure(failure) => self.add_failure(failure),
            }
        }
    }

    fn set_last_observed(&mut self, observation: &Observation) {
        let observed = self.last_observed.get_or_insert_default();
        observed.case.clone_from(&observation.case);
        observed.dataset_id = observation.dataset_id;
        observed.has_scale = observation.scale.is_some();
    }

    fn add_validation(&mut self, validation: &Validation) {
        self.scale_of(validation).add_validation(validation);
    }

    fn add_failure(&mut self, failure: &ValidationFailure) {
        self.scale_of(&failure.validation).add_failure(failure);
    }

    /// Returns the case with this id, and adds it first if it is new.
    #[inline(never)]
    fn case(&mut self, id: &str) -> &mut CaseEvents {
        let index = self.case_index.get(id).unwrap_or(self.cases.len());
        if index == self.cases.len() {
            self.case_index.set(id, index);
            self.cases.push(CaseEvents::unplanned(id));
        }
        &mut self.cases[index]
    }

    fn scale(&mut self, case: &str, scale: &str) -> &mut ScaleEvents {
        self.case(case).scale(scale)
    }

    fn scale_of(&mut self, validation: &Validation) -> &mut ScaleEvents {
        self.case(&validation.case)
            .scale_or_dataset(validation.scale.as_deref(), validation.dataset_id)
    }
}
