//! Plots the paired comparisons of a case, each with its interval, against the threshold.

use super::case_data::{CaseData, TimedBenchmark};
use super::selection::{MAX_ROWS, note_omitted, top_scoring};
use crate::analysis::{Basis, Comparison};
use crate::model::{CompactSort, Decision};
use crate::plot::ir::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit};
use crate::plot::label;

/// One row of the plot.
struct Difference<'c> {
    benchmark: &'c TimedBenchmark<'c>,
    comparison: &'c Comparison,
    /// The time of the benchmark over the time that it is compared with.
    ratio: f64,
    /// Why a `faster` verdict must not look like a verified improvement, if there is a reason.
    caveat: Option<&'static str>,
}

/// Plots each implementation against the first one.
pub(super) fn against_first(data: &CaseData<'_>) -> Option<Plot> {
    let first = &data.case.latest.plan.implementations.first()?.name;
    let mut differences = Vec::new();
    for benchmark in &data.benchmarks {
        let comparison = benchmark.entry.result.vs_implementation.as_ref();
        let Some(comparison) = comparison.filter(|vs| vs.against.as_ref() == Some(first)) else {
            continue;
        };
        if let Some(ratio) = comparison.paired_ratio() {
            differences.push(Difference {
                benchmark,
                comparison,
                ratio,
                caveat: (!benchmark.entry.is_verified_against_first()).then_some("unchecked"),
            });
        }
    }
    let as_multiple = |ratio| label::quantity(ratio, Unit::Ratio, 3);
    plot(data, format!("Against {first}"), &differences, as_multiple)
}

/// Plots each benchmark of the latest run against the baseline build.
pub(super) fn against_baseline(data: &CaseData<'_>) -> Option<Plot> {
    let mut differences = Vec::new();
    for benchmark in &data.benchmarks {
        let comparison = benchmark.entry.result.vs_build.as_ref();
        let Some(comparison) = comparison.filter(|_| data.is_from_latest_run(benchmark)) else {
            continue;
        };
        if let Some(ratio) = comparison.plotted_ratio() {
            differences.push(Difference {
                benchmark,
                comparison,
                ratio,
                caveat: comparison.result_changed.then_some("result changed"),
            });
        }
    }
    // If nothing changed, the table already says so, and the plot would add nothing.
    let is_equivalent = |row: &Difference<'_>| row.comparison.decision == Decision::Equivalent;
    if differences.iter().all(is_equivalent) {
        return None;
    }
    let baseline = differences[0].comparison.baseline.as_deref();
    let title = format!("Against the baseline ({})", baseline.unwrap_or_default());
    plot(data, title, &differences, label::change)
}

/// Plots the largest `differences`, grouped by implementation. `format_ratio` makes their labels.
fn plot(
    data: &CaseData<'_>,
    title: String,
    differences: &[Difference<'_>],
    format_ratio: fn(f64) -> String,
) -> Option<Plot> {
    let mut sizes = Vec::new();
    for difference in differences {
        sizes.push(difference.ratio.ln().abs());
    }
    let mut shown = top_scoring(&sizes, MAX_ROWS);
    shown.compact_sort_by_key(|&index| differences[index].benchmark.implementation);
    let is_bootstrap = differences[*shown.first()?].comparison.basis == Some(Basis::Blocks);

    // There is one series for each kind of verdict.
    let (mut names, mut series) = (Vec::new(), Vec::<Series>::new());
    for (row, &index) in shown.iter().enumerate() {
        let difference = &differences[index];
        names.push(data.short_name(difference.benchmark));
        let (verdict, tone) = verdict_and_tone(difference);
        let known = series.iter().position(|series| series.name == verdict);
        let position = known.unwrap_or(series.len());
        if known.is_none() {
            series.push(Series::new(verdict, Mark::Points, tone, Vec::new()));
        }
        let (ratio, comparison) = (difference.ratio, difference.comparison);
        let interval = comparison.low_pct.zip(comparison.high_pct);
        let (interval, label) = if comparison.rests_on_code() {
            (None, "same code".to_owned())
        } else {
            (interval, format_ratio(ratio))
        };
        let point = Point::new(ratio, row as f64)
            .range(interval.map(|(low, high)| (1.0 + low / 100.0, 1.0 + high / 100.0)))
            .label(label);
        series[position].points.push(point);
    }
    let x = Axis::log(data.with_quantity("← less {} · more {} →"), Unit::Ratio);
    let mut plot = Plot::new(PlotKind::Interval, title, x, Axis::categories("", names));
    plot.series = series;
    plot.threshold = Some(data.threshold());
    plot.caption = format!(
        "Each line is a 99% {}confidence interval. A difference within the grey band, ±{}%, does \
         not count.",
        if is_bootstrap { "bootstrap " } else { "" },
        data.case.latest.threshold_pct,
    );
    let what = "differences: the largest";
    note_omitted(&mut plot, shown.len(), differences.len(), what);
    Some(plot)
}

/// Returns the name and the tone of the series that a difference belongs to.
fn verdict_and_tone(difference: &Difference<'_>) -> (String, Tone) {
    let decision = difference.comparison.decision;
    let tone = match (decision, difference.caveat) {
        (Decision::Faster, Some(caveat)) => return (format!("faster, {caveat}"), Tone::Muted),
        (Decision::Faster, None) => Tone::Better,
        (Decision::Slower, _) => Tone::Worse,
        (Decision::Equivalent, _) => Tone::Level,
        _ => Tone::Muted,
    };
    (decision.to_string(), tone)
}
