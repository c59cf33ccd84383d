//! The row `real-same`: how often mare_mark sees that an edit changed nothing in a real suite, and
//! how much time that saves. Its runs are those of `real-edit` and `real-wall-time`.

use crate::builds::{Build, RealBuild};
use crate::context::Context;
use crate::error::Result;
use crate::real::criterion;
use crate::real::explanation::Code;
use crate::real::mare_mark::{self, Comparison, Outcome};
use crate::real::report::Report;
use crate::real::suites::SUITES;
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::{Line, section};
use crate::verdicts::Verdict;
use std::path::Path;

pub const ROW: Row = Row {
    name: "real-same",
    builds: |cx| {
        Build::of_real_suites(
            cx,
            &[RealBuild::Base, RealBuild::Edited, RealBuild::Criterion],
        )
    },
    prepare: None,
    measure,
};

/// The runs of one suite.
struct Runs {
    ours: Vec<Comparison>,
    /// The wall time that Criterion takes for the same benchmarks, if it was run.
    criterion_seconds: Option<f64>,
}

impl Runs {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.ours.iter().flat_map(|run| &run.outcomes)
    }

    fn seconds(&self) -> f64 {
        self.ours[0].usage.seconds
    }
}

fn is_same(outcome: &Outcome) -> bool {
    outcome.explanation.code == Some(Code::Same)
}

/// Whether the verdict is `inconclusive`, or there is none.
fn is_open(outcome: &Outcome) -> bool {
    outcome
        .verdict
        .as_ref()
        .ok()
        .is_none_or(Verdict::is_inconclusive)
}

/// The shares of the outcomes that are `same`, and that are open.
fn shares(suites: &[&Runs]) -> [Share; 2] {
    let outcomes: Vec<&Outcome> = suites.iter().flat_map(|runs| runs.outcomes()).collect();
    [is_same, is_open].map(|holds| Share::among(&outcomes, |it| holds(it)))
}

fn same_line(suites: &[&Runs]) -> Line {
    let [same, open] = shares(suites);
    Line {
        measure: "Code of the real suites, across an edit that changes nothing".to_owned(),
        target: "at least 90 % `same`, and at most 2 % inconclusive or without a verdict",
        mare_mark: format!("{same} same; {open} inconclusive or without a verdict"),
        met: Some(same.percent() >= 90.0 && open.percent() <= 2.0),
        ..Line::default()
    }
}

fn wall_time_line(suites: &[&Runs]) -> Line {
    let ours: f64 = suites.iter().map(|it| it.seconds()).sum();
    let theirs: Option<f64> = suites.iter().map(|it| it.criterion_seconds).sum();
    let ratio = theirs.map(|theirs| format!(" ({:.3}×)", ours / theirs));
    Line {
        measure: "Wall time of the real suites, across an edit that changes nothing".to_owned(),
        target: "a twentieth of Criterion's",
        mare_mark: format!("{ours:.1} s{}", ratio.unwrap_or_default()),
        criterion: theirs.map(|theirs| format!("{theirs:.1} s")),
        met: theirs.map(|theirs| ours <= theirs / 20.0),
        ..Line::default()
    }
}

fn measure(cx: &Context, _results: &Path) -> Result<RowReport> {
    let report = Report::measure(cx, SUITES, |selection| {
        let runs = (0..cx.repetitions(1)).map(|run| mare_mark::across_edit(cx, selection, run));
        Ok(Runs {
            ours: runs.collect::<Result<_>>()?,
            criterion_seconds: cx.if_peers(|| Ok(criterion::full_usage(cx, selection)?.seconds))?,
        })
    })?;
    let mut lines = report.lines(same_line);
    lines.extend(report.lines(wall_time_line));

    let columns = [
        "Same",
        "Inconclusive or no verdict",
        "mare_mark",
        "Criterion",
    ];
    let mut details = report.table_by_suite("The same code in real suites", &columns, |runs| {
        let mut cells = shares(&[runs])
            .map(|share| share.count.to_string())
            .to_vec();
        cells.push(format!("{:.1} s", runs.seconds()));
        cells.push(
            runs.criterion_seconds
                .map_or("–".into(), |it| format!("{it:.1} s")),
        );
        cells
    });
    let faults = report.suites.iter().flat_map(|measured| {
        let outcomes = measured
            .result
            .outcomes()
            .filter(|it| !is_same(it) || is_open(it));
        outcomes.map(|outcome| {
            vec![
                measured.selection.suite.name.to_owned(),
                format!("`{}`", outcome.name),
                outcome
                    .verdict
                    .as_ref()
                    .map_or_else(String::clone, Verdict::to_string),
                outcome.explanation.describe_code(),
            ]
        })
    });
    let columns = ["Suite", "Benchmark", "Verdict", "Code"];
    details += &section("Not called the same, or inconclusive", &columns, faults);
    Ok(RowReport { lines, details })
}
