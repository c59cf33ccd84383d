//! Decides which runs the report still needs, so that the records of the others can be deleted.

use super::source_run::newest_first;
use crate::analysis::name_index::NameIndex;
use crate::analysis::results::RunResults;
use crate::model::Suite;

/// Returns, for each run, whether it is among the latest `limit` runs of its suite, of one of its
/// cases, or of one of its benchmarks.
///
/// A run that reports a benchmark as removed counts as a run of that benchmark. So it is kept for
/// longer than the older results that it hides.
pub(crate) fn runs_to_keep(runs: &[&RunResults], limit: usize) -> Vec<bool> {
    let mut suites: Vec<SuiteCounts<'_>> = Vec::new();
    let mut keep = vec![false; runs.len()];
    for index in newest_first(runs) {
        let run = runs[index];
        let known = suites.iter().position(|known| known.suite == run.suite());
        let position = known.unwrap_or(suites.len());
        if known.is_none() {
            suites.push(SuiteCounts {
                suite: run.suite(),
                cases: RunCounts::default(),
                benchmarks: RunCounts::default(),
            });
        }
        let suite = &mut suites[position];
        // The empty id stands for the suite as a whole.
        keep[index] = suite.cases.count("", index) <= limit;
        for case in &run.cases {
            keep[index] |= suite.cases.count(&case.plan.id, index) <= limit;
            for benchmark in &case.benchmarks {
                keep[index] |= suite.benchmarks.count(&benchmark.name, index) <= limit;
            }
        }
        for name in run.removed_benchmarks() {
            keep[index] |= suite.benchmarks.count(name, index) <= limit;
        }
    }
    keep
}

/// How many runs so far had each case and each benchmark of one suite.
struct SuiteCounts<'r> {
    suite: &'r Suite,
    cases: RunCounts,
    benchmarks: RunCounts,
}

/// How many runs so far had each of some names.
#[derive(Default)]
struct RunCounts {
    index: NameIndex,
    /// For each name, the number of runs, and the last run that was counted.
    counts: Vec<(usize, usize)>,
}

impl RunCounts {
    /// Counts `run` for `name`, unless it has just been counted, and returns the number of runs.
    #[inline(never)]
    fn count(&mut self, name: &str, run: usize) -> usize {
        let Some(position) = self.index.get(name) else {
            self.index.add(name);
            self.counts.push((1, run));
            return 1;
        };
        let (count, last_run) = &mut self.counts[position];
        *count += usize::from(*last_run != run);
        *last_run = run;
        *count
    }
}
