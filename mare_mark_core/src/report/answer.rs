//! Puts benchmarks in the order that answers "what changed?": the changes, worst first, then the
//! failures, then those without a verdict, and then the rest. Every format uses this order.

use crate::analysis::{BenchmarkResult, CaseResults, GateOutcome, RunResults};
use crate::model::{CompactSort, Decision};

/// Where a benchmark stands in the answer. It belongs to the first group that describes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    /// It computes a different result from the baseline's. Its time may have changed too.
    ResultChanged,
    /// It is slower. Those that fail a gate come first.
    Slower,
    /// Its peak memory is clearly higher.
    MoreMemory,
    Faster,
    LessMemory,
    /// It gave a wrong result, crashed or hung.
    Failed,
    /// It was compared with the baseline, but the measurements allow no verdict.
    Inconclusive,
    /// It could not be compared with the baseline. Its comparison says why.
    Incomparable,
    Unchanged,
    /// It is new, tuned or unsupported, or its run has no baseline.
    NotCompared,
}

/// One benchmark of the answer.
#[derive(Clone, Copy)]
pub(super) struct Item<'r> {
    pub run: &'r RunResults,
    pub case: &'r CaseResults,
    pub row: &'r BenchmarkResult,
    pub group: Group,
    /// What the gate concluded, if the run has one and the benchmark has a baseline.
    pub gate: Option<GateOutcome>,
    /// How many benchmarks were given before this one, so that a caller can find its own data.
    pub index: usize,
}

impl Item<'_> {
    /// Whether a gate could neither show nor rule out a regression.
    pub fn is_uncleared(&self) -> bool {
        matches!(
            self.gate,
            Some(GateOutcome::Undecided | GateOutcome::Incomparable)
        )
    }

    /// Orders the benchmarks of one group. The largest comes first.
    fn size(&self) -> f64 {
        let Some(comparison) = &self.row.vs_build else {
            return 0.0;
        };
        match self.group {
            Group::MoreMemory | Group::LessMemory => {
                (comparison.peak_rss_delta_bytes.unwrap_or(0) as f64).abs()
            }
            Group::ResultChanged | Group::Slower => comparison.delta_pct.unwrap_or(0.0),
            Group::Faster => -comparison.delta_pct.unwrap_or(0.0),
            // The slowdown that is not ruled out.
            Group::Inconclusive => comparison.high_pct.unwrap_or(f64::INFINITY),
            _ => 0.0,
        }
    }
}

/// Benchmarks, sorted by their group, and within it with the largest change first.
pub(super) struct Answer<'r> {
    pub items: Vec<Item<'r>>,
}

impl<'r> Answer<'r> {
    /// The answer for every benchmark of `runs`.
    pub fn of(runs: &'r [RunResults]) -> Self {
        let mut benchmarks = Vec::new();
        for run in runs {
            for case in &run.cases {
                for row in &case.benchmarks {
                    benchmarks.push((run, case, row));
                }
            }
        }
        Self::new(&benchmarks)
    }

    /// The answer for some benchmarks, each with its run and its case.
    pub fn new(benchmarks: &[(&'r RunResults, &'r CaseResults, &'r BenchmarkResult)]) -> Self {
        let mut items = Vec::new();
        for (index, &(run, case, row)) in benchmarks.iter().enumerate() {
            items.push(Item {
                run,
                case,
                row,
                group: group_of(row),
                gate: run.gate_outcome(case, row),
                index,
            });
        }
        let rank = |item: &Item<'_>| (item.group, item.gate != Some(GateOutcome::Regression));
        items.compact_sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.size().total_cmp(&a.size())));
        Self { items }
    }

    /// The benchmarks whose result, time or memory changed, worst first.
    pub fn changes(&self) -> &[Item<'r>] {
        &self.items[..self.items.partition_point(|it| it.group < Group::Failed)]
    }

    #[inline(never)]
    pub fn group(&self, group: Group) -> &[Item<'r>] {
        let start = self.items.partition_point(|it| it.group < group);
        &self.items[start..self.items.partition_point(|it| it.group <= group)]
    }
}

fn group_of(row: &BenchmarkResult) -> Group {
    if row.status.is_failure() {
        return Group::Failed;
    }
    let Some(comparison) = &row.vs_build else {
        return Group::NotCompared;
    };
    match (comparison.decision, comparison.peak_rss_delta_bytes) {
        _ if comparison.result_changed => Group::ResultChanged,
        (Decision::Slower, _) => Group::Slower,
        (_, Some(1..)) => Group::MoreMemory,
        (Decision::Faster, _) => Group::Faster,
        (_, Some(_)) => Group::LessMemory,
        (Decision::Inconclusive, None) => Group::Inconclusive,
        (Decision::Incomparable, None) => Group::Incomparable,
        (Decision::Equivalent, None) => Group::Unchanged,
    }
}
