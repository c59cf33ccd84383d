//! The row `real-versions`: compares consecutive versions of some crates, and checks the verdicts
//! against a *reference*, which is a long run with one worker alive at a time.

use crate::builds::{Build, RealBuild};
use crate::context::Context;
use crate::error::Result;
use crate::real::mare_mark::{self, Outcome};
use crate::real::report::Report;
use crate::real::selection::Selection;
use crate::real::suites::SUITES;
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::{Line, section};
use crate::verdicts::Verdict;
use std::path::Path;

pub const ROW: Row = Row {
    name: "real-versions",
    builds: |cx| {
        let mut builds = Build::of_real_suites(cx, &[RealBuild::Base, RealBuild::Previous]);
        builds.retain(|build| matches!(build, Build::Real(suite, _) if suite.previous.is_some()));
        builds
    },
    prepare: None,
    measure,
};

/// A benchmark's outcome with the default options, and its verdict in the reference.
struct Checked {
    outcome: Outcome,
    reference: Option<Verdict>,
}

impl Checked {
    /// Whether it was called changed, and the reference's whole interval is on the other side of
    /// zero.
    fn has_wrong_sign(&self) -> bool {
        let interval = self.reference.as_ref().and_then(|it| it.interval_pct);
        let (Ok(verdict), Some((low, high))) = (&self.outcome.verdict, interval) else {
            return false;
        };
        verdict.is_change()
            && if verdict.is_slower() {
                high < 0.0
            } else {
                low > 0.0
            }
    }

    /// Whether the verdict was the reference's. It is `None` unless that found a change over 5 %.
    fn is_found(&self) -> Option<bool> {
        let reference = self.reference.as_ref()?;
        let verdict = self.outcome.verdict.as_ref();
        (reference.is_change() && reference.delta_pct.abs() > 5.0)
            .then(|| verdict.is_ok_and(|it| it.decision == reference.decision))
    }
}

/// The number of wrong signs, the share of the changes that were found, and the number of
/// benchmarks that the reference did not decide.
fn counts<'a>(all: impl IntoIterator<Item = &'a Checked>) -> (usize, Share, usize) {
    let all: Vec<&Checked> = all.into_iter().collect();
    let changes: Vec<bool> = all.iter().filter_map(|it| it.is_found()).collect();
    (
        Share::among(&all, |it| it.has_wrong_sign()).count,
        Share::among(&changes, |is_found| *is_found),
        Share::among(&all, |it| {
            it.reference.as_ref().is_none_or(Verdict::is_inconclusive)
        })
        .count,
    )
}

fn check_suite(cx: &Context, selection: &Selection) -> Result<Vec<Checked>> {
    let (reference, mut all) = (mare_mark::reference(cx, selection)?, Vec::new());
    for run in 0..cx.repetitions(1) {
        let outcomes = mare_mark::across_versions(cx, selection, run)?.outcomes;
        for (outcome, reference) in outcomes.into_iter().zip(&reference.outcomes) {
            all.push(Checked {
                outcome,
                reference: reference.verdict.clone().ok(),
            });
        }
    }
    Ok(all)
}

fn measure(cx: &Context, _results: &Path) -> Result<RowReport> {
    let eligible = SUITES.iter().filter(|suite| suite.previous.is_some());
    let report = Report::measure(cx, eligible, |selection| check_suite(cx, selection))?;
    let lines = report.lines(|suites| {
        let (wrong, found, open) = counts(suites.iter().copied().flatten());
        Line {
            measure: "Consecutive published versions, beside a long `exclusive` run".to_owned(),
            target: "no wrong sign; 95 % of changes over 5 % found",
            mare_mark: format!(
                "{wrong} wrong signs; {found} found; the long run left {open} undecided"
            ),
            met: (found.of > 0 || wrong > 0).then(|| wrong == 0 && found.percent() >= 95.0),
            ..Line::default()
        }
    });

    let columns = [
        "Wrong signs",
        "Changes over 5 % found",
        "Undecided in the long run",
    ];
    let mut details = report.table_by_suite("Consecutive versions", &columns, |all| {
        let (wrong, found, open) = counts(all);
        vec![wrong.to_string(), found.to_string(), open.to_string()]
    });
    let mut faults = Vec::new();
    for measured in &report.suites {
        let is_wrong = |it: &&Checked| it.has_wrong_sign() || it.is_found() == Some(false);
        for Checked { outcome, reference } in measured.result.iter().filter(is_wrong) {
            let verdict = outcome.verdict.as_ref();
            faults.push(vec![
                measured.selection.suite.name.to_owned(),
                format!("`{}`", outcome.name),
                verdict.map_or_else(String::clone, Verdict::to_string),
                verdict
                    .ok()
                    .and_then(|it| it.schedule.clone())
                    .unwrap_or_default(),
                reference
                    .as_ref()
                    .map(Verdict::to_string)
                    .unwrap_or_default(),
            ]);
        }
    }
    let columns = [
        "Suite",
        "Benchmark",
        "Verdict",
        "Schedule",
        "In the long run",
    ];
    details += &section("Wrong signs and missed changes", &columns, faults);
    Ok(RowReport { lines, details })
}
