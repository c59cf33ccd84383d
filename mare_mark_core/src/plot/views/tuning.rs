//! Plots what the tuner's search measured: a heatmap of the candidates over the scales, and the
//! trade-off between time and the secondary metric at a few scales.

use super::selection::{MAX_HEATMAP_COLUMNS, MAX_ROWS, evenly_spaced, note_omitted};
use crate::analysis::{CaseResults, NameIndex, Standings};
use crate::plot::ir::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit};
use crate::plot::label;
use crate::policy::{Tuning, pareto_front};

/// How many scales get a plot of trade-offs.
const MAX_TRADE_OFF_PLOTS: usize = 3;
/// The most points in one series of such a plot.
const MAX_POINTS: usize = 300;
const EXPLORATORY_NOTE: &str = "The search chose by these times, so they flatter its choice. The verdict comes from fresh ones.";

/// Returns the plots of a tuned case. There are none if its search did not end.
pub(super) fn plots(case: &CaseResults) -> Vec<Plot> {
    let mut scales = Vec::new();
    for standings in &case.standings {
        let fastest = standings.candidates.first();
        if fastest.is_some_and(|fastest| fastest.time_ns > 0.0) {
            scales.push(standings);
        }
    }
    let Some(tuning) = case.tuning.as_ref().filter(|_| !scales.is_empty()) else {
        return Vec::new();
    };
    let mut plots = vec![heatmap(tuning, &scales)];
    for index in evenly_spaced(scales.len(), MAX_TRADE_OFF_PLOTS) {
        if let Some(plot) = trade_offs(tuning, scales[index]) {
            plots.push(plot);
        }
    }
    plots
}

/// Plots the time of each candidate at each scale, relative to the fastest at that scale.
fn heatmap(tuning: &Tuning, scales: &[&Standings]) -> Plot {
    let (mut columns, mut column_names) = (Vec::new(), Vec::new());
    let mut timed = NameIndex::default();
    for index in evenly_spaced(scales.len(), MAX_HEATMAP_COLUMNS) {
        columns.push(scales[index]);
        column_names.push(scales[index].scale.clone());
        for standing in &scales[index].candidates {
            timed.add(&standing.candidate);
        }
    }
    let rows = choose_rows(tuning, &columns, &timed);

    let mut cells = Vec::new();
    for (x, column) in columns.iter().enumerate() {
        let choice = tuning.choice(&column.scale);
        for standing in &column.candidates {
            let Some(y) = rows.iter().position(|name| *name == standing.candidate) else {
                continue;
            };
            let ratio = standing.time_ns / column.candidates[0].time_ns;
            let mut text = if ratio == 1.0 {
                "best".to_owned()
            } else {
                label::quantity(ratio, Unit::Ratio, 3)
            };
            if choice == Some(&standing.candidate) {
                text += " ✓";
            }
            cells.push(Point::new(x as f64, y as f64).value(ratio).label(text));
        }
    }
    let row_count = rows.len();
    let x = Axis::categories("scale", column_names);
    let y = Axis::categories("", rows);
    let mut plot = Plot::new(PlotKind::Heatmap, "Candidates by scale", x, y);
    plot.series = vec![Series::new("", Mark::Cells, Tone::Better, cells)];
    let threshold = 1.0 + tuning.evidence.threshold_pct / 100.0;
    plot.threshold = Some((threshold.recip(), threshold));
    plot.caption = format!(
        "Each time as a multiple of the least at its scale; ✓ is the choice. {EXPLORATORY_NOTE}"
    );
    note_omitted(&mut plot, columns.len(), scales.len(), "scales");
    let what = "timed candidates: the choices, the baseline and the fastest";
    note_omitted(&mut plot, row_count, timed.count(), what);
    plot
}

/// Chooses the candidates that get a row, from those that are `timed` in some column. The tuner's
/// choices come first, then their baselines, then the fastest at each scale, then the second
/// fastest, and so on.
fn choose_rows(tuning: &Tuning, columns: &[&Standings], timed: &NameIndex) -> Vec<String> {
    let mut preferred: Vec<&str> = Vec::new();
    for column in columns {
        if let Some(choice) = tuning.choice(&column.scale) {
            preferred.push(choice);
        }
    }
    for confirmation in &tuning.evidence.confirmations {
        preferred.push(&confirmation.against);
    }
    for rank in 0..MAX_ROWS {
        for column in columns {
            if let Some(standing) = column.candidates.get(rank) {
                preferred.push(&standing.candidate);
            }
        }
    }
    let mut rows: Vec<String> = Vec::new();
    for name in preferred {
        if rows.len() < MAX_ROWS && timed.contains(name) && !rows.iter().any(|row| row == name) {
            rows.push(name.to_owned());
        }
    }
    rows
}

/// Plots time against the secondary metric at one scale, with the Pareto front and the tuner's
/// choice. Returns `None` if no candidate has a secondary metric.
fn trade_offs(tuning: &Tuning, standings: &Standings) -> Option<Plot> {
    let metric = tuning.evidence.secondary.as_ref()?;
    let choice = tuning.choice(&standings.scale);
    let (mut times, mut costs, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
    for standing in &standings.candidates {
        if let Some(cost) = standing.secondary {
            times.push(standing.time_ns);
            costs.push(cost);
            if choice == Some(&standing.candidate) {
                chosen.push(Point::new(standing.time_ns, cost).label(standing.candidate.as_str()));
            }
        }
    }
    if times.is_empty() {
        return None;
    }
    let (mut front_times, mut front_costs) = (Vec::new(), Vec::new());
    for standing in pareto_front(&standings.candidates) {
        if let Some(cost) = standing.secondary {
            front_times.push(standing.time_ns);
            front_costs.push(cost);
        }
    }

    let unit = if metric.ends_with("bytes") {
        Unit::Bytes
    } else {
        Unit::Number
    };
    let title = match standings.scale.as_str() {
        "" => "Trade-offs".to_owned(),
        scale => format!("Trade-offs at {scale}"),
    };
    let x = Axis::log_if_wide("time per call", Unit::Nanoseconds, &times);
    let y = Axis::log_if_wide(metric, unit, &costs);
    let mut plot = Plot::new(PlotKind::Pareto, title, x, y);
    plot.caption = format!(
        "Down and to the left is better. Nothing beats a candidate on the line in both. \
         {EXPLORATORY_NOTE}"
    );
    let all = limited_points(&times, &costs);
    let what = "timed candidates, and the front";
    note_omitted(&mut plot, all.len(), times.len(), what);
    let front = || limited_points(&front_times, &front_costs);
    plot.series = vec![
        Series::new("", Mark::Points, Tone::Muted, all),
        Series::new("", Mark::Steps, Tone::Peer(0), front()),
        Series::new("Pareto front", Mark::Points, Tone::Peer(0), front()),
        Series::new("choice", Mark::Points, Tone::Peer(1), chosen),
    ];
    plot.series.retain(|series| !series.points.is_empty());
    Some(plot)
}

/// Pairs `xs` with `ys`, and keeps at most `MAX_POINTS` of the points, evenly spaced in the list.
#[inline(never)]
fn limited_points(xs: &[f64], ys: &[f64]) -> Vec<Point> {
    let mut points = Vec::new();
    for index in evenly_spaced(xs.len(), MAX_POINTS) {
        points.push(Point::new(xs[index], ys[index]));
    }
    points
}
