//! The shape of a benchmark's samples, in a size that does not grow with their number.

use super::{RunResults, Sample};
use crate::model::{CompactSort, OutlierPolicy};
use crate::stats::{self, Summary};
use serde::{Deserialize, Serialize};

const BINS: usize = 28;
const MAX_TRACE_POINTS: usize = 48;
const MAX_OUTLIERS: usize = 12;

/// What plots need of one benchmark's samples. Times are nanoseconds per call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spread {
    pub count: usize,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
    /// The range of `bins`, which leaves out what lies over three interquartile ranges beyond a quartile.
    pub range: [f64; 2],
    /// How many samples fall in each equal part of `range`.
    pub bins: Vec<u32>,
    /// A place in the order measured, from 1, and the median of the samples around it.
    pub trace: Vec<(f64, f64)>,
    /// The fences of the run's outlier policy.
    pub fences: [f64; 2],
    pub outlier_count: usize,
    /// Outliers at even ranks, the two extremes among them.
    pub outliers: Vec<f64>,
}

impl Spread {
    /// One for each of `run.benchmarks()`. It is empty for a benchmark with no time.
    pub fn of_run(run: &RunResults) -> Vec<Self> {
        let policy = run
            .start
            .as_ref()
            .map(|start| start.protocol.outliers)
            .unwrap_or_default();
        run.benchmarks()
            .map(|row| Self::new(&row.samples, policy).unwrap_or_default())
            .collect()
    }

    fn new(samples: &[Sample], policy: OutlierPolicy) -> Option<Self> {
        let times: Vec<f64> = samples.iter().map(|sample| sample.ns).collect();
        let (summary, view) = (
            Summary::new(&times).ok()?,
            stats::outliers(&times, policy).ok()?,
        );

        let near = summary.q1 - 3.0 * summary.iqr..=summary.q3 + 3.0 * summary.iqr;
        let body = || times.iter().copied().filter(|ns| near.contains(ns));
        let (low, high) = (
            body().fold(summary.median, f64::min),
            body().fold(summary.median, f64::max),
        );
        let mut bins = vec![
            0;
            if high > low {
                BINS.min(times.len().isqrt() + 2)
            } else {
                1
            }
        ];
        let (count, width) = (bins.len(), (high - low).max(f64::MIN_POSITIVE));
        body().for_each(|ns| {
            bins[(((ns - low) / width * count as f64) as usize).min(count - 1)] += 1
        });

        let stride = times.len().div_ceil(MAX_TRACE_POINTS);
        let trace = times.chunks(stride).enumerate().filter_map(|(at, chunk)| {
            Some((
                (at * stride + chunk.len().div_ceil(2)) as f64,
                stats::median(chunk)?,
            ))
        });

        let mut outliers: Vec<f64> = times
            .iter()
            .copied()
            .filter(|ns| view.is_outlier(*ns))
            .collect();
        outliers.compact_sort_by(f64::total_cmp);
        if outliers.len() > MAX_OUTLIERS {
            outliers = (0..MAX_OUTLIERS)
                .map(|at| outliers[at * (outliers.len() - 1) / (MAX_OUTLIERS - 1)])
                .collect();
        }
        Some(Self {
            count: times.len(),
            quartiles: [summary.q1, summary.median, summary.q3],
            range: [low, high],
            bins,
            trace: trace.collect(),
            fences: [
                view.low_fence.max(summary.min),
                view.high_fence.min(summary.max),
            ],
            outlier_count: view.count,
            outliers,
        })
    }

    pub fn median(&self) -> f64 {
        self.quartiles[1]
    }
}
