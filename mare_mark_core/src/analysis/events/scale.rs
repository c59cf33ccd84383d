//! Collects the events of one case at one scale, participant by participant.

use super::participant::ParticipantEvents;
use crate::analysis::estimate::{average_sparse_amounts, remove_stalls};
use crate::analysis::name_index::NameIndex;
use crate::analysis::results::Sample;
use crate::model::{
    Calibration, CodeComparison, CompactSort, Metrics, Notice, Observation, Pool, Profile, Role,
    SeriesEnd, Validation, ValidationFailure, ValidationStatus,
};
use std::ops::RangeInclusive;

/// A factor outside this range can come only from a damaged record, and is ignored.
const SHARING_FACTORS: RangeInclusive<f64> = 0.001..=1_000.0;

/// The events of one case at one scale so far.
#[derive(Default)]
pub(crate) struct ScaleEvents {
    /// The scale's text.
    pub text: String,
    /// The implementations, in the order first seen.
    implementations: Vec<ImplementationEvents>,
    implementation_index: NameIndex,
    pub pools: Vec<Pool>,
    /// The end of the latest series of rounds.
    pub end: Option<SeriesEnd>,
    pub notices: Vec<Notice>,
    pub failures: Vec<ValidationFailure>,
}

/// The events of one implementation, in each build that has it.
struct ImplementationEvents {
    name: String,
    /// The index of each build, and the events of the implementation in that build.
    builds: Vec<(usize, ParticipantEvents)>,
}

impl ScaleEvents {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }

    pub fn implementation_names(&self) -> impl Iterator<Item = &str> {
        self.implementations.iter().map(|events| &*events.name)
    }

    /// Returns the events of `implementation` in `build`. Build 0 is the current one.
    pub fn find_participant(
        &self,
        implementation: &str,
        build: usize,
    ) -> Option<&ParticipantEvents> {
        let builds = &self.implementations[self.implementation_index.get(implementation)?].builds;
        let (_, participant) = builds.iter().find(|(index, _)| *index == build)?;
        Some(participant)
    }

    /// Returns the samples of `participant` from the latest series of rounds, in block order. When
    /// a scale was measured again, the earlier series do not count.
    pub fn latest_samples(&self, participant: &ParticipantEvents) -> Vec<Sample> {
        let first_round = self.end.as_ref().map_or(0, |end| end.first_round);
        let mut samples = participant.samples.clone();
        samples.retain(|sample| sample.round.is_none_or(|round| round >= first_round));
        if !samples.is_sorted_by_key(|sample| sample.block) {
            samples.compact_sort_by_key(|sample| sample.block);
        }
        let sharing_factor = self.end.as_ref().and_then(|end| end.sharing_factor);
        if let Some(factor) = sharing_factor.filter(|it| SHARING_FACTORS.contains(it)) {
            samples.iter_mut().for_each(|it| it.divide_by(factor));
        }
        average_sparse_amounts(&mut samples);
        remove_stalls(&mut samples);
        samples
    }

    /// Returns the notices about `implementation`, and those about all implementations.
    pub fn notices_for<'a>(&'a self, implementation: &'a str) -> impl Iterator<Item = &'a Notice> {
        self.notices.iter().filter(move |notice| {
            let name = notice.implementation.as_deref();
            name.is_none_or(|name| name == implementation)
        })
    }

    pub fn add_observation(&mut self, observation: &Observation) {
        self.participant(&observation.implementation, observation.build)
            .add_observation(observation);
    }

    pub fn add_validation(&mut self, validation: &Validation) {
        // A `validation_failure` event normally follows, once the input has been shrunk. If the
        // run is killed before then, this placeholder is the only trace of the failure.
        if validation.status.is_failure()
            && validation.build == 0
            && self.failure_with_same_culprit(validation).is_none()
        {
            self.failures.push(ValidationFailure {
                validation: validation.clone(),
                ..Default::default()
            });
        }
        if validation.culprit != Role::Oracle {
            self.participant(&validation.implementation, validation.build)
                .add_validation(validation);
        }
    }

    /// Adds a failure. It replaces the placeholder that `add_validation` made for it, if any.
    pub fn add_failure(&mut self, failure: &ValidationFailure) {
        let mut failure = failure.clone();
        if !failure.validation.status.is_failure() {
            failure.validation.status = ValidationStatus::Invalid;
        }
        let validation = &failure.validation;
        if validation.culprit != Role::Oracle {
            self.participant(&validation.implementation, validation.build)
                .keep_if_worst(validation);
        }
        match self.failure_with_same_culprit(validation) {
            Some(known) if known.minimal_input.is_none() && known.replay_command.is_none() => {
                *known = failure;
            }
            _ => self.failures.push(failure),
        }
    }

    pub fn add_calibration(&mut self, calibration: &Calibration) {
        self.participant(&calibration.implementation, 0).calibration = Some(calibration.clone());
    }

    pub fn add_metrics(&mut self, metrics: &Metrics) {
        self.participant(&metrics.implementation, metrics.build)
            .add_metrics(metrics);
    }

    pub fn add_code(&mut self, code: &CodeComparison) {
        self.participant(&code.implementation, 0).code = Some(Box::new(code.clone()));
    }

    pub fn add_profile(&mut self, profile: &Profile) {
        self.participant(&profile.implementation, 0).profile = profile.functions.clone();
    }

    /// Returns the events of `implementation` in `build`, and adds the participant if it is new.
    #[inline(never)]
    fn participant(&mut self, implementation: &str, build: usize) -> &mut ParticipantEvents {
        let known = self.implementation_index.get(implementation);
        let index = known.unwrap_or(self.implementations.len());
        if known.is_none() {
            self.implementation_index.set(implementation, index);
            self.implementations.push(ImplementationEvents {
                name: implementation.to_owned(),
                // Most runs have a current build and a baseline, and a participant is large.
                builds: Vec::with_capacity(2),
            });
        }
        let builds = &mut self.implementations[index].builds;
        let known = builds.iter().position(|(index, _)| *index == build);
        let index = known.unwrap_or(builds.len());
        if known.is_none() {
            builds.push((build, ParticipantEvents::default()));
        }
        &mut builds[index].1
    }

    /// Finds a failure that was caused by the same code as `validation`. All implementations share
    /// the generator and the startup, so a failure of those matches whichever one it names.
    fn failure_with_same_culprit(
        &mut self,
        validation: &Validation,
    ) -> Option<&mut ValidationFailure> {
        let is_shared = matches!(validation.culprit, Role::Generator | Role::Startup);
        self.failures.iter_mut().find(|failure| {
            let known = &failure.validation;
            known.culprit == validation.culprit
                && (is_shared || known.implementation == validation.implementation)
        })
    }
}
