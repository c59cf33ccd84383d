//! The results of one run of a bench target.

use super::benchmark::BenchmarkResult;
use super::case::CaseResults;
use super::gate::GateOutcome;
use crate::model::{
    Build, EnvironmentSnapshot, Explanation, Notice, NoticeKind, RunStart, Suite,
    environment_compatible,
};
use serde::{Deserialize, Serialize};

/// The suite of a run whose record names none.
static NO_SUITE: Suite = Suite {
    package: String::new(),
    target: String::new(),
};

/// One run's results.
///
/// The serialised form is only a cache, and may change in any version. Keep the record instead.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunResults {
    /// The run's id. It is empty if the record gives none.
    pub run_id: String,
    /// The record's `run_start` event without its plan, which is in `cases`. Records of the MoonBit
    /// library have no such event.
    pub start: Option<RunStart>,
    /// The environment that the run was made in.
    pub environment: Option<EnvironmentSnapshot>,
    /// The seed that the inputs derive from.
    pub seed: Option<u64>,
    /// Whether the run reached its end.
    pub complete: bool,
    /// The cases, in source order.
    pub cases: Vec<CaseResults>,
    /// Notices about the run as a whole.
    pub notices: Vec<Notice>,
    /// What `mare-mark explain` found, if it made this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

impl RunResults {
    /// Returns every benchmark of every case.
    pub fn benchmarks(&self) -> impl Iterator<Item = &BenchmarkResult> {
        self.cases.iter().flat_map(|case| &case.benchmarks)
    }

    /// Returns the benchmark that has this name.
    pub fn benchmark(&self, name: &str) -> Option<&BenchmarkResult> {
        self.benchmarks().find(|benchmark| benchmark.name == name)
    }

    /// Whether anything gave a wrong result, crashed or hung.
    pub fn has_failures(&self) -> bool {
        self.cases.iter().any(|case| !case.failures.is_empty())
            || self.benchmarks().any(|row| row.status.is_failure())
    }

    /// Returns the benchmarks that the run's gate counts as regressions. There are none if the run
    /// has no gate.
    pub fn regressions(&self) -> impl Iterator<Item = &BenchmarkResult> {
        let gate = self.gate_pct();
        self.benchmarks().filter(move |row| {
            row.vs_build
                .as_ref()
                .zip(gate)
                .is_some_and(|(vs, pct)| vs.is_regression(pct))
        })
    }

    /// Returns the slowdown, in percent, that fails the run's gate, if it has one.
    pub(crate) fn gate_pct(&self) -> Option<f64> {
        self.start.as_ref()?.protocol.gate_pct
    }

    /// Returns what the gate concludes about `row`, which belongs to `case`. It concludes nothing
    /// if the run has no gate, or if the benchmark has no comparison with a baseline.
    pub(crate) fn gate_outcome(
        &self,
        case: &CaseResults,
        row: &BenchmarkResult,
    ) -> Option<GateOutcome> {
        let (comparison, gate_pct) = (row.vs_build.as_ref()?, self.gate_pct()?);
        Some(GateOutcome::of(comparison, gate_pct, case.threshold_pct))
    }

    /// Returns the package and the bench target. Both are empty if the record does not name them.
    pub(crate) fn suite(&self) -> &Suite {
        self.start.as_ref().map_or(&NO_SUITE, |start| &start.suite)
    }

    /// Returns one of the run's builds. Build 0 is the current one, and the others are baselines.
    pub(crate) fn build(&self, index: usize) -> Option<&Build> {
        self.start.as_ref()?.builds.get(index)
    }

    pub(crate) fn timestamp(&self) -> Option<&str> {
        self.environment.as_ref()?.provenance.timestamp.as_deref()
    }

    /// Returns the commit that was measured.
    pub(crate) fn revision(&self) -> Option<&str> {
        self.environment.as_ref()?.provenance.revision.as_deref()
    }

    /// Whether the times of this run may be shown beside those of `other`: the two are the same
    /// run, or their environments are known to be compatible.
    pub(crate) fn is_compatible_with(&self, other: &Self) -> bool {
        let environments = self.environment.as_ref().zip(other.environment.as_ref());
        std::ptr::eq(self, other)
            || environments.is_some_and(|(ours, theirs)| environment_compatible(ours, theirs))
    }

    /// Returns the names of the benchmarks that the baseline build had and the current one lacks.
    pub(in crate::analysis) fn removed_benchmarks(&self) -> impl Iterator<Item = &str> {
        self.notices
            .iter()
            .filter(|notice| notice.kind == NoticeKind::Removed)
            .map(|notice| notice.message.as_str())
    }
}
