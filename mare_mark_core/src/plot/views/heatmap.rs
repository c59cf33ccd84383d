//! Plots which implementation wins at which scale, as a heatmap of times relative to the fastest.

use super::case_data::{CaseData, TimedBenchmark};
use super::selection::{MAX_HEATMAP_COLUMNS, MAX_ROWS, evenly_spaced, note_omitted, top_scoring};
use crate::analysis::{Checked, winners_by_scale};
use crate::plot::ir::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit};
use crate::plot::label;

/// One benchmark in the heatmap.
struct Cell<'c> {
    benchmark: &'c TimedBenchmark<'c>,
    column: usize,
    /// Its time over the least time in its column.
    ratio: f64,
}

/// Returns the heatmap, if at least two scales have implementations to rank.
pub(super) fn plot(data: &CaseData<'_>) -> Option<Plot> {
    let scales = data.rankable_by_scale();
    if scales.len() < 2 {
        return None;
    }
    let (mut cells, mut column_names) = (Vec::new(), Vec::new());
    for index in evenly_spaced(scales.len(), MAX_HEATMAP_COLUMNS) {
        let mut fastest_ns = f64::INFINITY;
        for benchmark in &scales[index] {
            fastest_ns = fastest_ns.min(benchmark.time.estimate);
        }
        for &benchmark in &scales[index] {
            cells.push(Cell {
                benchmark,
                column: column_names.len(),
                ratio: benchmark.time.estimate / fastest_ns,
            });
        }
        column_names.push(data.scales[scales[index][0].scale].to_owned());
    }
    let (rows, ranked_count) = choose_rows(data.names.len(), &cells);
    let mut row_names = Vec::new();
    for &implementation in &rows {
        row_names.push(data.names[implementation].clone());
    }

    let column_count = column_names.len();
    let x = Axis::categories("scale", column_names);
    let y = Axis::categories("", row_names);
    let mut plot = Plot::new(PlotKind::Heatmap, "Which wins where", x, y);
    plot.series = cell_series(data, &cells, &rows);
    plot.threshold = Some(data.threshold());
    plot.caption +=
        "Each result as a multiple of the least at its scale. Bold is within the threshold of it.";
    note_omitted(&mut plot, column_count, scales.len(), "scales");
    let what = "implementations: the fastest";
    note_omitted(&mut plot, rows.len(), ranked_count, what);
    Some(plot)
}

/// Chooses the implementations that come closest to the fastest in any column. Returns their
/// indices, and the number of implementations that have a cell at all.
fn choose_rows(implementation_count: usize, cells: &[Cell<'_>]) -> (Vec<usize>, usize) {
    // The score of an implementation is minus its smallest ratio.
    let mut scores = vec![f64::NEG_INFINITY; implementation_count];
    for cell in cells {
        let score = &mut scores[cell.benchmark.implementation];
        *score = score.max(-cell.ratio);
    }
    let ranked_count = scores.iter().filter(|score| score.is_finite()).count();
    let rows = top_scoring(&scores, ranked_count.min(MAX_ROWS));
    (rows, ranked_count)
}

/// Returns a series for the cells whose results are known to be right, and a muted one for the
/// others. Only the former can be labelled as winners.
fn cell_series(data: &CaseData<'_>, cells: &[Cell<'_>], rows: &[usize]) -> Vec<Series> {
    let winners = winners_by_scale(data.case);
    let (mut verified, mut unverified) = (Vec::new(), Vec::new());
    for cell in cells {
        let implementation = cell.benchmark.implementation;
        let Some(row) = rows.iter().position(|&shown| shown == implementation) else {
            continue;
        };
        let result = cell.benchmark.entry.result;
        let scale = result.scale.as_deref();
        let outcome = winners.iter().rfind(|outcome| outcome.scale == scale);
        let wins = outcome.and_then(|outcome| outcome.winner) == Some(&result.implementation);
        let is_verified = result.validation == Checked::Passed;
        let text = if wins && is_verified {
            "wins".to_owned()
        } else {
            label::quantity(cell.ratio, Unit::Ratio, 3)
        };
        let point = Point::new(cell.column as f64, row as f64)
            .value(cell.ratio)
            .label(text);
        if is_verified {
            verified.push(point);
        } else {
            unverified.push(point);
        }
    }
    let mut series = Vec::new();
    if !verified.is_empty() {
        series.push(Series::new("", Mark::Cells, Tone::Better, verified));
    }
    if !unverified.is_empty() {
        series.push(Series::new("", Mark::Cells, Tone::Muted, unverified));
    }
    series
}
