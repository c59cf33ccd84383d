//! Counts what the regression gate concluded over whole runs, and says it in words.

use super::append::{Joined, put};
use super::units;
use crate::analysis::{BenchmarkResult, CaseResults, GateOutcome, RunResults};

/// How many benchmarks had each outcome at the gate.
#[derive(Default)]
pub struct GateSummary {
    /// The distinct percentages of the gates. Records that are reported together may have several.
    percentages: Vec<f64>,
    cleared: usize,
    regressions: usize,
    undecided: usize,
    incomparable: usize,
    /// The benchmarks that have a time, but that the baseline lacks.
    added: usize,
    failed: usize,
}

impl GateSummary {
    /// Counts the benchmarks of `runs`. Returns `None` if no gate judged any of them.
    pub fn of(runs: &[RunResults]) -> Option<Self> {
        let mut summary = Self::default();
        for run in runs {
            for case in &run.cases {
                for row in &case.benchmarks {
                    summary.add(run, case, row);
                }
            }
        }
        (summary.judged() > 0).then_some(summary)
    }

    /// Counts `row`, which belongs to `case` in `run`.
    pub(super) fn add(&mut self, run: &RunResults, case: &CaseResults, row: &BenchmarkResult) {
        let Some(outcome) = run.gate_outcome(case, row) else {
            // A tuned case is never compared with a baseline.
            let is_added = row.time_ns.is_some() && row.vs_build.is_none() && !case.plan.tuned;
            self.added += usize::from(is_added);
            self.failed += usize::from(row.status.is_failure());
            return;
        };
        if let Some(pct) = run.gate_pct().filter(|pct| !self.percentages.contains(pct)) {
            self.percentages.push(pct);
        }
        match outcome {
            GateOutcome::Cleared => self.cleared += 1,
            GateOutcome::Regression => self.regressions += 1,
            GateOutcome::Undecided => self.undecided += 1,
            GateOutcome::Incomparable => self.incomparable += 1,
        }
    }

    /// Returns how many benchmarks the gate neither cleared nor found to be regressions.
    pub(crate) fn uncleared(&self) -> usize {
        self.undecided + self.incomparable
    }

    /// Returns how many benchmarks were compared with a baseline under a gate.
    pub(super) fn judged(&self) -> usize {
        self.cleared + self.regressions + self.uncleared()
    }

    /// Says what the gate found and what it does not know, in words that follow "the gate".
    pub(super) fn findings(&self) -> String {
        let limit = match self.percentages[..] {
            [pct] => format!("{pct}%"),
            _ => "the gate's percentage".to_owned(),
        };
        let mut text = match self.regressions {
            0 => "found no regression".to_owned(),
            count => format!("found {}", units::counted(count, "regression")),
        };
        let (out, judged) = (&mut text, units::counted(self.judged(), "benchmark"));
        if self.uncleared() == 0 {
            let cleared = self.cleared;
            put!(
                out,
                " of {limit} or more, and cleared {cleared} of {judged}"
            );
        } else {
            let mut reasons = Joined::new(", and ");
            if self.undecided > 0 {
                let count = self.undecided;
                reasons.push(&format_args!(
                    "{count} may or may not be slower by {limit} or more"
                ));
            }
            if self.incomparable > 0 {
                let count = self.incomparable;
                reasons.push(&format_args!(
                    "{count} could not be compared with the baseline"
                ));
            }
            let uncleared = self.uncleared();
            put!(
                out,
                ", and could not clear {uncleared} of {judged}: {reasons}"
            );
        }
        let mut unjudged = Joined::new(" and ");
        for (count, what) in [
            (self.added, "new benchmark"),
            (self.failed, "failed benchmark"),
        ] {
            if count > 0 {
                unjudged.push(&units::counted(count, what));
            }
        }
        if !unjudged.is_empty() {
            put!(out, "; it did not judge {unjudged}");
        }
        text
    }

    /// Returns the last line of a gated run. A regression makes it an error. A benchmark that was
    /// not cleared makes it an error if the gate `is_strict`, and a warning otherwise.
    pub fn last_line(&self, is_strict: bool) -> String {
        let label = match (self.regressions, self.uncleared()) {
            (0, 0) => "",
            (0, _) if !is_strict => "warning: ",
            _ => "error: ",
        };
        format!("{label}the gate {}", self.findings())
    }
}
