//! Plots time against scale. The plot has curves if there are several scales and all are numbers,
//! and bars otherwise.

use super::case_data::{CaseData, TimedBenchmark};
use super::selection::{MAX_ROWS, note_omitted};
use crate::model::CompactSort;
use crate::plot::ir::{Axis, Mark, Plot, PlotKind, Point, Series, Spacing, Tone, Unit};
use crate::plot::label;

const TIME_LABEL: &str = "{} per call";
/// With more scales than this, round numbers make better ticks than the scales themselves.
const MAX_SCALE_TICKS: usize = 8;

pub(super) fn plot(data: &CaseData<'_>) -> Option<Plot> {
    let mut shown = Vec::new();
    for benchmark in &data.benchmarks {
        if data.tone(benchmark.implementation).is_some() {
            shown.push(benchmark);
        }
    }
    if shown.len() < 2 {
        return None;
    }
    let mut plot = match numeric_scales(&data.scales) {
        Some(scales) if scales.len() > 1 => curves(data, &shown, &scales),
        _ => bars(data, &shown),
    };
    data.note_uncoloured(&mut plot);
    if !shown.iter().all(|shown| data.is_from_latest_run(shown)) {
        plot.caption +=
            " Some points come from an earlier run, and were not measured beside the others.";
    }
    Some(plot)
}

/// Returns the word for what the case measures, as a title begins with it.
fn title_word(data: &CaseData<'_>) -> &'static str {
    match data.unit() {
        Unit::Nanoseconds => "Time",
        _ => "Amount",
    }
}

/// Parses the scales as numbers. Returns `None` if any is not a finite number.
fn numeric_scales(scales: &[&str]) -> Option<Vec<f64>> {
    let mut numbers = Vec::new();
    for text in scales {
        numbers.push(text.parse::<f64>().ok().filter(|n| n.is_finite())?);
    }
    Some(numbers)
}

/// Returns a series for each implementation in `shown`. `point` makes the point of a benchmark,
/// given its position in `shown`.
fn series_by_implementation(
    data: &CaseData<'_>,
    shown: &[&TimedBenchmark<'_>],
    mark: Mark,
    point: &dyn Fn(usize, &TimedBenchmark<'_>) -> Point,
) -> Vec<Series> {
    let mut series = Vec::new();
    for (colour, &implementation) in data.coloured.iter().enumerate() {
        let mut points = Vec::new();
        for (position, benchmark) in shown.iter().enumerate() {
            if benchmark.implementation == implementation {
                let range = benchmark.time.low.zip(benchmark.time.high);
                points.push(point(position, benchmark).range(range));
            }
        }
        let name = if data.has_several_implementations() {
            data.names[implementation].as_str()
        } else {
            ""
        };
        if !points.is_empty() {
            series.push(Series::new(name, mark, Tone::Peer(colour), points));
        }
    }
    series
}

/// Plots a curve for each implementation. `scales` has the value of each of `data.scales`.
fn curves(data: &CaseData<'_>, shown: &[&TimedBenchmark<'_>], scales: &[f64]) -> Plot {
    let mut x = Axis::log_if_wide("scale", Unit::Number, scales);
    if scales.len() <= MAX_SCALE_TICKS {
        for (&value, &text) in scales.iter().zip(&data.scales) {
            x.ticks.push((value, text.to_owned()));
        }
    }
    let mut times = Vec::new();
    for benchmark in shown {
        times.push(benchmark.time.estimate);
    }
    let y = Axis::log_if_wide(&data.with_quantity(TIME_LABEL), data.unit(), &times);
    let mut plot = Plot::new(
        PlotKind::Scaling,
        format!("{} by scale", title_word(data)),
        x,
        y,
    );
    plot.series = series_by_implementation(data, shown, Mark::Line, &|_, benchmark| {
        Point::new(scales[benchmark.scale], benchmark.time.estimate)
    });
    for series in &mut plot.series {
        series.points.compact_sort_by(|a, b| a.x.total_cmp(&b.x));
    }
    plot.caption += "Lower is better. A band is the range of a result within its run.";
    plot.caption += match (&plot.x.spacing, &plot.y.spacing) {
        (Spacing::Log, Spacing::Log) => " Both axes are logarithmic.",
        (Spacing::Log, _) => " The scale axis is logarithmic.",
        (_, Spacing::Log) => " The vertical axis is logarithmic.",
        _ => "",
    };
    plot
}

/// Plots a bar for each of the first `MAX_ROWS` benchmarks.
fn bars(data: &CaseData<'_>, benchmarks: &[&TimedBenchmark<'_>]) -> Plot {
    let shown = &benchmarks[..benchmarks.len().min(MAX_ROWS)];
    let has_one_scale = data.scales.len() == 1;
    let mut names = Vec::new();
    for benchmark in shown {
        names.push(if has_one_scale {
            data.names[benchmark.implementation].clone()
        } else {
            data.short_name(benchmark)
        });
    }
    let title = if has_one_scale {
        data.at_scale(title_word(data), 0)
    } else {
        format!("{} by scale", title_word(data))
    };
    let x = Axis::linear(data.with_quantity(TIME_LABEL), data.unit());
    let mut plot = Plot::new(PlotKind::Scaling, title, x, Axis::categories("", names));
    plot.series = series_by_implementation(data, shown, Mark::Bars, &|row, benchmark| {
        let ns = benchmark.time.estimate;
        Point::new(ns, row as f64).label(label::quantity(ns, data.unit(), 3))
    });
    if has_one_scale {
        // The rows already have the names of the implementations, so no legend is needed.
        for series in &mut plot.series {
            series.name.clear();
        }
    }
    plot.caption += "Shorter is better. A whisker is the range of a result within its run.";
    note_omitted(&mut plot, shown.len(), benchmarks.len(), "benchmarks");
    plot
}
