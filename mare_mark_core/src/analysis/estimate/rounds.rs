//! Splits samples into rounds, and computes the totals of a round.

use super::log_estimate::log_ns;
use crate::analysis::results::Sample;
use crate::stats;

/// A round is *long* if a participant makes at least this many calls in it. Such a round is likely
/// to include a slow call that occurs once in 5,000 calls.
pub(crate) const MIN_LONG_ROUND_CALLS: u64 = 10_000;

/// Splits `samples`, which are in block order, into rounds.
pub(super) fn split_into_rounds(samples: &[Sample]) -> impl Iterator<Item = &[Sample]> {
    samples.chunk_by(|a, b| a.round == b.round)
}

/// Returns the number of calls in a round, including the warm-up calls.
pub(super) fn call_count(round: &[Sample]) -> u64 {
    let mut calls = 0u64;
    for sample in round {
        calls = calls
            .saturating_add(sample.calls)
            .saturating_add(sample.warmup_calls);
    }
    calls
}

/// Returns the mean over a round's calls, without the warm-up calls.
pub(super) fn mean_of_timed_calls(round: &[Sample]) -> f64 {
    let (mut total, mut calls) = (0.0, 0.0);
    for sample in round {
        total += sample.ns * sample.calls as f64;
        calls += sample.calls as f64;
    }
    total / calls
}

/// Returns the logarithm of a round's total time divided by its calls, including the warm-up calls.
///
/// A warm-up starts with cold caches, which the schedule causes and not the payload. The time that
/// the median warm-up loses to that is subtracted from every batch. So only costs that occur now
/// and then make this mean differ from the median.
pub(super) fn log_mean_time(round: &[Sample]) -> f64 {
    // The amounts of warm-ups are not recorded.
    if round[0].ns_beside_amount.is_some() {
        return log_ns(mean_of_timed_calls(round));
    }
    let median_ns = stats::median(&Sample::times(round)).unwrap_or(0.0);
    let mut warmup_losses = Vec::with_capacity(round.len());
    for sample in round {
        warmup_losses.push(sample.warmup_ns as f64 - sample.warmup_calls as f64 * median_ns);
    }
    let cold_start_ns = stats::median(&warmup_losses).unwrap_or(0.0).max(0.0);
    let mut total_ns = 0.0;
    for sample in round {
        total_ns += sample.ns * sample.calls as f64 + sample.warmup_ns as f64 - cold_start_ns;
    }
    log_ns(total_ns / call_count(round) as f64)
}
