//! Writes the page's "Cases" section. Each case gets a card with its findings, its notes, its plots
//! and a table of all its numbers.

use super::figure::Figure;
use super::markup::{Code, Escaped, Prose, write_deferred, write_list};
use super::table::{Column, Table};
use super::{badges, case_notes, causes};
use crate::analysis::{Entry, MergedCase, MergedRuns, Spread};
use crate::plot::{CasePlots, Plot};
use crate::report::append::{Joined, comma_separated, put};
use crate::report::case_rows::{CaseRows, name_in_case};
use crate::report::cells;
use crate::report::findings::findings;
use crate::report::units;

/// If the page has more cases than this, each starts collapsed to one line.
const MAX_OPEN_CASES: usize = 12;
/// A card shows this many findings, and collapses the rest.
const MAX_SHOWN_FINDINGS: usize = 6;
/// A card shows this many notes, and collapses the rest.
const MAX_SHOWN_NOTES: usize = 4;

const COLUMNS: &[Column] = &[
    ("Benchmark", "name"),
    ("Time", ""),
    ("Range", ""),
    ("Rounds", ""),
    ("Batches", ""),
    ("Outlying batches", ""),
    ("Most calls in a round", ""),
    ("Throughput", ""),
    ("Peak memory", ""),
    ("Allocations", ""),
    ("Allocated", ""),
    ("Peak allocated", ""),
    ("Median call", ""),
    ("99% within", ""),
    ("99.9% within", ""),
    ("Slowest call", ""),
    ("Setup", ""),
];

/// Appends the section, and returns the plots that it drew.
pub(super) fn write_section(
    out: &mut String,
    merged: &MergedRuns<'_>,
    spreads: &[Vec<Spread>],
) -> Vec<Figure> {
    let mut figures = Vec::new();
    put!(out, "\n<section id=cases><h2>Cases in detail</h2>");
    let is_open = merged.cases.len() <= MAX_OPEN_CASES;
    for (index, case) in merged.cases.iter().enumerate() {
        let open = if is_open { " open" } else { "" };
        put!(out, "\n<details class=\"card case\" id=case-{index}{open}>");
        write_summary(out, merged, case);
        let mut body = String::new();
        write_settings(&mut body, case);
        write_conclusions(&mut body, case);
        causes::write_blocks(&mut body, case);
        write_measurements(&mut body, &mut figures, case, spreads);
        write_deferred(out, &body);
        put!(out, "</details>");
    }
    put!(out, "</section>");
    figures
}

/// Appends the line that stands for a case while it is collapsed.
fn write_summary(out: &mut String, merged: &MergedRuns<'_>, case: &MergedCase<'_>) {
    let id = match case.latest.plan.id.as_str() {
        "" => "A case with no id",
        id => id,
    };
    let content = match &case.rows[..] {
        [row] => cells::time(row.latest.result).text,
        rows => units::counted(rows.len(), "benchmark"),
    };
    put!(
        out,
        "<summary><h3>{}{}</h3> <small>{}</small></summary>",
        Escaped(id),
        badges::suite_tag(merged, &case.source),
        Escaped(&content)
    );
}

/// Appends a line with the case's input, oracle, threads, threshold and run.
fn write_settings(out: &mut String, case: &MergedCase<'_>) {
    let plan = &case.latest.plan;
    let mut settings = Joined::new(" · ");
    if let Some(generator) = &plan.generator {
        let (id, version) = (Code(&generator.id), Escaped(&generator.version));
        settings.push(&format_args!("inputs from {id} v{version}"));
    }
    if let Some(oracle) = &plan.oracle {
        settings.push(&format_args!("results checked by {}", Code(oracle)));
    }
    if let Some(threads) = plan.threads {
        settings.push(&units::counted(threads as usize, "thread"));
    }
    settings.push(&format_args!(
        "differences under {}% do not count",
        case.latest.threshold_pct
    ));
    settings.push(&format_args!(
        "<a href=#run-{}>how it was run</a>",
        case.source.age
    ));
    let older = badges::older_run(&case.source);
    put!(out, "<p class=\"faint small\">{settings}{older}</p>");
}

/// Appends the case's findings, its policy if it is tuned, and its notes.
fn write_conclusions(out: &mut String, case: &MergedCase<'_>) {
    let mut items = Vec::new();
    for finding in &findings(&rows_of_latest_build(case)) {
        items.push(format!("<li>{}</li>", Prose(finding)));
    }
    write_list(out, "findings", &items, MAX_SHOWN_FINDINGS);
    if let Some(tuning) = &case.latest.tuning {
        put!(out, "<pre class=policy>");
        for line in tuning.to_string().lines() {
            put!(out, "{}\n", Escaped(line));
        }
        put!(out, "</pre>");
    }
    write_list(
        out,
        "alerts",
        &case_notes::list_items(case),
        MAX_SHOWN_NOTES,
    );
}

