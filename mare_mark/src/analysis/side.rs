//! What the events say of one implementation, in one build, at one scale.

use super::{Checked, Sample, Status, Tally};
use crate::model::{
    Allocations, Calibration, Fingerprint, Latency, Metrics, Observation, OutcomeKind, Phase,
    Validation, ValidationStatus,
};
use std::collections::BTreeMap;

/// One implementation in one build.
#[derive(Default)]
pub(super) struct Side {
    pub samples: Vec<Sample>,
    /// Whether any batch was marked as having wrong results.
    has_invalid_batch: bool,
    /// How many confirmatory batches were invalid, discarded or no real time.
    pub unusable: usize,
    pub tally: Tally,
    /// The gravest validation so far.
    verdict: Option<Validation>,
    /// The first validation that returned `Err`, raised flags or trapped.
    pub suspect: Option<Validation>,
    /// The fingerprints of its results, by the first dataset and the number of datasets.
    results: BTreeMap<(u64, Option<u32>), Vec<Fingerprint>>,
    pub calibration: Option<Calibration>,
    pub allocations: Option<Allocations>,
    call_times: BTreeMap<u64, u64>,
    pub stored_ns: Option<f64>,
}

impl Side {
    pub fn observe(&mut self, observation: &Observation) {
        self.has_invalid_batch |= observation.valid == Some(false);
        match observation.phase {
            Phase::Confirmatory if observation.is_usable() => self.samples.push(observation.into()),
            Phase::Confirmatory => self.unusable += 1,
            Phase::Exploratory => {}
        }
    }

    pub fn validate(&mut self, validation: &Validation) {
        self.judge(validation);
        let datasets = u64::from(validation.datasets.unwrap_or(1));
        *match validation.status {
            ValidationStatus::Valid => &mut self.tally.passed,
            ValidationStatus::Invalid => &mut self.tally.invalid,
            ValidationStatus::Skipped => &mut self.tally.unchecked,
            ValidationStatus::ExpectedDifference => &mut self.tally.expected_difference,
            ValidationStatus::Unsupported => &mut self.tally.unsupported,
            ValidationStatus::InfrastructureFailure => &mut self.tally.infrastructure_failure,
        } += datasets;
        match validation.actual_kind {
            Some(OutcomeKind::RaisedFlags) => self.tally.raised_flags += datasets,
            Some(OutcomeKind::Trapped) => self.tally.trapped += datasets,
            _ => {}
        }
        if validation.is_suspect() {
            self.suspect.get_or_insert_with(|| validation.clone());
        }
        if let Some(fingerprint) = &validation.result_fingerprint {
            self.results
                .entry((validation.dataset_id, validation.datasets))
                .or_default()
                .push(fingerprint.clone());
        }
    }

    pub fn measure(&mut self, metrics: &Metrics) {
        self.allocations = metrics.allocations.or(self.allocations);
        self.stored_ns = metrics.stored_ns.or(self.stored_ns);
        for &(ns, calls) in &metrics.call_times {
            let count = self.call_times.entry(ns).or_default();
            *count = count.saturating_add(calls);
        }
    }

    pub fn judge(&mut self, validation: &Validation) {
        if self
            .verdict
            .as_ref()
            .is_none_or(|held| validation.status.severity() > held.status.severity())
        {
            self.verdict = Some(validation.clone());
        }
    }

    /// Whether its batches alone show it to be wrong, as in a record that leaves its validations out.
    fn is_never_valid(&self) -> bool {
        let is_explained = self.verdict.as_ref().is_some_and(|verdict| {
            verdict.status.severity() > ValidationStatus::Skipped.severity()
        });
        self.has_invalid_batch && self.samples.is_empty() && !is_explained
    }

    pub fn standing(&self) -> (Status, Checked) {
        if self.is_never_valid() {
            return (Status::Invalid, Checked::Failed);
        }
        let Some(verdict) = &self.verdict else {
            return (Status::Ok, Checked::Unchecked);
        };
        match verdict.status {
            ValidationStatus::Valid => (Status::Ok, Checked::Passed),
            ValidationStatus::Skipped => (Status::Ok, Checked::Unchecked),
            ValidationStatus::ExpectedDifference => (Status::Ok, Checked::ExpectedDifference),
            ValidationStatus::Unsupported => (Status::Unsupported, Checked::Unchecked),
            ValidationStatus::Invalid => (Status::Invalid, Checked::Failed),
            ValidationStatus::InfrastructureFailure
                if verdict.actual_kind == Some(OutcomeKind::Timeout) =>
            {
                (Status::Timeout, Checked::Failed)
            }
            ValidationStatus::InfrastructureFailure => (Status::Crashed, Checked::Failed),
        }
    }

    pub fn reason(&self) -> Option<String> {
        if self.is_never_valid() {
            return Some("the record marks its batches as invalid".to_owned());
        }
        self.verdict
            .as_ref()
            .filter(|verdict| verdict.status != ValidationStatus::Valid)?
            .reason
            .clone()
    }

    /// Whether each side repeats its own results on some datasets, and the two differ there.
    pub fn differs_from(&self, other: &Self) -> bool {
        let repeats = |all: &[Fingerprint]| all.len() > 1 && all.iter().all(|one| *one == all[0]);
        let differs = |(key, ours): (_, &Vec<Fingerprint>)| {
            other
                .results
                .get(key)
                .is_some_and(|theirs| repeats(ours) && repeats(theirs) && ours[0] != theirs[0])
        };
        self.results.iter().any(differs)
    }

    pub fn latency(&self) -> Option<Latency> {
        let (&max_ns, _) = self.call_times.last_key_value()?;
        let calls = self
            .call_times
            .values()
            .fold(0u64, |sum, count| sum.saturating_add(*count));
        let percentile = |share: f64| {
            let mut rank = (calls as f64 * share).ceil();
            let reached = self.call_times.iter().find(|(_, count)| {
                rank -= **count as f64;
                rank <= 0.0
            });
            reached.map_or(max_ns, |(ns, _)| *ns)
        };
        let clock_ns = self
            .calibration
            .as_ref()
            .and_then(|calibration| calibration.clock_ns)
            .unwrap_or(0.0);
        Some(Latency {
            calls,
            p50_ns: percentile(0.5),
            p99_ns: percentile(0.99),
            p999_ns: percentile(0.999),
            max_ns,
            clock_ns,
        })
    }
}
