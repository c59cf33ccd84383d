//! The results of one benchmark, which is one row of a report.

use super::comparison::Comparison;
use super::sample::Sample;
use crate::model::{Allocations, Fingerprint, Latency, Memory, NoticeKind, Schedule};
use serde::{Deserialize, Serialize};

/// Whether a benchmark has a time, and if not, why.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The benchmark ran.
    #[default]
    Ok,
    /// The benchmark gave a wrong result.
    Invalid,
    /// The benchmark, or something that it needs, panicked, died or exited.
    Crashed,
    /// The benchmark, or something that it needs, did not answer in time.
    Timeout,
    /// The benchmark cannot run on this machine or at this scale.
    Unsupported,
}

impl Status {
    /// Whether a benchmark with this status makes the run fail.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Invalid | Self::Crashed | Self::Timeout)
    }
}

/// Whether a benchmark's results are known to be right.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Checked {
    /// The results were checked, and were right.
    Passed,
    /// A result was wrong, or a call never returned one.
    Failed,
    /// There was nothing to check the results with.
    #[default]
    Unchecked,
    /// The results differ from the reference, and the implementation declared that they might.
    ExpectedDifference,
}

/// A time in nanoseconds per call, with a range. The range describes this run only, and is absent
/// if there was a single round.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Time {
    /// The typical time.
    pub estimate: f64,
    /// The low end of the range.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub low: Option<f64>,
    /// The high end of the range.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub high: Option<f64>,
}

/// What one call measures in a case that has a unit other than time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Amount {
    /// The unit's name, such as `cycles`.
    pub unit: String,
    /// The amount for one call and its range, in that unit.
    pub per_call: Time,
    /// The amount for each byte, if the case counts its bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per_byte: Option<f64>,
    /// The amount for each element, if the case counts its elements.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per_element: Option<f64>,
}

/// The work done per second, summed over all threads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Throughput {
    /// Bytes per second, if the case has the `bytes` option.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes_per_second: Option<f64>,
    /// Elements per second, if the case has the `elements` option.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements_per_second: Option<f64>,
    /// Calls per second, if the case has the `threads` option.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls_per_second: Option<f64>,
}

/// A warning about the figures of one benchmark.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// The kind of problem.
    pub kind: NoticeKind,
    /// A description of the problem, and of what the user can change.
    pub message: String,
}

/// The number of datasets with each outcome of validation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tally {
    /// The result was checked, and was right.
    pub passed: u64,
    /// The result was wrong.
    pub invalid: u64,
    /// The result was not checked.
    pub unchecked: u64,
    /// The result differed, and the implementation declared that it might.
    pub expected_difference: u64,
    /// The implementation refused the dataset as unsupported.
    pub unsupported: u64,
    /// The call panicked or hung, or its process died.
    pub infrastructure_failure: u64,
    /// The call raised flags. These datasets are also counted under one of the outcomes above.
    pub raised_flags: u64,
    /// The call trapped. These datasets are also counted under one of the outcomes above.
    pub trapped: u64,
}

/// One benchmark's results. It serialises as a `benchmark` line of `--output-format json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, tag = "type", rename = "benchmark")]
#[non_exhaustive]
pub struct BenchmarkResult {
    /// The benchmark's name.
    pub name: String,
    /// The case's id.
    pub case: String,
    /// The implementation's name.
    pub implementation: String,
    /// The scale's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<String>,
    /// Whether the benchmark has a time, and if not, why.
    pub status: Status,
    /// Whether its results are known to be right.
    pub validation: Checked,
    /// Why the benchmark failed, is unsupported, gives a different result or is unchecked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The first dataset's fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// `false` if that fingerprint was computed only from the generator, version, seed and scale,
    /// and not from the content of the dataset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_hashed: Option<bool>,
    /// Nanoseconds per call. Where `vs_implementation` has a percentage, this is the other
    /// implementation's time changed by that percentage, so the two always agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ns: Option<Time>,
    /// What a call measures, if the case has a unit of its own. The comparisons are then of this
    /// amount, and `time_ns` is only what the clock showed meanwhile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<Amount>,
    /// Whether that time comes only from the tuner's search. The search used it to select
    /// candidates, so it has no range and supports no claim.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exploratory: bool,
    /// The work done per second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throughput: Option<Throughput>,
    /// The comparison with the case's first implementation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vs_implementation: Option<Comparison>,
    /// The comparison with the baseline build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vs_build: Option<Comparison>,
    /// What a call allocates. `None` means that allocations were not measured, not that there were
    /// none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocations: Option<Allocations>,
    /// The peak memory of a process that runs only this benchmark. It is measured only on Linux.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    /// Percentiles of the times of single calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Latency>,
    /// The nanoseconds that it takes to make one long-lived state, for a fixture whose setup time
    /// is included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_ns: Option<f64>,
    /// How many confirmatory rounds the figures come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<u32>,
    /// The largest number of calls in one round. A cost that occurs less often than once in this
    /// many calls may have been missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_run: Option<u64>,
    /// How the workers took turns while it was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Schedule>,
    /// The number of datasets with each outcome of validation.
    pub outcomes: Tally,
    /// Warnings about the figures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// The batches that the time is computed from, in block order. They are the confirmatory
    /// batches that were valid and not discarded. The list is empty if there is no time.
    #[serde(skip)]
    pub samples: Vec<Sample>,
}

impl BenchmarkResult {
    /// Returns the figure that is compared and shown: the amount if there is one, or else the time.
    pub fn per_call(&self) -> Option<Time> {
        let amount = self.amount.as_ref();
        amount.map(|amount| amount.per_call).or(self.time_ns)
    }

    /// Returns the unit of [`per_call`](Self::per_call), unless that is in nanoseconds.
    pub fn unit(&self) -> Option<&str> {
        Some(&self.amount.as_ref()?.unit)
    }
}
