//! Plots the batches that the times come from: their distribution, their drift and their outliers.

use super::case_data::{CaseData, TimedBenchmark};
use super::selection::{MAX_ROWS, evenly_spaced, note_omitted, top_scoring};
use crate::analysis::Spread;
use crate::plot::ir::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit};
use crate::plot::label;

/// With fewer batches than this, there is no distribution to show.
const MIN_SAMPLES: usize = 4;
/// How many scales of a case get their own plots of distribution and drift.
const MAX_SCALES: usize = 3;

const RELATIVE_TIME_LABEL: &str = "{}, relative to its median";

/// A benchmark whose batches can be plotted.
struct SampledBenchmark<'c> {
    benchmark: &'c TimedBenchmark<'c>,
    spread: &'c Spread,
    tone: Tone,
}

/// Returns the distribution and the drift at each of a few scales, and then the outliers.
pub(super) fn plots(data: &CaseData<'_>) -> Vec<Plot> {
    let varies =
        |row: &SampledBenchmark<'_>| row.spread.bins.len() > 1 || row.spread.outlier_count > 0;
    let mut scales = Vec::new();
    for at_scale in data.by_scale() {
        if with_samples(data, at_scale).iter().any(varies) {
            scales.push(at_scale);
        }
    }
    let mut plots = Vec::new();
    for index in evenly_spaced(scales.len(), MAX_SCALES) {
        let sampled = with_samples(data, scales[index]);
        plots.push(distribution(data, &sampled));
        plots.push(drift(data, &sampled));
    }
    for plot in &mut plots {
        data.note_uncoloured(plot);
        if scales.len() > MAX_SCALES {
            plot.caption += &format!(" Drawn for {MAX_SCALES} of {} scales.", scales.len());
        }
    }
    if let Some(plot) = outliers(data) {
        plots.push(plot);
    }
    plots
}

/// Returns those of `benchmarks` that have a colour, enough batches and a median above zero.
#[inline(never)]
fn with_samples<'c>(
    data: &CaseData<'_>,
    benchmarks: &'c [TimedBenchmark<'c>],
) -> Vec<SampledBenchmark<'c>> {
    let mut sampled = Vec::new();
    for benchmark in benchmarks {
        let (Some(spread), Some(tone)) = (benchmark.spread, data.tone(benchmark.implementation))
        else {
            continue;
        };
        if spread.count >= MIN_SAMPLES && spread.median() > 0.0 {
            sampled.push(SampledBenchmark {
                benchmark,
                spread,
                tone,
            });
        }
    }
    sampled
}

/// Plots a histogram for each of `sampled`, which are all at one scale.
fn distribution(data: &CaseData<'_>, sampled: &[SampledBenchmark<'_>]) -> Plot {
    let (mut ends, mut names) = (Vec::new(), Vec::new());
    for row in sampled {
        ends.extend_from_slice(&row.spread.range);
        names.push(data.names[row.benchmark.implementation].clone());
    }
    if !data.has_several_implementations() {
        names = vec![String::new()];
    }
    let (mut min, mut max) = (f64::MAX, 0.0f64);
    for &ns in &ends {
        (min, max) = (min.min(ns), max.max(ns));
    }
    // On a shared axis of time, histograms that lie far apart would each be a thin spike. So each
    // is then drawn relative to its own median.
    let is_relative = sampled
        .iter()
        .all(|row| (row.spread.range[1] - row.spread.range[0]) * 4.0 < max - min);
    let x = if is_relative {
        Axis::log(data.with_quantity(RELATIVE_TIME_LABEL), Unit::Ratio)
    } else {
        Axis::log_if_wide(&data.with_quantity("{} per call"), data.unit(), &ends)
    };
    let title = data.at_scale("Distribution", sampled[0].benchmark.scale);
    let y = Axis::categories("", names);
    let mut plot = Plot::new(PlotKind::RawDistribution, title, x, y);
    for (row, &SampledBenchmark { spread, tone, .. }) in sampled.iter().enumerate() {
        let unit_ns = if is_relative { spread.median() } else { 1.0 };
        let outline = histogram_outline(spread, unit_ns, row as f64);
        plot.series
            .push(Series::new("", Mark::Ridge, tone, outline));
        let [q1, median, q3] = spread.quartiles;
        let marker = Point::new(median / unit_ns, row as f64 + 0.3)
            .range(Some((q1 / unit_ns, q3 / unit_ns)))
            .label(label::quantity(median, data.unit(), 3));
        plot.series
            .push(Series::new("", Mark::Points, tone, vec![marker]));
    }
    plot.caption += "How often each value was measured, with the median and the quartiles. Far \
                     outliers are left out.";
    plot
}

