//! Collects the events of one participant at one scale. A participant is one implementation in one
//! build.

use crate::analysis::results::{Checked, Sample, Status, Tally};
use crate::model::{
    Allocations, Calibration, CodeComparison, CompactSort, Fingerprint, FunctionSamples, Latency,
    Memory, Metrics, Observation, OutcomeKind, Phase, Validation, ValidationStatus,
};

/// The batches, validations and metrics of one participant at one scale so far.
#[derive(Default)]
pub(crate) struct ParticipantEvents {
    /// The usable confirmatory batches, in the order of the record.
    pub samples: Vec<Sample>,
    /// Whether any batch was marked as having wrong results.
    has_invalid_batch: bool,
    /// How many confirmatory batches were invalid, were discarded or had an impossible time.
    pub unusable_batches: usize,
    pub tally: Tally,
    /// The first validation that has the worst status so far.
    worst_validation: Option<Box<Validation>>,
    /// The first validation in which the call returned `Err`, raised flags or trapped.
    pub suspect_validation: Option<Box<Validation>>,
    /// The results that the participant computed, sorted by their datasets.
    results: Vec<SeenResult>,
    pub calibration: Option<Calibration>,
    pub allocations: Option<Allocations>,
    /// The readings of its peak memory.
    pub memory: Vec<Memory>,
    /// A histogram of single calls, as pairs of nanoseconds and a count, sorted by time.
    call_times: Vec<(u64, u64)>,
    /// For a baseline that could not be measured, the time per call that was stored with it.
    pub stored_ns: Option<f64>,
    /// In the current build, whether its code differs from the baseline's.
    pub code: Option<Box<CodeComparison>>,
    /// In the current build, its samples and those of the baseline.
    pub profile: Vec<FunctionSamples>,
}

/// What a participant computed on one range of datasets, over all the validations of that range.
struct SeenResult {
    /// The id of the first dataset, and the number of datasets.
    datasets: (u64, Option<u32>),
    /// The fingerprint of the first result.
    fingerprint: Fingerprint,
    /// Whether the range was validated more than once.
    is_repeated: bool,
    /// Whether a later result differed from the first.
    varies: bool,
}

impl SeenResult {
    fn is_reproducible(&self) -> bool {
        self.is_repeated && !self.varies
    }
}

impl ParticipantEvents {
    pub fn add_observation(&mut self, observation: &Observation) {
        self.has_invalid_batch |= observation.valid == Some(false);
        match observation.phase {
            Phase::Confirmatory if observation.is_usable() => self.samples.push(observation.into()),
            Phase::Confirmatory => self.unusable_batches += 1,
            Phase::Exploratory => {}
        }
    }

    pub fn add_validation(&mut self, validation: &Validation) {
        self.keep_if_worst(validation);
        let datasets = u64::from(validation.datasets.unwrap_or(1));
        let count = match validation.status {
            ValidationStatus::Valid => &mut self.tally.passed,
            ValidationStatus::Invalid => &mut self.tally.invalid,
            ValidationStatus::Skipped => &mut self.tally.unchecked,
            ValidationStatus::ExpectedDifference => &mut self.tally.expected_difference,
            ValidationStatus::Unsupported => &mut self.tally.unsupported,
            ValidationStatus::InfrastructureFailure => &mut self.tally.infrastructure_failure,
        };
        *count += datasets;
        match validation.actual_kind {
            Some(OutcomeKind::RaisedFlags) => self.tally.raised_flags += datasets,
            Some(OutcomeKind::Trapped) => self.tally.trapped += datasets,
            _ => {}
        }
        if validation.is_suspect() && self.suspect_validation.is_none() {
            self.suspect_validation = Some(Box::new(validation.clone()));
        }
        if let Some(fingerprint) = &validation.result_fingerprint {
            self.add_result((validation.dataset_id, validation.datasets), fingerprint);
        }
    }

    /// Keeps `validation` if its status is worse than that of every earlier one.
    pub fn keep_if_worst(&mut self, validation: &Validation) {
        let worst = self.worst_validation.as_ref();
        if worst.is_none_or(|worst| validation.status.severity() > worst.status.severity()) {
            self.worst_validation = Some(Box::new(validation.clone()));
        }
    }

