//! An estimate and its interval on a logarithmic scale, where times and ratios are averaged.

use crate::stats::{self, Interval, Look};

/// The time that replaces a time of zero, which has no logarithm. It is also far below any amount
/// in another unit, such as the joules of one call.
pub(super) const MIN_NS: f64 = 1e-18;
const BOOTSTRAP_RESAMPLES: usize = 2_000;
/// Logarithms are clamped to this magnitude before they are converted back. With only two rounds
/// that differ widely, the end of an interval could otherwise overflow an `f64`.
const MAX_LOG: f64 = 60.0;

/// Returns the natural logarithm of a time, which may be zero.
pub(super) fn log_ns(ns: f64) -> f64 {
    ns.max(MIN_NS).ln()
}

/// The logarithm of a time or of a ratio of times.
#[derive(Clone, Copy)]
pub(super) struct LogEstimate {
    value: f64,
    /// The confidence interval. It is `None` if there were too few values for one.
    pub interval: Option<Interval>,
}

impl LogEstimate {
    /// Estimates from one value per round, as their trimmed mean.
    pub fn from_rounds(values: &[f64], look: Look) -> Option<Self> {
        Some(Self {
            value: stats::trimmed_mean(values)?,
            interval: stats::across_rounds(values, look),
        })
    }

    /// Does what `from_rounds` does, but limits the interval to the range of `values`.
    ///
    /// A few rounds on a drifting machine give an interval that is many times wider than the range
    /// of the rounds themselves. That is right for a verdict, but it does not describe a time.
    pub fn from_rounds_clamped(values: &[f64], look: Look) -> Option<Self> {
        let Self { value, interval } = Self::from_rounds(values, look)?;
        let (mut min, mut max) = (value, value);
        for &value in values {
            (min, max) = (min.min(value), max.max(value));
        }
        Some(Self {
            value,
            interval: interval.map(|interval| interval.map(|log| log.clamp(min, max))),
        })
    }

    /// Estimates from one value per block, as their median with a bootstrap interval. This is for a
    /// record that has no rounds.
    pub fn from_blocks(values: &[f64], seed: u64) -> Option<Self> {
        let interval = if values.len() > 1 {
            stats::bootstrap_median(values, 0.99, BOOTSTRAP_RESAMPLES, seed).ok()
        } else {
            None
        };
        Some(Self {
            value: stats::median(values)?,
            interval,
        })
    }

    /// Returns the estimate and the low and high ends of the interval, converted by `from_log`.
    pub fn convert(self, from_log: fn(f64) -> f64) -> (f64, Option<f64>, Option<f64>) {
        let convert = |log: f64| round_to_12_digits(from_log(log.clamp(-MAX_LOG, MAX_LOG)));
        (
            convert(self.value),
            self.interval.map(|interval| convert(interval.low)),
            self.interval.map(|interval| convert(interval.high)),
        )
    }
}

/// Removes the rounding error of the logarithm, which would turn a single sample of 12.5 into
/// 12.499999999999995.
#[inline(never)]
pub(crate) fn round_to_12_digits(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}
