//! The table of every benchmark, which the script makes sortable and filterable.

use super::badges;
use super::grid::{self, Cell, Column, Line};
use super::markup::{Text, put};
use super::overview::suite_tag;
use crate::analysis::{BenchmarkResult, Checked, Comparison, Entry, MergedRuns};
use crate::model::NoticeKind;
use crate::report::{units, verdict};

const COLUMNS: [Column; 9] = [
    ("Benchmark", "name"),
    ("Result", "check"),
    ("Time", "time"),
    ("vs baseline build", "build"),
    ("vs first implementation", "first"),
    ("Throughput", "rate"),
    ("Allocations", "memory"),
    ("Latency, p99", "latency"),
    ("Setup", "setup"),
];

/// What the filter offers: a word of a row's `data-is`, and how the menu says it.
const FILTERS: [(&str, &str); 10] = [
    ("failed", "Failed"),
    ("changed", "Result changed"),
    ("slower", "Slower than the baseline"),
    ("faster", "Faster than the baseline"),
    ("equivalent", "Equivalent to the baseline"),
    ("inconclusive", "Inconclusive"),
    ("incomparable", "Incomparable"),
    ("unchecked", "Unchecked"),
    ("warned", "With warnings"),
    ("older", "From older runs"),
];

pub(super) fn write(out: &mut String, merged: &MergedRuns<'_>) {
    let mut lines: Vec<Line> = Vec::new();
    let mut counts = [0usize; FILTERS.len()];
    for (place, case) in merged.cases.iter().enumerate() {
        for entry in case.rows.iter().map(|row| &row.latest) {
            let traits = traits(entry);
            FILTERS
                .iter()
                .zip(&mut counts)
                .for_each(|((word, _), count)| *count += usize::from(traits.contains(word)));
            lines.push((
                format!(" data-case=case-{place} data-is=\"{}\"", traits.join(" ")),
                cells(merged, place, entry),
            ));
        }
    }
    put!(
        out,
        "<section id=benchmarks><div class=heading><h2>Benchmarks</h2><div id=controls hidden>"
    );
    put!(out, "<output id=shown class=faint></output>");
    put!(
        out,
        "<input id=filter type=search placeholder=\"Filter by name\" aria-label=\"Filter by name\">"
    );
    put!(
        out,
        "<select id=show aria-label=Show><option value=\"\">All</option>"
    );
    for ((word, label), count) in FILTERS
        .into_iter()
        .zip(counts)
        .filter(|(_, count)| *count > 0)
    {
        put!(out, "<option value={word}>{label} ({count})</option>");
    }
    put!(out, "</select></div></div>");
    grid::write(out, " id=table", &COLUMNS, &lines);
    put!(
        out,
        "<p class=\"faint small\">Times are per call, and the range of one describes its run only. A comparison is \
         paired, with a 99% interval beneath it, and is <i>inconclusive</i> where the evidence does not tell.</p></section>"
    );
}

fn traits(entry: &Entry<'_>) -> Vec<&'static str> {
    let result = entry.result;
    // As in the overview, an older run's comparison is no longer news.
    let comparison = result.vs_build.as_ref().filter(|_| !entry.source.is_older);
    let decision = comparison
        .map(|vs| vs.decision.to_string())
        .unwrap_or_default();
    let is_changed = comparison.is_some_and(|vs| vs.result_changed);
    let has = |word: &&str| match *word {
        "failed" => result.status.is_failure(),
        "changed" => is_changed,
        "faster" if is_changed => false,
        "unchecked" => result.time_ns.is_some() && result.validation == Checked::Unchecked,
        "warned" => !result.warnings.is_empty(),
        "older" => entry.source.is_older,
        other => other == decision,
    };
    FILTERS
        .into_iter()
        .map(|(word, _)| word)
        .filter(has)
        .collect()
}

fn cells(merged: &MergedRuns<'_>, place: usize, entry: &Entry<'_>) -> Vec<Cell> {
    let result = entry.result;
    let (suite, older) = (
        suite_tag(merged, entry.source.run),
        badges::older(entry.source),
    );
    let mut name = format!("<a href=#case-{place}>{}</a>{older}", Text(&result.name));
    for warning in result
        .warnings
        .iter()
        .filter(|warning| warning.kind != NoticeKind::ResultChanged)
    {
        let (title, (class, words)) = (Text(&warning.message), badges::warning(warning.kind));
        put!(
            &mut name,
            " <a class=\"badge {class}\" href=#case-{place} title=\"{title}\">{words}</a>"
        );
    }
    let is_first = || {
        let is_named_first = entry
            .case
            .plan
            .implementations
            .first()
            .is_some_and(|own| own.name == result.implementation);
        is_named_first && entry.has_implementation_comparisons()
    };
    let first = || is_first().then(|| Cell::keyed("<span class=faint>1×</span>".to_owned(), 0.0));
    let (check, rank) = badges::check(entry);
    let time = result.time_ns.map(|time| {
        let spread = if time.low.is_some() {
            verdict::spread(result)
        } else {
            "no range".to_owned()
        };
        Cell::keyed(
            format!(
                "<b>{}</b><small>{}</small>",
                units::time(time.estimate),
                Text(&spread)
            ),
            time.estimate,
        )
    });
    let rate = result.throughput.map(|rates| {
        let key = rates
            .bytes_per_second
            .or(rates.elements_per_second)
            .or(rates.calls_per_second);
        Cell {
            markup: units::throughput(&rates).join("<br>"),
            key,
        }
    });
    let latency = result.latency.map(|latency| {
        let [p99, p50] = [latency.p99_ns, latency.p50_ns].map(|ns| units::time(ns as f64));
        Cell::keyed(
            format!("{p99}<small>median {p50}</small>"),
            latency.p99_ns as f64,
        )
    });
    let cells = [
        Some((name + &suite).into()),
        Some(Cell::keyed(check, rank.into())),
        time,
        result
            .vs_build
            .as_ref()
            .map(|vs| comparison(vs, true, units::change)),
        result
            .vs_implementation
            .as_ref()
            .map(|vs| comparison(vs, entry.is_verified_against_first(), badges::factor))
            .or_else(first),
        rate,
        allocations(result),
        latency,
        result.setup_ns.map(|ns| Cell::keyed(units::time(ns), ns)),
    ];
    cells.into_iter().map(Option::unwrap_or_default).collect()
}

fn comparison(comparison: &Comparison, is_verified: bool, text: fn(f64) -> String) -> Cell {
    let figure = comparison.delta_pct.map(text).unwrap_or_default();
    let (verdict, interval) = (
        badges::verdict(comparison, is_verified),
        badges::interval(comparison, text),
    );
    Cell {
        markup: format!("{verdict} <b>{figure}</b><small>{interval}</small>"),
        key: comparison.delta_pct,
    }
}

fn allocations(result: &BenchmarkResult) -> Option<Cell> {
    let own = result.allocations?;
    let delta = result
        .vs_build
        .as_ref()
        .and_then(|vs| vs.allocations_delta)
        .unwrap_or_default();
    let difference = |delta: f64, text: fn(f64) -> String| match delta {
        0.0 => String::new(),
        ..0.0 => format!(" <b class=less>({})</b>", text(delta)),
        _ => format!(" <b class=more>(+{})</b>", text(delta)),
    };
    let count = units::count(own.count) + &difference(delta.count, units::count);
    let bytes = units::bytes(own.bytes) + &difference(delta.bytes, units::bytes);
    Some(Cell::keyed(
        format!("{count}<small>{bytes}</small>"),
        own.bytes,
    ))
}