/// The benchmarks of the case that were measured with its latest build, in a compatible
/// environment. They may come from several runs, each of which was filtered to a part of the case.
fn rows_of_latest_build<'r>(case: &MergedCase<'r>) -> CaseRows<'r> {
    let latest = case.source.run;
    let mut rows = Vec::new();
    for row in &case.rows {
        let source = &row.latest.source;
        let builds = source.run.build(0).zip(latest.build(0));
        let is_same_build = builds.is_some_and(|(a, b)| a.id == b.id);
        if source.index == case.source.index
            || (is_same_build && source.run.is_compatible_with(latest))
        {
            rows.push(row.latest.result);
        }
    }
    CaseRows {
        plan: &case.latest.plan,
        rows,
    }
}

/// Appends the case's plots and its table. If plots compare several benchmarks, they come first and
/// the table is collapsed.
fn write_measurements(
    out: &mut String,
    figures: &mut Vec<Figure>,
    case: &MergedCase<'_>,
    spreads: &[Vec<Spread>],
) {
    let plots = CasePlots::new(case, spreads);
    let mut table = Table::new(COLUMNS);
    for row in &case.rows {
        add_row(&mut table, &row.latest, spreads);
    }
    if table.row_count() > 1 && !plots.results.is_empty() {
        write_plots(out, figures, plots.results);
        put!(out, "<details><summary>All figures in a table</summary>");
        table.write(out, "");
        put!(out, "</details>");
    } else if table.row_count() > 0 {
        table.write(out, "");
        write_plots(out, figures, plots.results);
    } else if case.latest.plan.tuned {
        write_plots(out, figures, plots.results);
    }
    if !plots.diagnostics.is_empty() {
        let count = units::counted(plots.diagnostics.len(), "more plot");
        put!(
            out,
            "<details><summary>{count} of the measurements</summary>"
        );
        write_plots(out, figures, plots.diagnostics);
        put!(out, "</details>");
    }
}

/// Draws `plots` side by side, and adds them to `figures`.
#[inline(never)]
fn write_plots(out: &mut String, figures: &mut Vec<Figure>, plots: Vec<Plot>) {
    put!(out, "<div class=plots>");
    for plot in plots {
        let figure = Figure::new(plot);
        put!(
            out,
            "\n<figure>{}<figcaption>{}</figcaption></figure>",
            figure.svg,
            Escaped(&figure.plot.caption)
        );
        figures.push(figure);
    }
    put!(out, "</div>");
}

/// Adds the row of one benchmark, with a cell for each of [`COLUMNS`].
fn add_row(table: &mut Table, entry: &Entry<'_>, spreads: &[Vec<Spread>]) {
    let result = entry.result;
    table.start_row("");
    let (name, older) = (name_in_case(result), badges::older_run(&entry.source));
    table.add(&format_args!("{}{older}", Escaped(name)));
    if result.amount.is_some() {
        table.rename_next_column(cells::PER_CALL);
    }
    let figure = |value| format!("{}", Escaped(&units::per_call(result, value)));
    match result.per_call() {
        Some(time) => table.add(&format_args!("<b>{}</b>", figure(time.estimate))),
        None => table.add(&badges::status(result.status)),
    }
    match result.per_call().and_then(|time| time.low.zip(time.high)) {
        Some((low, high)) => table.add(&format_args!("{} to {}", figure(low), figure(high))),
        None => table.add_empty(),
    }

    let spread = spreads
        .get(entry.source.index)
        .and_then(|run| run.get(entry.position))
        .filter(|spread| spread.count > 0);
    table.add_number(result.rounds.map(f64::from), units::count);
    table.add_number(spread.map(|it| it.count as f64), units::count);
    table.add_number(spread.map(|it| it.outlier_count as f64), units::count);
    table.add_number(result.longest_run.map(|calls| calls as f64), units::count);
    table.add(&Escaped(&comma_separated(&units::rates(result))));

    let peak_bytes = result.memory.map(|it| it.peak_rss_bytes as f64);
    table.add_number(peak_bytes, units::bytes);
    let (allocations, latency) = (result.allocations, result.latency);
    table.add_number(allocations.map(|it| it.count), units::count);
    table.add_number(allocations.map(|it| it.bytes), units::bytes);
    table.add_number(allocations.map(|it| it.peak_bytes), units::bytes);
    table.add_number(latency.map(|it| it.p50_ns as f64), units::time);
    table.add_number(latency.map(|it| it.p99_ns as f64), units::time);
    table.add_number(latency.map(|it| it.p999_ns as f64), units::time);
    table.add_number(latency.map(|it| it.max_ns as f64), units::time);
    table.add_number(result.setup_ns, units::time);
}
