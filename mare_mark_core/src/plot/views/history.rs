//! Plots the times of a case across runs, and marks the runs at which they changed.

use super::case_data::{CaseData, TimedBenchmark};
use super::selection::{note_omitted, top_scoring};
use crate::analysis::{Change, HistoryPoint, SourceRun, history};
use crate::plot::ir::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit};
use crate::plot::label;

/// The most lines in the plot of a case that has one implementation.
const MAX_SCALES: usize = 4;

pub(super) struct HistoryPlot {
    pub plot: Plot,
    /// Whether the plot marks any change.
    pub has_changes: bool,
}

/// One line of the plot: a benchmark and its history, oldest first.
struct Line<'c> {
    benchmark: &'c TimedBenchmark<'c>,
    points: Vec<HistoryPoint<'c>>,
}

impl Line<'_> {
    /// Returns how much the line deserves to be shown, which is the size of its largest change. A
    /// tie goes to the later scale.
    fn score(&self) -> f64 {
        let mut largest = 0.0f64;
        for point in &self.points {
            if let Some(Change::Decided(ratio) | Change::Shifted(ratio)) = point.change {
                largest = largest.max(ratio.ln().abs());
            }
        }
        largest + self.benchmark.scale as f64 * 1e-9
    }
}

/// Returns the plot, if any benchmark has comparable times from at least two runs.
pub(super) fn plot(data: &CaseData<'_>) -> Option<HistoryPlot> {
    let mut lines = Vec::new();
    for benchmark in &data.benchmarks {
        let points = history(benchmark.row);
        if points.len() > 1 {
            lines.push(Line { benchmark, points });
        }
    }
    let shown = choose_lines(data, &lines);
    if shown.is_empty() {
        return None;
    }
    let runs = runs_oldest_first(&shown);
    let y = Axis::log(
        data.with_quantity("{}, relative to the first run"),
        Unit::Ratio,
    );
    let mut plot = Plot::new(PlotKind::ChangePoint, "History", run_axis(&runs), y);
    plot.threshold = Some(data.threshold());

    let markers = |name: &str, tone| Series::new(name, Mark::Points, tone, Vec::new());
    let mut slower = markers("slower", Tone::Worse);
    let mut faster = markers("faster", Tone::Better);
    let mut shifts = markers("shift, measured apart", Tone::Muted);
    for (index, line) in shown.iter().enumerate() {
        let mut points = Vec::new();
        for point in &line.points {
            let older_runs = runs.partition_point(|run| run.age > point.entry.source.age);
            let (x, y) = ((older_runs + 1) as f64, point.level / line.points[0].level);
            points.push(Point::new(x, y));
            let (series, ratio) = match point.change {
                Some(Change::Decided(ratio)) if ratio < 1.0 => (&mut faster, ratio),
                Some(Change::Decided(ratio)) => (&mut slower, ratio),
                Some(Change::Shifted(ratio)) => (&mut shifts, ratio),
                None => continue,
            };
            add_change_marker(series, x, y, ratio);
        }
        let name = if lines.len() > 1 {
            data.short_name(line.benchmark)
        } else {
            String::new()
        };
        let tone = match data.tone(line.benchmark.implementation) {
            Some(tone) if data.has_several_implementations() => tone,
            _ => Tone::Peer(index),
        };
        plot.series
            .push(Series::new(name, Mark::Trace, tone, points));
    }
    let mut has_changes = false;
    for series in [slower, faster, shifts] {
        if !series.points.is_empty() {
            has_changes = true;
            plot.series.push(series);
        }
    }

    plot.caption = caption(&shown);
    let what = "benchmarks: those that changed most";
    note_omitted(&mut plot, shown.len(), lines.len(), what);
    Some(HistoryPlot { plot, has_changes })
}

/// Chooses the lines that changed most. The scales of one implementation tend to move together, so
/// if there are several implementations, each gets a single line.
fn choose_lines<'a, 'c>(data: &CaseData<'_>, lines: &'a [Line<'c>]) -> Vec<&'a Line<'c>> {
    let mut shown = Vec::new();
    if data.has_several_implementations() {
        for &implementation in &data.coloured {
            let best = lines
                .iter()
                .filter(|line| line.benchmark.implementation == implementation)
                .max_by(|a, b| a.score().total_cmp(&b.score()));
            if let Some(line) = best {
                shown.push(line);
            }
        }
    } else {
        let mut scores = Vec::new();
        for line in lines {
            scores.push(line.score());
        }
        for index in top_scoring(&scores, MAX_SCALES) {
            shown.push(&lines[index]);
        }
    }
    shown
}

/// Returns each run that any of `lines` has a point for.
fn runs_oldest_first<'c>(lines: &[&Line<'c>]) -> Vec<SourceRun<'c>> {
    let mut runs: Vec<SourceRun<'c>> = Vec::new();
    for line in lines {
        for point in &line.points {
            let source = point.entry.source;
            let index = runs.partition_point(|run| run.age > source.age);
            if runs.get(index).is_none_or(|run| run.age != source.age) {
                runs.insert(index, source);
            }
        }
    }
    runs
}

/// Returns an axis with a tick for each run. A tick shows the run's commit. It shows the run's
/// number instead if the commit is unknown, or if all runs have the same one.
fn run_axis(runs: &[SourceRun<'_>]) -> Axis {
    let commits_differ = runs
        .iter()
        .any(|source| source.run.revision() != runs[0].run.revision());
    let mut axis = Axis::linear("runs, oldest first", Unit::Number);
    for (index, source) in runs.iter().enumerate() {
        let number = index + 1;
        let text = match source.run.revision() {
            Some(commit) if commits_differ => format!("{commit:.7}"),
            _ => number.to_string(),
        };
        axis.ticks.push((number as f64, text));
    }
    axis
}

/// Adds a marker for a change by `ratio`. It gets a label, unless another marker of the series is
/// at almost the same place.
fn add_change_marker(series: &mut Series, x: f64, y: f64, ratio: f64) {
    let is_near = |other: &Point| other.x == x && (other.y / y - 1.0).abs() < 0.02;
    let mut marker = Point::new(x, y);
    if !series.points.iter().any(is_near) {
        marker = marker.label(label::change(ratio));
    }
    series.points.push(marker);
}

/// Says how far the steps of `lines` are free of drift, and whether any runs are left out.
fn caption(lines: &[&Line<'_>]) -> String {
    let (mut has_paired, mut has_unpaired, mut omits_runs) = (false, false, false);
    for line in lines {
        for point in &line.points[1..] {
            has_paired |= point.is_chained;
            has_unpaired |= !point.is_chained;
        }
        omits_runs |= line.points.len() <= line.benchmark.row.earlier.len();
    }
    let mut caption = String::from(if !has_paired {
        "These runs were measured apart, so each step includes changes in the machine's speed."
    } else if !has_unpaired {
        "Each step compares two builds that took turns, so the machine's speed cancels out."
    } else {
        "Some steps compare runs that were measured apart, and include changes in the machine's \
         speed."
    });
    if omits_runs {
        caption += " Runs that failed, or had another environment or input, are left out.";
    }
    caption
}
