//! Estimates the time per call of one participant from its samples.
//!
//! The typical time comes from the median of each round. A median misses rare slow calls, so the
//! long rounds also give a mean time, and show whether there are such calls.

use super::log_estimate::{LogEstimate, MIN_NS, log_ns};
use super::outlier_filter::OutlierFilter;
use super::rounds::{MIN_LONG_ROUND_CALLS, call_count, log_mean_time, split_into_rounds};
use super::settings::EstimateSettings;
use crate::analysis::results::{Sample, Time};
use crate::stats;

/// The most, as a logarithm, by which noise alone puts a round's mean above its median. A shared
/// machine adds up to about 15 % to any total, so a larger gap comes from the calls themselves.
const MAX_NOISE_GAP: f64 = 0.22;
/// How many long rounds it takes to confirm rare slow calls.
const MIN_LONG_ROUNDS: usize = 3;

/// The two ways to sum up the batches of a round.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TimeKind {
    /// The median batch.
    Typical,
    /// The total time over the number of calls, which includes rare slow calls.
    Mean,
}

/// The time of one participant, and what its rounds show about rare slow calls.
#[derive(Clone, Copy)]
pub(crate) struct TimeEstimate {
    typical: Time,
    /// The mean of the long rounds, if there are any.
    mean: Option<Time>,
    /// The number of rounds, which is 0 for a record that has none.
    pub rounds: u32,
    /// The largest number of calls in one round.
    pub longest_run: u64,
    /// Whether the mean is well above the median in at least nine of ten long rounds.
    pub rare_costs_suspected: bool,
    /// By what fraction the mean is above the median. This is set only if enough long rounds
    /// confirm the suspicion.
    pub rare_costs: Option<f64>,
}

impl TimeEstimate {
    /// Returns the time of this kind. Without a long round, the typical time stands for the mean.
    pub fn of_kind(&self, kind: TimeKind) -> Time {
        let mean = self.mean.filter(|_| kind == TimeKind::Mean);
        mean.unwrap_or(self.typical)
    }

    /// Returns the mean time if rare slow calls are confirmed, and the typical time otherwise.
    pub fn time(&self) -> Time {
        self.rare_costs.and(self.mean).unwrap_or(self.typical)
    }
}

/// Estimates the time per call from `samples`, which are in block order.
pub(crate) fn estimate_time(
    samples: &[Sample],
    settings: EstimateSettings,
) -> Option<TimeEstimate> {
    let has_rounds = samples.first()?.round.is_some();
    let filter = OutlierFilter::new(samples, settings.outliers);
    // These are logarithms. Each round has a median, and each long round also a mean and a gap.
    let (mut medians, mut means, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    let (mut rounds, mut longest_run) = (0, 0);
    for round in split_into_rounds(samples) {
        let calls = call_count(round);
        longest_run = longest_run.max(calls);
        if !has_rounds {
            continue;
        }
        rounds += 1;
        let Some(median) = stats::median(&kept_log_times(round, &filter)) else {
            continue;
        };
        medians.push(median);
        if calls >= MIN_LONG_ROUND_CALLS {
            let mean = log_mean_time(round);
            means.push(mean);
            gaps.push(mean - median);
        }
    }
    let typical = if has_rounds {
        LogEstimate::from_rounds_clamped(&medians, settings.look)?
    } else {
        LogEstimate::from_blocks(&kept_log_times(samples, &filter), settings.seed)?
    };

    // A busy machine raises the mean of some rounds. Rare slow calls raise it in nearly all.
    let raised = gaps.iter().filter(|gap| **gap > MAX_NOISE_GAP).count();
    let rare_costs_suspected = !gaps.is_empty() && raised * 10 >= gaps.len() * 9;
    let mut rare_costs = None;
    if rare_costs_suspected && gaps.len() >= MIN_LONG_ROUNDS {
        rare_costs = stats::median(&gaps).map(f64::exp_m1);
    }

    Some(TimeEstimate {
        typical: to_time(typical),
        mean: LogEstimate::from_rounds_clamped(&means, settings.look).map(to_time),
        rounds,
        longest_run,
        rare_costs_suspected,
        rare_costs,
    })
}

fn to_time(log_estimate: LogEstimate) -> Time {
    let (estimate, low, high) = log_estimate.convert(ns_from_log);
    Time {
        estimate,
        low,
        high,
    }
}

/// Returns the logarithm of the time of each sample that `filter` keeps.
fn kept_log_times(samples: &[Sample], filter: &OutlierFilter) -> Vec<f64> {
    let mut logs = Vec::with_capacity(samples.len());
    for sample in samples {
        if filter.keeps(sample) {
            logs.push(log_ns(sample.ns));
        }
    }
    logs
}

/// The inverse of `log_ns`: a time that was zero becomes zero again.
fn ns_from_log(log: f64) -> f64 {
    let ns = log.exp();
    if ns > 2.0 * MIN_NS { ns } else { 0.0 }
}
