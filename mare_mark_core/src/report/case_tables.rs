//! Builds the terminal's tables for one case: its times and verdicts, its allocations, and its
//! latency percentiles.

use super::append::put;
use super::case_rows::CaseRows;
use super::cells::{self, AllocationMetric, CellPair};
use super::columns::{Column, Table, padded, width};
use super::style::{Cell, Style};
use super::units;
use crate::analysis::BenchmarkResult;
use crate::model::{BenchmarkPlan, CasePlan, Latency};

/// The first column is at least this wide, which fits the headings of every table.
pub(super) const MIN_LABEL_WIDTH: usize = 20;
/// A label that is wider than this gets a line of its own, and does not widen the first column.
const MAX_LABEL_WIDTH: usize = 40;

/// Whether the case has only one benchmark. Such a case needs no heading of its own.
pub(super) fn is_single_benchmark(plan: &CasePlan) -> bool {
    plan.implementations.len() <= 1 && plan.scales.is_empty()
}

/// The width of the case's widest scale.
fn scale_width(plan: &CasePlan) -> usize {
    let mut widest = 0;
    for scale in &plan.scales {
        widest = widest.max(width(scale));
    }
    widest
}

/// Whether the labels of the case's rows include the implementation's name. They do if the names of
/// its benchmarks do.
fn labels_name_implementations(plan: &CasePlan) -> bool {
    let names_implementation = |benchmark: &BenchmarkPlan| {
        benchmark.name != plan.id
            && benchmark.name != format!("{}/{}", plan.id, plan.scale_text(benchmark.scale))
    };
    plan.implementations.len() > 1 || plan.benchmarks.first().is_some_and(names_implementation)
}

/// How wide the first column must be for the case's heading and its labels.
pub(super) fn label_width(plan: &CasePlan) -> usize {
    let widest_label = match plan.benchmarks.first() {
        Some(only) if is_single_benchmark(plan) => width(&only.name),
        _ => {
            let mut name_width = 0;
            if labels_name_implementations(plan) {
                for implementation in &plan.implementations {
                    name_width = name_width.max(2 + width(&implementation.name));
                }
            }
            if plan.scales.is_empty() {
                name_width
            } else {
                2 + scale_width(plan) + name_width
            }
        }
    };
    let if_fitting = |width| if width <= MAX_LABEL_WIDTH { width } else { 0 };
    if_fitting(width(&plan.id)).max(if_fitting(widest_label))
}

/// The first column, which gives each row's scale and implementation. A scale is written only on
/// the first of its rows.
fn label_column(heading: Cell, width: usize, plan: &CasePlan, rows: &[&BenchmarkResult]) -> Column {
    let scale_width = scale_width(plan);
    let has_names = labels_name_implementations(plan);
    let is_numeric = plan.scales.iter().all(|scale| scale.parse::<f64>().is_ok());
    let mut column = Column::labels(heading, width);
    for (index, row) in rows.iter().enumerate() {
        let mut label = String::new();
        if let Some(scale) = &row.scale
            && !plan.scales.is_empty()
        {
            let is_repeated = index > 0 && rows[index - 1].scale == row.scale;
            let scale = if is_repeated { "" } else { scale };
            if is_numeric {
                put!(&mut label, "  {scale:>scale_width$}");
            } else {
                put!(&mut label, "  {}", padded(scale, scale_width));
            }
        }
        if has_names {
            put!(&mut label, "  {}", row.implementation);
        }
        column.push(Cell::new(label.trim_end(), Style::Normal));
    }
    column
}

/// Gives `column` one cell for each row. The cell is empty where `text_of` returns `None`.
#[inline(never)]
fn filled(
    mut column: Column,
    rows: &[&BenchmarkResult],
    style: Style,
    text_of: &dyn Fn(&BenchmarkResult) -> Option<String>,
) -> Column {
    for row in rows {
        let text = text_of(row).unwrap_or_default();
        column.push(Cell { text, style });
    }
    column
}

/// A column of numbers and the column of remarks that follows it.
struct ColumnPair {
    numbers: Column,
    remarks: Column,
}

impl ColumnPair {
    /// The columns for the sizes of changes and for their verdicts.
    fn verdicts(heading: &str, min_change_width: usize) -> Self {
        Self {
            numbers: Column::numbers("", min_change_width),
            remarks: Column::remarks(heading, "equivalent".len()),
        }
    }

    #[inline(never)]
    fn push(&mut self, cells: CellPair) {
        self.numbers.push(cells.number);
        self.remarks.push(cells.remark);
    }

    /// Adds both columns to `table`, unless no row has a remark.
    fn add_if_remarked(self, table: &mut Table) {
        if !self.remarks.is_blank() {
            table.add(self.numbers);
            table.add(self.remarks);
        }
    }
}

