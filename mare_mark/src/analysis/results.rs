//! What a record comes to: a row per benchmark, grouped by case.

use super::{Sample, Standings};
use crate::model::{
    Allocations, CasePlan, Decision, EnvironmentSnapshot, Fingerprint, Latency, Notice, NoticeKind,
    RunStart, ValidationFailure,
};
use crate::policy::Tuning;
use serde::{Deserialize, Serialize};

/// Whether a benchmark has a time, and if not, why.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It ran.
    #[default]
    Ok,
    /// It gave a wrong result.
    Invalid,
    /// It, or something it needs, panicked, died or exited.
    Crashed,
    /// It, or something it needs, did not answer in time.
    Timeout,
    /// It cannot run on this machine or at this scale.
    Unsupported,
}

impl Status {
    /// Whether this makes the run fail.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Invalid | Self::Crashed | Self::Timeout)
    }
}

/// Whether a benchmark's results are known to be right.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Checked {
    /// They were compared, and were right.
    Passed,
    /// One was wrong, or never came.
    Failed,
    /// Nothing could say.
    #[default]
    Unchecked,
    /// They differ, as the implementation said they might.
    ExpectedDifference,
}

/// Nanoseconds per call. The range describes this run only, and is absent where there was a single round.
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

/// Work per second, over all threads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Throughput {
    /// From the case's `bytes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes_per_second: Option<f64>,
    /// From the case's `elements`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements_per_second: Option<f64>,
    /// For a case with `threads`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls_per_second: Option<f64>,
}

/// What a comparison's estimate is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// The median paired ratio of each round.
    Rounds,
    /// The total time of each long round, because rare slow calls escape the median.
    Totals,
    /// The paired ratio of each block, with a bootstrap interval, in a record that has no rounds.
    Blocks,
    /// Times that were not taken side by side. They never decide.
    Unpaired,
}

/// A benchmark relative to the case's first implementation, or to itself in another build.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The other implementation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
    /// The other build's label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// The verdict.
    pub decision: Decision,
    /// How much more time it takes, in percent of the other's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delta_pct: Option<f64>,
    /// The low end of the 99 % interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub low_pct: Option<f64>,
    /// The high end of the 99 % interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub high_pct: Option<f64>,
    /// What the estimate is made of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// Why there is no verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the two builds compute different results from the same input.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub result_changed: bool,
    /// This build's allocations less the other's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allocations_delta: Option<Allocations>,
}

impl Comparison {
    /// A decision with no figures.
    pub(crate) fn bare(decision: Decision, reason: Option<String>) -> Self {
        Self {
            against: None,
            baseline: None,
            decision,
            delta_pct: None,
            low_pct: None,
            high_pct: None,
            basis: None,
            reason,
            result_changed: false,
            allocations_delta: None,
        }
    }

    /// Whether it is `slower`, by `gate_pct` or more.
    pub fn is_regression(&self, gate_pct: f64) -> bool {
        self.decision == Decision::Slower && self.delta_pct.is_some_and(|delta| delta >= gate_pct)
    }

    /// Whether it is `slower`, with an interval on both sides of `gate_pct`.
    #[cfg(feature = "harness")]
    pub(crate) fn straddles(&self, gate_pct: f64) -> bool {
        let interval = self.low_pct.zip(self.high_pct);
        self.decision == Decision::Slower
            && interval.is_some_and(|(low, high)| (low..high).contains(&gate_pct))
    }
}

/// Something to know about one benchmark's figures.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub kind: NoticeKind,
    /// What to know, and which knob to turn.
    pub message: String,
}

