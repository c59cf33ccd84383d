//! The results of one benchmark among merged runs, with the run and the case that each comes from.

use super::source_run::SourceRun;
use crate::analysis::results::{BenchmarkResult, CaseResults, Checked};
use crate::model::Build;

/// The result of one benchmark in one run.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'r> {
    pub source: SourceRun<'r>,
    pub case: &'r CaseResults,
    pub result: &'r BenchmarkResult,
    /// All results of that case at the same scale in that run, including `result`.
    pub(super) at_scale: &'r [BenchmarkResult],
    /// The position of `result` in the run's `benchmarks()`.
    pub position: usize,
}

impl<'r> Entry<'r> {
    /// Returns the build that `result.vs_build` compares with.
    pub fn baseline(&self) -> Option<&'r Build> {
        self.source.run.build(self.case.plan.baseline?)
    }

    /// Whether this implementation and the first one, which it is compared with, both passed their
    /// checks.
    pub fn is_verified_against_first(&self) -> bool {
        self.result.validation == Checked::Passed && self.at_scale[0].validation == Checked::Passed
    }

    /// Whether the run compared any two implementations at this scale.
    pub fn has_implementation_comparisons(&self) -> bool {
        self.at_scale
            .iter()
            .any(|result| result.vs_implementation.is_some())
    }
}

/// The results of one benchmark in all runs.
pub(crate) struct Row<'r> {
    pub latest: Entry<'r>,
    /// The other results, newest first.
    pub earlier: Vec<Entry<'r>>,
}
