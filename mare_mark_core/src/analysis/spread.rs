//! Summarises the distribution of a benchmark's samples for the plots.
//!
//! A summary has a fixed maximum size, however many samples there are, so it is cheap to cache.

use super::results::{RunResults, Sample};
use crate::model::{CompactSort, OutlierPolicy};
use crate::stats::{self, Summary};
use serde::{Deserialize, Serialize};

const MAX_BINS: usize = 28;
const MAX_TRACE_POINTS: usize = 48;
const MAX_OUTLIERS: usize = 12;

/// How the samples of one benchmark are distributed. All times are nanoseconds per call.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Spread {
    /// The number of samples.
    pub count: usize,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
    /// The range of the histogram. It leaves out samples that lie more than three interquartile
    /// ranges beyond a quartile.
    pub range: [f64; 2],
    /// The histogram: how many samples fall in each equal part of `range`.
    pub bins: Vec<u32>,
    /// The times in the order measured. Each point is a position in that order, counted from 1,
    /// and the median of the samples around that position.
    pub trace: Vec<(f64, f64)>,
    /// The low and high fences of the run's outlier policy.
    pub fences: [f64; 2],
    /// The number of samples outside the fences.
    pub outlier_count: usize,
    /// Some of those samples, at evenly spaced ranks. The smallest and the largest are included.
    pub outliers: Vec<f64>,
}

impl Spread {
    /// Returns a summary for each of `run.benchmarks()`. It is empty for a benchmark with no time.
    pub fn of_run(run: &RunResults) -> Vec<Self> {
        let policy = match &run.start {
            Some(start) => start.protocol.outliers,
            None => OutlierPolicy::default(),
        };
        let mut spreads = Vec::new();
        for benchmark in run.benchmarks() {
            spreads.push(Self::new(&benchmark.samples, policy).unwrap_or_default());
        }
        spreads
    }

    fn new(samples: &[Sample], policy: OutlierPolicy) -> Option<Self> {
        let times = Sample::times(samples);
        let summary = Summary::new(&times).ok()?;
        let fences = stats::outliers(&times, policy).ok()?;
        let (range, bins) = histogram(&times, &summary);
        let mut outliers = Vec::new();
        for &ns in &times {
            if fences.is_outlier(ns) {
                outliers.push(ns);
            }
        }
        Some(Self {
            count: times.len(),
            quartiles: [summary.q1, summary.median, summary.q3],
            range,
            bins,
            trace: trace(&times),
            fences: [
                fences.low_fence.max(summary.min),
                fences.high_fence.min(summary.max),
            ],
            outlier_count: fences.count,
            outliers: select_outliers(outliers),
        })
    }

    pub fn median(&self) -> f64 {
        self.quartiles[1]
    }
}

/// Returns the range of the histogram of `times`, and the count in each of its bins.
fn histogram(times: &[f64], summary: &Summary) -> ([f64; 2], Vec<u32>) {
    let included = summary.q1 - 3.0 * summary.iqr..=summary.q3 + 3.0 * summary.iqr;
    let (mut low, mut high) = (summary.median, summary.median);
    for &ns in times {
        if included.contains(&ns) {
            (low, high) = (low.min(ns), high.max(ns));
        }
    }
    let bin_count = if high > low {
        MAX_BINS.min(times.len().isqrt() + 2)
    } else {
        1
    };
    let width = (high - low).max(f64::MIN_POSITIVE);
    let mut bins = vec![0; bin_count];
    for &ns in times {
        if included.contains(&ns) {
            let bin = ((ns - low) / width * bin_count as f64) as usize;
            bins[bin.min(bin_count - 1)] += 1;
        }
    }
    ([low, high], bins)
}

/// Splits `times` into consecutive chunks, and returns the middle position and the median of each.
fn trace(times: &[f64]) -> Vec<(f64, f64)> {
    let chunk_size = times.len().div_ceil(MAX_TRACE_POINTS);
    let mut points = Vec::new();
    for (index, chunk) in times.chunks(chunk_size).enumerate() {
        if let Some(median) = stats::median(chunk) {
            let middle = index * chunk_size + chunk.len().div_ceil(2);
            points.push((middle as f64, median));
        }
    }
    points
}

/// Sorts the outliers, and keeps at most `MAX_OUTLIERS` of them, at evenly spaced ranks.
fn select_outliers(mut outliers: Vec<f64>) -> Vec<f64> {
    outliers.compact_sort_by(f64::total_cmp);
    if outliers.len() <= MAX_OUTLIERS {
        return outliers;
    }
    let mut selected = Vec::new();
    for step in 0..MAX_OUTLIERS {
        selected.push(outliers[step * (outliers.len() - 1) / (MAX_OUTLIERS - 1)]);
    }
    selected
}
