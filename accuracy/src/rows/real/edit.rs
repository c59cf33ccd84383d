//! The row `real-edit`: compares each real suite across an edit that changes nothing, so any
//! reported change is false.

use crate::builds::{Build, RealBuild};
use crate::context::Context;
use crate::error::Result;
use crate::real::criterion;
use crate::real::mare_mark::{self, Comparison, Outcome};
use crate::real::report::{Measured, Report};
use crate::real::suites::SUITES;
use crate::row::{Row, RowReport};
use crate::stats::{Share, is_off_by_half};
use crate::table::{Line, duration, section};
use crate::verdicts::Verdict;
use std::path::Path;

pub const ROW: Row = Row {
    name: "real-edit",
    builds: |cx| Build::of_real_suites(cx, &[RealBuild::Base, RealBuild::Edited]),
    prepare: None,
    measure,
};

/// The shares of the outcomes that were called changed, that were inconclusive, and that had no
/// verdict at all.
fn shares<'a>(runs: impl IntoIterator<Item = &'a Comparison>) -> [Share; 3] {
    let outcomes: Vec<&Outcome> = runs.into_iter().flat_map(|run| &run.outcomes).collect();
    [
        Share::among(&outcomes, |it| {
            it.verdict.as_ref().is_ok_and(Verdict::is_change)
        }),
        Share::among(&outcomes, |it| {
            it.verdict.as_ref().is_ok_and(Verdict::is_inconclusive)
        }),
        Share::among(&outcomes, |it| it.verdict.is_err()),
    ]
}

fn measure(cx: &Context, _results: &Path) -> Result<RowReport> {
    let report = Report::measure(cx, SUITES, |selection| {
        let runs = (0..cx.repetitions(1)).map(|run| mare_mark::across_edit(cx, selection, run));
        runs.collect::<Result<Vec<_>>>()
    })?;
    let lines = report.lines(|suites| {
        let [changed, inconclusive, failed] = shares(suites.iter().copied().flatten());
        Line {
            measure: "Real suites, across an edit that changes nothing".to_owned(),
            target: "at most 0.5 % called changed, and 15 % inconclusive or without a verdict",
            mare_mark: format!(
                "{changed} changed; {inconclusive} inconclusive; {} without a verdict",
                failed.count
            ),
            met: Some(
                changed.percent() <= 0.5 && inconclusive.percent() + failed.percent() <= 15.0,
            ),
            ..Line::default()
        }
    });
    let columns = [
        "Called changed",
        "Inconclusive",
        "No verdict",
        "Seconds",
        "Peak MB",
    ];
    let details = report.table_by_suite("Real suites across an edit", &columns, |runs| {
        let usage = runs[0].usage;
        let mut cells = shares(runs).map(|share| share.count.to_string()).to_vec();
        cells.push(format!("{:.1}", usage.seconds));
        cells.push(usage.megabytes.map_or("–".into(), |it| format!("{it:.0}")));
        cells
    });
    Ok(RowReport {
        lines,
        details: details + &worst(cx, &report),
    })
}

/// What is wrong with an outcome, from the worst to the least bad.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Changed,
    NoVerdict,
    /// Its time is off by half again from those that the row `real-time` has stored for Criterion.
    Time,
    Inconclusive,
}

fn fault(outcome: &Outcome, criterion_ns: Option<f64>) -> Option<Fault> {
    match &outcome.verdict {
        Err(_) => Some(Fault::NoVerdict),
        Ok(verdict) if verdict.is_change() => Some(Fault::Changed),
        Ok(verdict) if criterion_ns.is_some_and(|ns| is_off_by_half(verdict.time_ns / ns)) => {
            Some(Fault::Time)
        }
        Ok(verdict) => verdict.is_inconclusive().then_some(Fault::Inconclusive),
    }
}

/// A Markdown section that lists every outcome with a fault, the worst first.
fn worst(cx: &Context, report: &Report<Vec<Comparison>>) -> String {
    let mut faults = Vec::new();
    for Measured {
        selection,
        result: runs,
    } in &report.suites
    {
        let times = criterion::stored_times_ns(cx, selection.suite);
        for outcome in runs.iter().flat_map(|run| &run.outcomes) {
            let criterion_ns = times.get(&outcome.name).copied();
            let Some(fault) = fault(outcome, criterion_ns) else {
                continue;
            };
            let [verdict, schedule, time] = match &outcome.verdict {
                Ok(it) => [
                    it.to_string(),
                    it.schedule.clone().unwrap_or_default(),
                    duration(it.time_ns),
                ],
                Err(reason) => [reason.clone(), String::new(), String::new()],
            };
            let (suite, name) = (
                selection.suite.name.to_owned(),
                format!("`{}`", outcome.name),
            );
            let theirs = criterion_ns.map(duration).unwrap_or_default();
            faults.push((fault, vec![suite, name, verdict, schedule, time, theirs]));
        }
    }
    faults.sort_by(|a, b| a.0.cmp(&b.0));
    section(
        "Changed, without a verdict, off from Criterion, or inconclusive",
        &[
            "Suite",
            "Benchmark",
            "Verdict",
            "Schedule",
            "Time",
            "Criterion's stored time",
        ],
        faults.into_iter().map(|(_, cells)| cells),
    )
}