/// How many datasets ended in each way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tally {
    /// Compared, and right.
    pub passed: u64,
    /// Wrong.
    pub invalid: u64,
    /// Not compared.
    pub unchecked: u64,
    /// Different, as declared.
    pub expected_difference: u64,
    /// Refused as unsupported.
    pub unsupported: u64,
    /// A panic, a death or a hang.
    pub infrastructure_failure: u64,
    /// Of all these, how many raised flags.
    pub raised_flags: u64,
    /// Of all these, how many trapped.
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
    /// Whether it has a time.
    pub status: Status,
    /// Whether its results are known to be right.
    pub validation: Checked,
    /// Why it failed, is unsupported, differs or is unchecked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The first dataset's fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// `false` where that fingerprint comes only from the generator, version, seed and scale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_hashed: Option<bool>,
    /// Nanoseconds per call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ns: Option<Time>,
    /// Whether that time is only a search's, which selected on it. It then has no range, and supports no claim.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exploratory: bool,
    /// Work per second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throughput: Option<Throughput>,
    /// Relative to the case's first implementation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vs_implementation: Option<Comparison>,
    /// Relative to the baseline build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vs_build: Option<Comparison>,
    /// What a call allocates. `None` is not measured, which is not zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocations: Option<Allocations>,
    /// The times of single calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Latency>,
    /// Nanoseconds to make one long-lived state, for a fixture whose setup is included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_ns: Option<f64>,
    /// How many confirmatory rounds the figures come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<u32>,
    /// The most calls in one round. A cost rarer than this may have gone unseen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_run: Option<u64>,
    /// How its datasets ended.
    pub outcomes: Tally,
    /// What to know about the figures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// The valid, kept, confirmatory batches behind the time, in block order; none where there is no time.
    #[serde(skip)]
    pub samples: Vec<Sample>,
}

/// One case's results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CaseResults {
    /// The case as the run planned it. For a record with no plan, as much as its events show.
    pub plan: CasePlan,
    /// The smallest difference that matters, in percent.
    pub threshold_pct: f64,
    /// Its benchmarks, scale by scale in declared order. One that a killed run never reached is absent.
    pub benchmarks: Vec<BenchmarkResult>,
    /// Each failure of an implementation, fixture, oracle or generator.
    pub failures: Vec<ValidationFailure>,
    /// For a tuned case whose search ended, the policy and its evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// For such a case, how the candidates did at each searched scale.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standings: Vec<Standings>,
}

/// One run's results.
///
/// Its serialised form is a cache, which may change with any version. The record is what lasts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunResults {
    /// The run's identity; empty where the record gives none.
    pub run_id: String,
    /// The record's first line, less the plan, which is in the cases. The MoonBit library writes none.
    pub start: Option<RunStart>,
    /// Where it ran.
    pub environment: Option<EnvironmentSnapshot>,
    /// What its inputs derive from.
    pub seed: Option<u64>,
    /// Whether it ran to its end.
    pub complete: bool,
    /// Its cases, in source order.
    pub cases: Vec<CaseResults>,
    /// What to know about the run as a whole.
    pub notices: Vec<Notice>,
}

impl RunResults {
    /// Every benchmark of every case.
    pub fn benchmarks(&self) -> impl Iterator<Item = &BenchmarkResult> {
        self.cases.iter().flat_map(|case| &case.benchmarks)
    }

    /// The benchmark of this name.
    pub fn benchmark(&self, name: &str) -> Option<&BenchmarkResult> {
        self.benchmarks().find(|benchmark| benchmark.name == name)
    }

    /// Whether anything gave a wrong result, crashed or hung.
    pub fn has_failures(&self) -> bool {
        self.cases.iter().any(|case| !case.failures.is_empty())
            || self.benchmarks().any(|row| row.status.is_failure())
    }

    /// The benchmarks that the run's gate counts as regressions; none without a gate.
    pub fn regressions(&self) -> impl Iterator<Item = &BenchmarkResult> {
        let gate = self
            .start
            .as_ref()
            .and_then(|start| start.protocol.gate_pct);
        self.benchmarks().filter(move |row| {
            row.vs_build
                .as_ref()
                .zip(gate)
                .is_some_and(|(vs, pct)| vs.is_regression(pct))
        })
    }
}