/// The table of times, throughput and verdicts. `baseline` names the build that the case is
/// compared with.
pub(super) fn times(case: &CaseRows<'_>, label_width: usize, baseline: &str) -> Table {
    let rows = &case.rows[..];
    let mut table = Table::new(if is_single_benchmark(case.plan) {
        let column = Column::labels(Cell::EMPTY, label_width);
        filled(column, rows, Style::Strong, &|row| Some(row.name.clone()))
    } else {
        let heading = Cell::new(&case.plan.id, Style::Strong);
        label_column(heading, label_width, case.plan, rows)
    });

    let mut time = Column::numbers(
        if case.plan.unit.is_some() {
            "per call"
        } else {
            "time"
        },
        8,
    );
    for row in rows {
        time.push(cells::time(row));
    }
    table.add(time);
    table.add(filled(Column::remarks("", 6), rows, Style::Faint, &|row| {
        Some(cells::uncertainty(row))
    }));
    // A benchmark has up to three rates: of bytes, of elements and of calls.
    for (index, heading) in ["throughput", "", ""].iter().enumerate() {
        let column = Column::numbers(heading, 13);
        table.add_unless_blank(filled(column, rows, Style::Normal, &|row| {
            units::rates(row).get(index).cloned()
        }));
    }
    let setup = Column::numbers("setup", 8);
    table.add_unless_blank(filled(setup, rows, Style::Normal, &|row| {
        row.setup_ns.map(units::time)
    }));

    let first_implementation = rows
        .iter()
        .find_map(|row| row.vs_implementation.as_ref()?.against.as_ref());
    let heading = first_implementation.map(|name| format!("vs {name}"));
    let mut vs_implementation = ColumnPair::verdicts(heading.as_deref().unwrap_or_default(), 7);
    let mut vs_build = ColumnPair::verdicts(&format!("vs {baseline}"), cells::SAME_CODE.len());
    for &(row, is_unchecked) in &case.with_unchecked_ranking() {
        vs_implementation.push(cells::vs_implementation(row, is_unchecked));
        vs_build.push(cells::vs_build(row));
    }
    vs_implementation.add_if_remarked(&mut table);
    vs_build.add_if_remarked(&mut table);
    table
}

/// Starts a table of only the rows for which `is_wanted` holds. Returns it with those rows, or
/// `None` if there are none.
#[inline(never)]
fn table_of_some_rows<'r>(
    case: &CaseRows<'r>,
    heading: &str,
    label_width: usize,
    is_wanted: fn(&BenchmarkResult) -> bool,
) -> Option<(Table, Vec<&'r BenchmarkResult>)> {
    let mut rows = Vec::new();
    for &row in &case.rows {
        if is_wanted(row) {
            rows.push(row);
        }
    }
    if rows.is_empty() {
        return None;
    }
    let heading = Cell::new(heading, Style::Faint);
    let labels = label_column(heading, label_width, case.plan, &rows);
    Some((Table::new(labels), rows))
}

/// The table of allocations per call, with their differences from the baseline build. Returns
/// `None` if no allocations were counted.
pub(super) fn allocations(case: &CaseRows<'_>, label_width: usize) -> Option<Table> {
    const COLUMNS: &[(&str, usize, AllocationMetric)] = &[
        ("allocs", 8, AllocationMetric::Count),
        ("bytes", 9, AllocationMetric::Bytes),
        ("peak", 9, AllocationMetric::PeakBytes),
    ];
    let is_counted = |row: &BenchmarkResult| row.allocations.is_some();
    let (mut table, rows) = table_of_some_rows(case, "  per call", label_width, is_counted)?;
    for &(heading, min_width, metric) in COLUMNS {
        let mut columns = ColumnPair {
            numbers: Column::numbers(heading, min_width),
            remarks: Column::remarks("", 0),
        };
        for row in &rows {
            columns.push(cells::allocations(row, metric));
        }
        table.add(columns.numbers);
        table.add_unless_blank(columns.remarks);
    }
    Some(table)
}

/// The table of percentiles of single calls, with the time that reading the clock adds to each
/// call. Returns `None` if no calls were timed one by one.
pub(super) fn latency(case: &CaseRows<'_>, label_width: usize) -> Option<Table> {
    type TextOf = fn(Latency) -> String;
    const COLUMNS: &[(&str, Style, TextOf)] = &[
        ("p50", Style::Normal, |it| units::time(it.p50_ns as f64)),
        ("p99", Style::Normal, |it| units::time(it.p99_ns as f64)),
        ("p99.9", Style::Normal, |it| units::time(it.p999_ns as f64)),
        ("max", Style::Normal, |it| units::time(it.max_ns as f64)),
        ("calls", Style::Faint, |it| units::count(it.calls as f64)),
        ("clock adds", Style::Faint, |it| units::time(it.clock_ns)),
    ];
    let is_timed = |row: &BenchmarkResult| row.latency.is_some();
    let (mut table, rows) = table_of_some_rows(case, "  latency", label_width, is_timed)?;
    for &(heading, style, text_of) in COLUMNS {
        table.add(filled(Column::numbers(heading, 8), &rows, style, &|row| {
            row.latency.map(text_of)
        }));
    }
    Some(table)
}
