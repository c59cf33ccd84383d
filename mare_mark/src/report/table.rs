//! The columns of one case's tables: times and verdicts, then allocations and latency where it has them.

use super::layout::{Cell, Column, Tone, padded, width};
use super::{units, verdict};
use crate::analysis::{BenchmarkResult, CaseResults};
use crate::model::{BenchmarkPlan, CasePlan, Latency};

/// Bounds on the first column. The lower one holds the headings of the further tables.
const LABEL_WIDTH: (usize, usize) = (20, 40);

/// Whether a case is a single benchmark, which needs no heading of its own.
pub(super) fn is_single(plan: &CasePlan) -> bool {
    plan.implementations.len() <= 1 && plan.scales.is_empty()
}

fn scale_width(plan: &CasePlan) -> usize {
    plan.scales
        .iter()
        .map(|scale| width(scale))
        .max()
        .unwrap_or(0)
}

/// Whether rows say which implementation they are.
fn names_implementations(plan: &CasePlan) -> bool {
    let has_middle = |first: &BenchmarkPlan| {
        first.name != plan.id
            && first.name != format!("{}/{}", plan.id, plan.scale_text(first.scale))
    };
    plan.implementations.len() > 1 || plan.benchmarks.first().is_some_and(has_middle)
}

/// A width for the first column that suits all of a run's cases.
pub(super) fn label_width<'p>(plans: impl Iterator<Item = &'p CasePlan>) -> usize {
    let widths = plans.flat_map(|plan| {
        let names = plan
            .implementations
            .iter()
            .filter(|_| names_implementations(plan));
        let scale = if plan.scales.is_empty() {
            0
        } else {
            2 + scale_width(plan)
        };
        let row = scale
            + names
                .map(|implementation| 2 + width(&implementation.name))
                .max()
                .unwrap_or(0);
        let single = plan
            .benchmarks
            .first()
            .filter(|_| is_single(plan))
            .map(|only| width(&only.name));
        [width(&plan.id), single.unwrap_or(row)]
    });
    widths
        .filter(|width| *width <= LABEL_WIDTH.1)
        .max()
        .unwrap_or(0)
        .max(LABEL_WIDTH.0)
}

/// A scale is written on the first of its rows.
fn labels(plan: &CasePlan, rows: &[&BenchmarkResult]) -> Vec<Cell> {
    let (scale_width, is_named) = (scale_width(plan), names_implementations(plan));
    let is_numeric = plan.scales.iter().all(|scale| scale.parse::<f64>().is_ok());
    let label = |(at, row): (usize, &&BenchmarkResult)| {
        let mut label = String::new();
        if let Some(scale) = row.scale.as_ref().filter(|_| !plan.scales.is_empty()) {
            let scale = if at > 0 && rows[at - 1].scale == row.scale {
                ""
            } else {
                scale
            };
            label += "  ";
            label += &if is_numeric {
                format!("{scale:>scale_width$}")
            } else {
                padded(scale, scale_width)
            };
        }
        if is_named {
            label += &format!("  {}", row.implementation);
        }
        Cell::new(label.trim_end(), Tone::Normal)
    };
    rows.iter().enumerate().map(label).collect()
}

fn cells(
    rows: &[&BenchmarkResult],
    tone: Tone,
    text: &dyn Fn(&BenchmarkResult) -> Option<String>,
) -> Vec<Cell> {
    rows.iter()
        .map(|row| Cell::new(text(row).unwrap_or_default(), tone))
        .collect()
}

fn verdicts(heading: &str, cells: Vec<(Cell, Cell)>) -> Vec<Column> {
    let (figures, words): (Vec<Cell>, Vec<Cell>) = cells.into_iter().unzip();
    let words = Column::remarks(heading, "equivalent".len(), words);
    if words.is_empty() {
        Vec::new()
    } else {
        vec![Column::figures("", 7, figures), words]
    }
}

