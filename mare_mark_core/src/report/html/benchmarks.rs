//! Writes the page's "Benchmarks" section: one table of every benchmark, which the page's script
//! lets the reader sort and filter.

use super::badges;
use super::markup::Escaped;
use super::table::{Column, Table};
use crate::analysis::{BenchmarkResult, Checked, Comparison, Entry, MergedRuns};
use crate::model::Decision;
use crate::report::append::{Joined, put};
use crate::report::cells::Notation;
use crate::report::{cells, units};

const COLUMNS: &[Column] = &[
    ("Benchmark", "name"),
    ("Result check", "check"),
    ("Time", "time"),
    ("vs baseline build", "build"),
    ("vs first implementation", "first"),
    ("Throughput", "rate"),
    ("Peak memory", "resident"),
    ("Allocations", "memory"),
    ("99% of calls within", "latency"),
    ("Setup", "setup"),
];

/// The choices of the filter menu. Each has a tag, which the rows that it keeps have in their
/// `data-is` attribute, and a label.
const FILTERS: [(&str, &str); 11] = [
    ("failed", "Failed"),
    ("changed", "Result changed"),
    ("slower", "Slower than the baseline"),
    ("faster", "Faster than the baseline"),
    ("equivalent", "Equivalent to the baseline"),
    ("inconclusive", "Inconclusive"),
    ("incomparable", "Incomparable"),
    ("memory", "Peak memory changed"),
    ("unchecked", "Results unchecked"),
    ("warned", "With warnings"),
    ("older", "From older runs"),
];

/// Says for each of [`FILTERS`], in order, whether it keeps the benchmark.
fn matching_filters(entry: &Entry<'_>) -> [bool; FILTERS.len()] {
    let result = entry.result;
    // A comparison from an older run does not count, because it is about an earlier change. The
    // overview leaves it out too.
    let comparison = result.vs_build.as_ref().filter(|_| !entry.source.is_older);
    let decision = comparison.map(|comparison| comparison.decision);
    let is_changed = comparison.is_some_and(|comparison| comparison.result_changed);
    [
        result.status.is_failure(),
        is_changed,
        decision == Some(Decision::Slower),
        decision == Some(Decision::Faster) && !is_changed,
        decision == Some(Decision::Equivalent),
        decision == Some(Decision::Inconclusive),
        decision == Some(Decision::Incomparable),
        comparison.is_some_and(|comparison| comparison.peak_rss_delta_bytes.is_some()),
        result.time_ns.is_some() && result.validation == Checked::Unchecked,
        !result.warnings.is_empty(),
        entry.source.is_older,
    ]
}

pub(super) fn write_section(out: &mut String, merged: &MergedRuns<'_>) {
    let mut table = Table::new(COLUMNS);
    let mut match_counts = [0usize; FILTERS.len()];
    for (case_index, case) in merged.cases.iter().enumerate() {
        for row in &case.rows {
            let mut tags = Joined::new(" ");
            for (filter, &is_match) in matching_filters(&row.latest).iter().enumerate() {
                if is_match {
                    match_counts[filter] += 1;
                    tags.push(&FILTERS[filter].0);
                }
            }
            table.start_row(&format!(" data-case=case-{case_index} data-is=\"{tags}\""));
            table.add(&name_markup(merged, case_index, &row.latest));
            add_result_cells(&mut table, &row.latest);
        }
    }
    put!(
        out,
        "<section id=benchmarks><div class=heading><h2>All benchmarks</h2><div id=controls hidden>\
         <output id=shown class=faint></output>\
         <input id=filter type=search placeholder=\"Filter by name (/)\" \
         aria-label=\"Filter by name\" aria-keyshortcuts=\"/\">\
         <select id=show aria-label=Show><option value=\"\">All</option>"
    );
    for ((tag, label), &count) in FILTERS.iter().zip(&match_counts) {
        if count > 0 {
            put!(out, "<option value={tag}>{label} ({count})</option>");
        }
    }
    put!(out, "</select></div></div>");
    table.write(out, " id=table");
    put!(
        out,
        "<p class=\"faint small\">Each figure is for one call, and ± says how much it varied in \
         its run. Under a comparison is the range that holds the true difference with 99% \
         confidence.</p>{}</section>",
        include_str!("glossary.html")
    );
}

/// The benchmark's name as a link to its case, followed by a badge for each of its warnings.
fn name_markup(merged: &MergedRuns<'_>, case_index: usize, entry: &Entry<'_>) -> String {
    format!(
        "<a href=#case-{case_index}>{}</a>{}{}{}",
        Escaped(&entry.result.name),
        badges::older_run(&entry.source),
        badges::warnings(entry.result, case_index),
        badges::suite_tag(merged, &entry.source)
    )
}

/// Adds a cell for each of [`COLUMNS`] after the first.
fn add_result_cells(table: &mut Table, entry: &Entry<'_>) {
    let result = entry.result;
    let (validation, rank) = badges::validation(entry);
    table.add_sortable(&validation, Some(rank.into()));
    add_time(table, result);
    match &result.vs_build {
        Some(comparison) => add_comparison(table, comparison, true, Notation::Percent),
        None => table.add_empty(),
    }
    add_vs_first_implementation(table, entry);
    add_throughput(table, result);
    add_peak_memory(table, result);
    add_allocations(table, result);
    add_latency(table, result);
    let setup = result.setup_ns.map(units::time).unwrap_or_default();
    table.add_sortable(&setup, result.setup_ns);
}

