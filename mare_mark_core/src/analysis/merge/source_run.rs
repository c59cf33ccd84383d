//! Orders runs from the newest to the oldest, and finds those that belong to the latest pass.
//!
//! A *pass* is one round of benchmarking over a workspace. It can have many runs, because
//! `cargo bench` makes one for each bench target, and CI makes one for each shard.

use crate::analysis::name_index::NameIndex;
use crate::analysis::results::RunResults;
use crate::model::{CompactSort, json, timestamp_ns};
use std::cmp::Ordering;

/// A run that merged results come from.
#[derive(Clone, Copy)]
pub(crate) struct SourceRun<'r> {
    /// The position of the run in the list that was given to merge.
    pub index: usize,
    /// How many runs came after it.
    pub age: usize,
    pub run: &'r RunResults,
    /// Whether it came before the latest pass.
    pub is_older: bool,
}

/// Returns the distinct runs, newest first. The latest pass reaches back from the newest run until
/// a bench target is repeated, other than by an explanation, or the commit changes.
pub(super) fn source_runs<'r>(runs: &[&'r RunResults]) -> Vec<SourceRun<'r>> {
    let mut sources: Vec<SourceRun<'r>> = Vec::new();
    let mut is_older = false;
    for index in newest_first(runs) {
        let run = runs[index];
        if sources.last().is_some_and(|last| is_copy(last.run, run)) {
            continue;
        }
        is_older = is_older || sources.iter().any(|later| is_earlier_pass(run, later.run));
        sources.push(SourceRun {
            index,
            age: sources.len(),
            run,
            is_older,
        });
    }
    sources
}

/// Returns the indices of `runs`, newest first. The order of `runs` does not affect the result.
pub(super) fn newest_first(runs: &[&RunResults]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..runs.len()).collect();
    order.compact_sort_by(|&a, &b| compare_by_time(runs[b], runs[a]));
    order
}

/// Orders runs by their time, then by their id, and then by their content.
fn compare_by_time(a: &RunResults, b: &RunResults) -> Ordering {
    let time = |run: &RunResults| timestamp_ns(run.timestamp()?);
    (time(a), &a.run_id)
        .cmp(&(time(b), &b.run_id))
        .then_with(|| json::to_string(a).cmp(&json::to_string(b)))
}

/// Whether the same run was given twice.
///
/// This does not use `==`, which would compile a comparison for every type that a run contains. The
/// JSON of a run has everything but its samples.
fn is_copy(a: &RunResults, b: &RunResults) -> bool {
    let mut benchmarks = a.benchmarks().zip(b.benchmarks());
    compare_by_time(a, b).is_eq() && benchmarks.all(|(a, b)| a.samples == b.samples)
}

/// Whether `run` cannot belong to the same pass as the `later` run.
fn is_earlier_pass(run: &RunResults, later: &RunResults) -> bool {
    if run.revision() != later.revision() {
        return true;
    }
    // `mare-mark explain` looks closer at one benchmark of a pass, and leaves the others standing.
    if later.explanation.is_some() {
        return false;
    }
    let are_both_partial = is_partial(run) && is_partial(later);
    run.suite() == later.suite() && (!are_both_partial || share_a_case(run, later))
}

/// Whether the run may be one of several that together cover a bench target. Shards are such runs.
/// So are records with no plan, which name no target. Both are told apart by their cases.
fn is_partial(run: &RunResults) -> bool {
    run.start
        .as_ref()
        .is_none_or(|start| start.command.iter().any(|word| word.starts_with("--shard")))
}

fn share_a_case(a: &RunResults, b: &RunResults) -> bool {
    let mut ids = NameIndex::default();
    for case in &a.cases {
        ids.add(&case.plan.id);
    }
    b.cases.iter().any(|case| ids.contains(&case.plan.id))
}
