//! Merges many runs into one set of results, which has the latest result of each benchmark.
//!
//! A benchmark is identified by its package, its bench target and its name.

use super::case::{CaseMerger, MergedCase};
use super::entry::Entry;
use super::source_run::{SourceRun, source_runs};
use crate::analysis::name_index::NameIndex;
use crate::analysis::results::RunResults;
use crate::model::{CompactSort, Suite};
use std::cmp::Reverse;

/// The latest results of everything in some runs.
pub(crate) struct MergedRuns<'r> {
    /// The cases, suite by suite, in source order.
    pub cases: Vec<MergedCase<'r>>,
    /// The runs of the latest pass over the workspace, and every older run that a row or a failure
    /// comes from. The newest is first.
    pub sources: Vec<SourceRun<'r>>,
    /// The benchmarks that the latest pass found only in its baselines.
    pub removed: Vec<&'r str>,
    /// The runs that have the latest explanation of a benchmark. The newest is first.
    pub explained: Vec<SourceRun<'r>>,
}

impl<'r> MergedRuns<'r> {
    /// Merges `runs`. The order in which they are given does not matter.
    pub fn new(runs: &[&'r RunResults]) -> Self {
        let mut sources = source_runs(runs);
        let mut suites: Vec<SuiteMerger<'r>> = Vec::new();
        let (mut removed, mut explained) = (Vec::new(), Vec::new());
        for &source in &sources {
            let suite = source.run.suite();
            let index = suites.partition_point(|known| known.suite < suite);
            if suites.get(index).is_none_or(|known| known.suite != suite) {
                suites.insert(index, SuiteMerger::new(suite));
            }
            let merger = &mut suites[index];
            merger.add_run(source);
            if let Some(explanation) = &source.run.explanation
                && merger.explained.add(&explanation.name)
            {
                explained.push(source);
            }
            for name in source.run.removed_benchmarks() {
                if merger.removed.add(name) && !source.is_older {
                    removed.push(name);
                }
            }
        }
        let mut cases = Vec::new();
        for suite in suites {
            suite.finish(&mut cases);
        }

        let mut is_shown = vec![false; runs.len()];
        for case in &cases {
            for row in &case.rows {
                is_shown[row.latest.source.index] = true;
            }
            for (source, _) in &case.failures {
                is_shown[source.index] = true;
            }
        }
        sources.retain(|source| !source.is_older || is_shown[source.index]);
        Self {
            cases,
            sources,
            removed,
            explained,
        }
    }

    /// Returns the latest result of each benchmark.
    pub fn entries(&self) -> impl Iterator<Item = &Entry<'r>> {
        self.cases
            .iter()
            .flat_map(|case| &case.rows)
            .map(|row| &row.latest)
    }
}

/// The key that sorts cases into source order. A filtered run lacks some cases, so a case takes its
/// position from the run with the most cases, and from the newest of those. The parts are the
/// number of cases in the run, the age of the run, and the position of the case in it.
type SourceOrder = (Reverse<usize>, usize, usize);

/// Merges the runs of one bench target, which are added newest first.
struct SuiteMerger<'r> {
    suite: &'r Suite,
    cases: Vec<(SourceOrder, CaseMerger<'r>)>,
    case_index: NameIndex,
    /// The benchmarks that the runs added so far reported as removed.
    removed: NameIndex,
    /// The benchmarks that the runs added so far explained.
    explained: NameIndex,
}

impl<'r> SuiteMerger<'r> {
    fn new(suite: &'r Suite) -> Self {
        Self {
            suite,
            cases: Vec::new(),
            case_index: NameIndex::default(),
            removed: NameIndex::default(),
            explained: NameIndex::default(),
        }
    }

    fn add_run(&mut self, source: SourceRun<'r>) {
        let mut first_position = 0;
        for (position, case) in source.run.cases.iter().enumerate() {
            let order = (Reverse(source.run.cases.len()), source.age, position);
            let index = self.case_index.get(&case.plan.id);
            let index = index.unwrap_or(self.cases.len());
            if self.case_index.add(&case.plan.id) {
                self.cases.push((order, CaseMerger::new(source, case)));
            }
            let (best_order, merger) = &mut self.cases[index];
            *best_order = order.min(*best_order);
            merger.add_run(source, case, first_position, &self.removed);
            first_position += case.benchmarks.len();
        }
    }

    /// Appends the cases to `merged` in source order. An older case with nothing left to show is
    /// dropped.
    fn finish(mut self, merged: &mut Vec<MergedCase<'r>>) {
        self.cases.compact_sort_by_key(|(order, _)| *order);
        for (_, merger) in self.cases {
            let case = merger.finish();
            if !case.rows.is_empty() || !case.failures.is_empty() || !case.source.is_older {
                merged.push(case);
            }
        }
    }
}