    fn add_result(&mut self, datasets: (u64, Option<u32>), fingerprint: &Fingerprint) {
        match self.search_results(datasets) {
            Ok(index) => {
                let seen = &mut self.results[index];
                seen.is_repeated = true;
                seen.varies |= seen.fingerprint != *fingerprint;
            }
            Err(index) => {
                let seen = SeenResult {
                    datasets,
                    fingerprint: fingerprint.clone(),
                    is_repeated: false,
                    varies: false,
                };
                self.results.insert(index, seen);
            }
        }
    }

    fn search_results(&self, datasets: (u64, Option<u32>)) -> Result<usize, usize> {
        self.results
            .binary_search_by_key(&datasets, |seen| seen.datasets)
    }

    pub fn add_metrics(&mut self, metrics: &Metrics) {
        self.allocations = metrics.allocations.or(self.allocations);
        self.memory.extend_from_slice(&metrics.memory);
        self.stored_ns = metrics.stored_ns.or(self.stored_ns);
        for &(ns, calls) in &metrics.call_times {
            self.call_times.push((ns, calls));
        }
        self.call_times.compact_sort_by_key(|(ns, _)| *ns);
        self.call_times.dedup_by(|(ns, calls), (kept_ns, total)| {
            if ns == kept_ns {
                *total = total.saturating_add(*calls);
            }
            ns == kept_ns
        });
    }

    /// Whether only the batches show that the participant is wrong: one is marked invalid, none is
    /// usable, and no validation explains it. That happens in a record without validation events.
    fn has_only_invalid_batches(&self) -> bool {
        let worst = self.worst_validation.as_ref();
        let is_explained = worst
            .is_some_and(|worst| worst.status.severity() > ValidationStatus::Skipped.severity());
        self.has_invalid_batch && self.samples.is_empty() && !is_explained
    }

    /// Returns whether the participant ran, and whether its results are known to be right.
    pub fn status(&self) -> (Status, Checked) {
        if self.has_only_invalid_batches() {
            return (Status::Invalid, Checked::Failed);
        }
        let Some(worst) = &self.worst_validation else {
            return (Status::Ok, Checked::Unchecked);
        };
        match worst.status {
            ValidationStatus::Valid => (Status::Ok, Checked::Passed),
            ValidationStatus::Skipped => (Status::Ok, Checked::Unchecked),
            ValidationStatus::ExpectedDifference => (Status::Ok, Checked::ExpectedDifference),
            ValidationStatus::Unsupported => (Status::Unsupported, Checked::Unchecked),
            ValidationStatus::Invalid => (Status::Invalid, Checked::Failed),
            ValidationStatus::InfrastructureFailure
                if worst.actual_kind == Some(OutcomeKind::Timeout) =>
            {
                (Status::Timeout, Checked::Failed)
            }
            ValidationStatus::InfrastructureFailure => (Status::Crashed, Checked::Failed),
        }
    }

    /// Returns why the participant did not pass its checks, if the record says.
    pub fn reason(&self) -> Option<String> {
        if self.has_only_invalid_batches() {
            return Some("the record marks all its measurements as invalid".to_owned());
        }
        match &self.worst_validation {
            Some(worst) if worst.status != ValidationStatus::Valid => worst.reason.clone(),
            _ => None,
        }
    }

    /// Whether the two participants compute different results on some datasets. A difference counts
    /// only where each of them reproduced its own result.
    pub fn result_differs_from(&self, other: &Self) -> bool {
        self.results.iter().any(|ours| {
            other.search_results(ours.datasets).is_ok_and(|index| {
                let theirs = &other.results[index];
                ours.is_reproducible()
                    && theirs.is_reproducible()
                    && ours.fingerprint != theirs.fingerprint
            })
        })
    }

    /// Returns the percentiles of single calls, if any calls were timed one by one.
    pub fn latency(&self) -> Option<Latency> {
        let &(max_ns, _) = self.call_times.last()?;
        let mut calls = 0u64;
        for &(_, count) in &self.call_times {
            calls = calls.saturating_add(count);
        }
        let percentile = |share: f64| {
            let mut remaining = (calls as f64 * share).ceil();
            for &(ns, count) in &self.call_times {
                remaining -= count as f64;
                if remaining <= 0.0 {
                    return ns;
                }
            }
            max_ns
        };
        let calibration = self.calibration.as_ref();
        let clock_ns = calibration.and_then(|calibration| calibration.clock_ns);
        Some(Latency {
            calls,
            p50_ns: percentile(0.5),
            p99_ns: percentile(0.99),
            p999_ns: percentile(0.999),
            max_ns,
            clock_ns: clock_ns.unwrap_or(0.0),
        })
    }
}