/// Returns a point at the middle of each bin, and a point of height zero at each end. Times are
/// divided by `unit_ns`.
fn histogram_outline(spread: &Spread, unit_ns: f64, row: f64) -> Vec<Point> {
    let (low, high) = (spread.range[0] / unit_ns, spread.range[1] / unit_ns);
    let bin_width = (high - low) / spread.bins.len() as f64;
    let mut outline = vec![Point::new(low, row).value(0.0)];
    for (bin, &count) in spread.bins.iter().enumerate() {
        let middle = low + (bin as f64 + 0.5) * bin_width;
        outline.push(Point::new(middle, row).value(f64::from(count)));
    }
    outline.push(Point::new(high, row).value(0.0));
    outline
}

/// Plots the times of each of `sampled` in the order in which they were measured.
fn drift(data: &CaseData<'_>, sampled: &[SampledBenchmark<'_>]) -> Plot {
    let x = Axis::linear("batches of calls, in the order measured", Unit::Number);
    let y = Axis::log(data.with_quantity(RELATIVE_TIME_LABEL), Unit::Ratio);
    let title = data.at_scale("Drift", sampled[0].benchmark.scale);
    let mut plot = Plot::new(PlotKind::BlockOrder, title, x, y);
    for row in sampled {
        let name = if sampled.len() > 1 {
            data.names[row.benchmark.implementation].as_str()
        } else {
            ""
        };
        let mut points = Vec::new();
        for &(position, ns) in &row.spread.trace {
            points.push(Point::new(position, ns / row.spread.median()));
        }
        plot.series
            .push(Series::new(name, Mark::Trace, row.tone, points));
    }
    plot.threshold = Some(data.threshold());
    plot.caption += "How the measurements moved during the run. What is compared takes turns, so \
                     a movement that affects all alike cancels out.";
    plot
}

/// Plots the fences and the outliers of the benchmarks that have the largest share of outliers.
fn outliers(data: &CaseData<'_>) -> Option<Plot> {
    // If the fences are narrow, even a batch that differs too little to matter is an outlier. So a
    // benchmark is shown only if one of its outliers is beyond the threshold.
    let (low, high) = data.threshold();
    let (mut candidates, mut shares) = (Vec::new(), Vec::new());
    for sampled in with_samples(data, &data.benchmarks) {
        let spread = sampled.spread;
        let matters = |ns: &f64| !(low..=high).contains(&(ns / spread.median()));
        if spread.outliers.iter().any(matters) {
            shares.push(spread.outlier_count as f64 / spread.count as f64);
            candidates.push(sampled);
        }
    }
    if candidates.is_empty() {
        return None;
    }

    let shown = top_scoring(&shares, MAX_ROWS);
    let (mut names, mut medians, mut outliers) = (Vec::new(), Vec::new(), Vec::new());
    for (row, &index) in shown.iter().enumerate() {
        let spread = candidates[index].spread;
        let median = spread.median();
        names.push(data.short_name(candidates[index].benchmark));
        medians.push(
            Point::new(1.0, row as f64)
                .range(Some((spread.fences[0] / median, spread.fences[1] / median)))
                .label(format!("{} of {}", spread.outlier_count, spread.count)),
        );
        for ns in &spread.outliers {
            outliers.push(Point::new(ns / median, row as f64));
        }
    }
    let x = Axis::log(data.with_quantity(RELATIVE_TIME_LABEL), Unit::Ratio);
    let y = Axis::categories("", names);
    let mut plot = Plot::new(PlotKind::Outlier, "Outliers", x, y);
    plot.series = vec![
        Series::new("median and usual range", Mark::Points, Tone::Level, medians),
        Series::new("outlier", Mark::Points, Tone::Peer(1), outliers),
    ];
    plot.caption += "The batches of calls that lie far from the others. A row shows at most twelve, \
                     including the extremes.";
    let what = "benchmarks: those with the most";
    note_omitted(&mut plot, shown.len(), candidates.len(), what);
    Some(plot)
}