fn add_time(table: &mut Table, result: &BenchmarkResult) {
    let Some(time) = result.per_call() else {
        return table.add_empty();
    };
    if result.amount.is_some() {
        table.rename_next_column(cells::PER_CALL);
    }
    let (estimate, uncertainty) = (
        units::per_call(result, time.estimate),
        cells::uncertainty(result),
    );
    let uncertainty = Escaped(time.low.map_or("no range", |_| &uncertainty));
    table.add_sortable(
        &format_args!("<b>{}</b><small>{uncertainty}</small>", Escaped(&estimate)),
        Some(time.estimate),
    );
}

/// Adds the comparison with the case's first implementation. The first implementation itself gets
/// `1×`, if any other was compared with it.
fn add_vs_first_implementation(table: &mut Table, entry: &Entry<'_>) {
    let first = entry.case.plan.implementations.first();
    if let Some(comparison) = &entry.result.vs_implementation {
        let is_verified = entry.is_verified_against_first();
        let notation = Notation::between_implementations(comparison);
        add_comparison(table, comparison, is_verified, notation);
    } else if first.is_some_and(|first| first.name == entry.result.implementation)
        && entry.has_implementation_comparisons()
    {
        table.add_sortable(&"<span class=faint>1×</span>", Some(0.0));
    } else {
        table.add_empty();
    }
}

/// Adds a verdict with its change and its interval.
#[inline(never)]
fn add_comparison(
    table: &mut Table,
    comparison: &Comparison,
    is_verified: bool,
    notation: Notation,
) {
    let verdict = badges::verdict(comparison, is_verified);
    if let Some(words) = cells::in_place_of_figures(comparison) {
        let pct = comparison.delta_pct.filter(|_| comparison.is_from_zero());
        return table.add_sortable(&format_args!("{verdict} <b>{words}</b>"), pct.or(Some(0.0)));
    }
    let Some(delta_pct) = comparison.delta_pct else {
        return table.add_sortable(&verdict, None);
    };
    let (change, interval) = (
        notation.write(delta_pct),
        cells::interval(comparison, notation),
    );
    let interval = interval.as_deref().unwrap_or("no interval");
    table.add_sortable(
        &format_args!("{verdict} <b>{change}</b><small>{interval}</small>"),
        comparison.delta_pct,
    );
}

/// Adds each rate on a line of its own. The cell sorts by the first of them.
fn add_throughput(table: &mut Table, result: &BenchmarkResult) {
    let throughput = result.throughput.unwrap_or_default();
    let mut lines = Joined::new("<br>");
    for rate in &units::rates(result) {
        lines.push(&Escaped(rate));
    }
    let first_rate = throughput
        .bytes_per_second
        .or(throughput.elements_per_second)
        .or(throughput.calls_per_second);
    table.add_sortable(&lines, first_rate);
}

fn add_peak_memory(table: &mut Table, result: &BenchmarkResult) {
    let Some(memory) = result.memory else {
        return table.add_empty();
    };
    let vs_build = result.vs_build.as_ref();
    let delta = vs_build.and_then(|comparison| comparison.peak_rss_delta_bytes);
    let bytes = memory.peak_rss_bytes as f64;
    let markup = amount_with_delta(bytes, delta.unwrap_or(0) as f64, units::bytes);
    table.add_sortable(&markup, Some(bytes));
}

fn add_allocations(table: &mut Table, result: &BenchmarkResult) {
    let Some(own) = result.allocations else {
        return table.add_empty();
    };
    let vs_build = result.vs_build.as_ref();
    let deltas = vs_build
        .and_then(|comparison| comparison.allocations_delta)
        .unwrap_or_default();
    let count = amount_with_delta(own.count, deltas.count, units::count);
    let bytes = amount_with_delta(own.bytes, deltas.bytes, units::bytes);
    table.add_sortable(
        &format_args!("{count}<small>{bytes}</small>"),
        Some(own.bytes),
    );
}

/// The markup of an amount, followed by its difference from the baseline build's if there is one.
#[inline(never)]
fn amount_with_delta(amount: f64, delta: f64, format: fn(f64) -> String) -> String {
    let mut markup = format(amount);
    if delta != 0.0 {
        let (class, sign) = if delta < 0.0 {
            ("less", "")
        } else {
            ("more", "+")
        };
        put!(
            &mut markup,
            " <b class={class}>({sign}{})</b>",
            format(delta)
        );
    }
    markup
}

fn add_latency(table: &mut Table, result: &BenchmarkResult) {
    let Some(latency) = result.latency else {
        return table.add_empty();
    };
    let p99 = units::time(latency.p99_ns as f64);
    let median = units::time(latency.p50_ns as f64);
    table.add_sortable(
        &format_args!("{p99}<small>median {median}</small>"),
        Some(latency.p99_ns as f64),
    );
}
