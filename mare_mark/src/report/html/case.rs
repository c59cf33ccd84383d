//! The section of one case: its findings, its notes, its plots and all its figures.

use super::grid::{self, Cell, Column, Line};
use super::markup::{Prose, Text, brief, list, put};
use super::overview::suite_tag;
use super::{Figure, badges};
use crate::analysis::{
    Basis, BenchmarkResult, CaseResults, Checked, Entry, MergedCase, MergedRuns, Spread, Status,
};
use crate::model::NoticeKind;
use crate::plot::{CasePlots, Plot};
use crate::report::{findings, units};
use std::collections::BTreeMap;

const COLUMNS: [Column; 16] = [
    ("Benchmark", "name"),
    ("Time", ""),
    ("Range", ""),
    ("Rounds", ""),
    ("Batches", ""),
    ("Outliers", ""),
    ("Most calls in a round", ""),
    ("Throughput", ""),
    ("Allocations", ""),
    ("Allocated", ""),
    ("Peak", ""),
    ("p50", ""),
    ("p99", ""),
    ("p99.9", ""),
    ("Slowest call", ""),
    ("Setup", ""),
];

pub(super) fn write(
    out: &mut String,
    figures: &mut Vec<Figure>,
    merged: &MergedRuns<'_>,
    place: usize,
    spreads: &[Vec<Spread>],
) {
    let case = &merged.cases[place];
    let id = Some(case.latest.plan.id.as_str())
        .filter(|id| !id.is_empty())
        .unwrap_or("A case with no id");
    let (name, suite) = (Text(id), suite_tag(merged, case.source.run));
    put!(
        out,
        "\n<article class=\"card case\" id=case-{place}><div class=heading>"
    );
    put!(
        out,
        "<h3>{name}{suite}{}</h3><p class=\"faint small\">{}</p></div>",
        badges::older(case.source),
        setting(case)
    );
    let found = findings(&of_latest_build(case));
    list(
        out,
        "findings",
        &found
            .iter()
            .map(|text| format!("<li>{}</li>", Prose(text)))
            .collect::<Vec<_>>(),
        6,
    );
    if let Some(tuning) = &case.latest.tuning {
        put!(out, "<pre class=policy>");
        tuning
            .to_string()
            .lines()
            .for_each(|line| put!(out, "{}\n", Text(line)));
        put!(out, "</pre>");
    }
    list(out, "alerts", &notes(case), 4);

    let plots = CasePlots::new(case, spreads);
    let lines: Vec<Line> = case
        .rows
        .iter()
        .map(|row| (String::new(), cells(&row.latest, spreads)))
        .collect();
    if lines.len() > 1 && !plots.results.is_empty() {
        gallery(out, figures, plots.results);
        put!(out, "<details><summary>All figures</summary>");
        grid::write(out, "", &COLUMNS, &lines);
        put!(out, "</details>");
    } else if !lines.is_empty() {
        grid::write(out, "", &COLUMNS, &lines);
        gallery(out, figures, plots.results);
    } else if case.latest.plan.tuned {
        gallery(out, figures, plots.results);
    }
    if !plots.diagnostics.is_empty() {
        put!(
            out,
            "<details><summary>{} of the measurements</summary>",
            units::counted(plots.diagnostics.len(), "more plot")
        );
        gallery(out, figures, plots.diagnostics);
        put!(out, "</details>");
    }
    put!(out, "</article>");
}

/// Draws `plots` side by side, and adds them to `figures`.
pub(super) fn gallery(out: &mut String, figures: &mut Vec<Figure>, plots: Vec<Plot>) {
    put!(out, "<div class=plots>");
    for figure in plots.into_iter().map(Figure::new) {
        put!(
            out,
            "\n<figure>{}<figcaption>{}</figcaption></figure>",
            figure.svg,
            Text(&figure.plot.caption)
        );
        figures.push(figure);
    }
    put!(out, "</div>");
}