/// Times, throughput and verdicts. `baseline` is what to call the build that the case is compared with.
pub(super) fn times(case: &CaseResults, label_width: usize, baseline: &str) -> Vec<Column> {
    let rows: Vec<&BenchmarkResult> = case.benchmarks.iter().collect();
    let first = if is_single(&case.plan) {
        Column::labels(
            Cell::default(),
            label_width,
            cells(&rows, Tone::Strong, &|row| Some(row.name.clone())),
        )
    } else {
        Column::labels(
            Cell::new(&case.plan.id, Tone::Strong),
            label_width,
            labels(&case.plan, &rows),
        )
    };
    let mut columns = vec![
        first,
        Column::figures(
            "time",
            8,
            rows.iter().map(|row| verdict::time(row)).collect(),
        ),
        Column::remarks(
            "",
            6,
            cells(&rows, Tone::Quiet, &|row| Some(verdict::spread(row))),
        ),
    ];
    let rate = |at: usize| {
        let rates = cells(&rows, Tone::Normal, &|row| {
            units::throughput(row.throughput.as_ref()?)
                .into_iter()
                .nth(at)
        });
        Column::figures(if at == 0 { "throughput" } else { "" }, 13, rates)
    };
    let setup = Column::figures(
        "setup",
        8,
        cells(&rows, Tone::Normal, &|row| row.setup_ns.map(units::time)),
    );
    columns.extend(
        (0..3)
            .map(rate)
            .chain([setup])
            .filter(|column| !column.is_empty()),
    );

    let against = rows
        .iter()
        .find_map(|row| row.vs_implementation.as_ref()?.against.as_ref());
    columns.extend(verdicts(
        &against.map(|name| format!("vs {name}")).unwrap_or_default(),
        verdict::vs_implementation(case),
    ));
    columns.extend(verdicts(
        &format!("vs {baseline}"),
        rows.iter().map(|row| verdict::vs_build(row)).collect(),
    ));
    columns
}

/// Allocations per call, with their differences from the baseline; no columns where none were counted.
pub(super) fn allocations(case: &CaseResults, label_width: usize) -> Vec<Column> {
    let rows: Vec<&BenchmarkResult> = case
        .benchmarks
        .iter()
        .filter(|row| row.allocations.is_some())
        .collect();
    if rows.is_empty() {
        return Vec::new();
    }
    let mut columns = vec![Column::labels(
        Cell::new("  per call", Tone::Quiet),
        label_width,
        labels(&case.plan, &rows),
    )];
    for (at, heading) in ["allocs", "bytes", "peak"].into_iter().enumerate() {
        let (amounts, differences) = rows
            .iter()
            .map(|row| verdict::allocations(row)[at].clone())
            .unzip();
        columns.push(Column::figures(
            heading,
            if at == 0 { 8 } else { 9 },
            amounts,
        ));
        columns
            .extend(Some(Column::remarks("", 0, differences)).filter(|column| !column.is_empty()));
    }
    columns
}

/// Percentiles of single calls, and what the clock adds to each; no columns where none were timed.
pub(super) fn latency(case: &CaseResults, label_width: usize) -> Vec<Column> {
    let rows: Vec<&BenchmarkResult> = case
        .benchmarks
        .iter()
        .filter(|row| row.latency.is_some())
        .collect();
    if rows.is_empty() {
        return Vec::new();
    }
    let column = |heading, tone, text: fn(Latency) -> String| {
        Column::figures(heading, 8, cells(&rows, tone, &|row| row.latency.map(text)))
    };
    vec![
        Column::labels(
            Cell::new("  latency", Tone::Quiet),
            label_width,
            labels(&case.plan, &rows),
        ),
        column("p50", Tone::Normal, |latency| {
            units::time(latency.p50_ns as f64)
        }),
        column("p99", Tone::Normal, |latency| {
            units::time(latency.p99_ns as f64)
        }),
        column("p99.9", Tone::Normal, |latency| {
            units::time(latency.p999_ns as f64)
        }),
        column("max", Tone::Normal, |latency| {
            units::time(latency.max_ns as f64)
        }),
        column("calls", Tone::Quiet, |latency| {
            units::count(latency.calls as f64)
        }),
        column("clock adds", Tone::Quiet, |latency| {
            units::time(latency.clock_ns)
        }),
    ]
}