fn setting(case: &MergedCase<'_>) -> String {
    let plan = &case.latest.plan;
    let parts = [
        plan.generator.as_ref().map(|made| {
            format!(
                "input <code>{}</code> v{}",
                Text(&made.id),
                Text(&made.version)
            )
        }),
        plan.oracle
            .as_ref()
            .map(|oracle| format!("oracle <code>{}</code>", Text(oracle))),
        plan.threads
            .map(|threads| units::counted(threads as usize, "thread")),
        Some(format!("threshold {}%", case.latest.threshold_pct)),
        Some(format!("<a href=#run-{}>run</a>", case.source.age)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// The case as far as its latest build has been measured, perhaps over several filtered runs.
fn of_latest_build(case: &MergedCase<'_>) -> CaseResults {
    let latest = case.source.run;
    let is_alike = |entry: &&Entry<'_>| {
        let build = entry.source.run.build(0).zip(latest.build(0));
        entry.source.index == case.source.index
            || (build.is_some_and(|(a, b)| a.id == b.id)
                && entry.source.run.is_compatible_with(latest))
    };
    let entries = case.rows.iter().map(|row| &row.latest).filter(is_alike);
    let benchmarks = entries
        .map(|entry| BenchmarkResult {
            samples: Vec::new(),
            ..entry.result.clone()
        })
        .collect();
    CaseResults {
        plan: case.latest.plan.clone(),
        threshold_pct: case.latest.threshold_pct,
        benchmarks,
        ..Default::default()
    }
}

fn short_name(result: &BenchmarkResult) -> &str {
    result
        .name
        .strip_prefix(&result.case)
        .and_then(|rest| rest.strip_prefix('/'))
        .unwrap_or(&result.name)
}

/// What to know about one benchmark, each with the class of its gravity.
fn remarks(entry: &Entry<'_>) -> Vec<(&'static str, String)> {
    let result = entry.result;
    let class = |kind| {
        if kind == NoticeKind::ResultChanged {
            "alarm"
        } else {
            "caution"
        }
    };
    let mut remarks: Vec<_> = result
        .warnings
        .iter()
        .map(|warning| (class(warning.kind), warning.message.clone()))
        .collect();
    let has_rivals = entry.case.plan.implementations.len() > 1;
    let standing = match (result.status, result.validation) {
        (Status::Unsupported, _) => Some(("remark", "unsupported")),
        (Status::Ok, Checked::ExpectedDifference) => {
            Some(("caution", "timed but not ranked, as its result differs"))
        }
        (Status::Ok, Checked::Unchecked) if has_rivals => {
            Some(("caution", "unchecked, so it may not do the same work"))
        }
        (Status::Ok, _) => None,
        _ => Some(("alarm", "failed, so it has no time and is in no plot")),
    };
    let reason = result
        .reason
        .as_ref()
        .filter(|_| !result.status.is_failure())
        .map(|why| format!(": {}", brief(why, 300)));
    remarks.extend(
        standing.map(|(class, words)| (class, format!("{words}{}", reason.unwrap_or_default()))),
    );
    let ranked = result
        .vs_implementation
        .iter()
        .filter(|_| result.validation != Checked::ExpectedDifference);
    for comparison in ranked.chain(&result.vs_build) {
        remarks.extend(comparison.reason.as_ref().map(|why| {
            (
                "remark",
                format!("{}: {}", comparison.decision, brief(why, 300)),
            )
        }));
        let basis = match comparison.basis {
            Some(Basis::Totals) => "compared by total time, as rare slow calls escape the median",
            Some(Basis::Unpaired) => {
                "the baseline's time is a stored one, not paired, so it decides nothing"
            }
            _ => continue,
        };
        remarks.push(("remark", basis.to_owned()));
    }
    if has_rivals
        && result.time_ns.is_some()
        && result.rounds.is_none()
        && !entry.has_implementation_comparisons()
    {
        remarks.push((
            "remark",
            "nothing was paired, so there are no verdicts".to_owned(),
        ));
    }
    if result.rounds.is_none() && result.time_ns.is_some_and(|time| time.low.is_some()) {
        remarks.push((
            "remark",
            "the record has no rounds, so intervals are a seeded bootstrap over blocks".to_owned(),
        ));
    }
    remarks
}

/// Each remark once, with the benchmarks that it is about, the gravest first.
fn notes(case: &MergedCase<'_>) -> Vec<String> {
    let mut notes: BTreeMap<(&str, String), Vec<&str>> = BTreeMap::new();
    for entry in case.rows.iter().map(|row| &row.latest) {
        let mut remarks = remarks(entry);
        if entry.result.time_ns.is_some() && !entry.source.run.is_compatible_with(case.source.run) {
            remarks.push((
                "remark",
                "measured in another environment, or an unknown one, so it is in no plot"
                    .to_owned(),
            ));
        }
        for remark in remarks {
            notes
                .entry(remark)
                .or_default()
                .push(short_name(entry.result));
        }
    }
    let item = |((class, message), mut names): ((&str, String), Vec<&str>)| {
        names.dedup();
        let subject = match names.len() {
            count if count == case.rows.len() => String::new(),
            ..=4 => format!("<b>{}</b>: ", Text(&names.join(", "))),
            count => format!(
                "<b>{}</b> and {} more: ",
                Text(&names[..3].join(", ")),
                count - 3
            ),
        };
        format!("<li class={class}>{subject}{}</li>", Prose(&message))
    };
    notes.into_iter().map(item).collect()
}

fn cells(entry: &Entry<'_>, spreads: &[Vec<Spread>]) -> Vec<Cell> {
    let result = entry.result;
    let spread = spreads
        .get(entry.source.index)
        .and_then(|run| run.get(entry.position))
        .filter(|spread| spread.count > 0);
    let (count, time) = (
        |count: u64| units::count(count as f64),
        |ns: u64| units::time(ns as f64),
    );
    let range = result.time_ns.and_then(|time| time.low.zip(time.high));
    let cells = [
        Some(format!(
            "{}{}",
            Text(short_name(result)),
            badges::older(entry.source)
        )),
        Some(result.time_ns.map_or_else(
            || badges::status(result.status),
            |t| format!("<b>{}</b>", units::time(t.estimate)),
        )),
        range.map(|(low, high)| format!("{} to {}", units::time(low), units::time(high))),
        result.rounds.map(|rounds| count(rounds.into())),
        spread.map(|spread| count(spread.count as u64)),
        spread.map(|spread| count(spread.outlier_count as u64)),
        result.longest_run.map(count),
        result
            .throughput
            .map(|rates| units::throughput(&rates).join(", ")),
        result
            .allocations
            .map(|per_call| units::count(per_call.count)),
        result
            .allocations
            .map(|per_call| units::bytes(per_call.bytes)),
        result
            .allocations
            .map(|per_call| units::bytes(per_call.peak_bytes)),
        result.latency.map(|latency| time(latency.p50_ns)),
        result.latency.map(|latency| time(latency.p99_ns)),
        result.latency.map(|latency| time(latency.p999_ns)),
        result.latency.map(|latency| time(latency.max_ns)),
        result.setup_ns.map(units::time),
    ];
    cells
        .into_iter()
        .map(|cell| cell.unwrap_or_default().into())
        .collect()
}
