//! Plots how the implementations trade time against a second cost.
//!
//! The *Pareto front* is the set of implementations that no other beats on both costs.

use super::case_data::{CaseData, TimedBenchmark};
use crate::analysis::BenchmarkResult;
use crate::model::CompactSort;
use crate::plot::ir::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit};

/// A cost that can be traded against time.
struct Cost {
    label: &'static str,
    unit: Unit,
    /// Returns the cost of a benchmark, if it was measured.
    read: fn(&BenchmarkResult) -> Option<f64>,
}

/// The costs, in order of preference.
const COSTS: [Cost; 3] = [
    Cost {
        label: "allocated per call",
        unit: Unit::Bytes,
        read: |result| Some(result.allocations?.bytes),
    },
    Cost {
        label: "setup time",
        unit: Unit::Nanoseconds,
        read: |result| result.setup_ns,
    },
    Cost {
        label: "99th percentile of single calls",
        unit: Unit::Nanoseconds,
        read: |result| Some(result.latency?.p99_ns as f64),
    },
];

/// Plots time against one of the `COSTS`, at the last scale where the implementations differ in
/// one. If there is no such scale, it plots the time at the last scale against that at the first.
pub(super) fn plot(data: &CaseData<'_>) -> Option<Plot> {
    let scales = data.rankable_by_scale();
    for benchmarks in scales.iter().rev() {
        for cost in &COSTS {
            let mut costs = Vec::new();
            for &benchmark in benchmarks {
                if let Some(value) = (cost.read)(benchmark.entry.result) {
                    costs.push((benchmark, value));
                }
            }
            if let Some((plot, _)) = plot_costs(data, &mut costs, cost.label, cost.unit) {
                return Some(plot);
            }
        }
    }

    let [first, .., last] = scales.as_slice() else {
        return None;
    };
    let mut costs = Vec::new();
    for &benchmark in last {
        let is_same =
            |other: &&&TimedBenchmark<'_>| other.implementation == benchmark.implementation;
        if let Some(at_first_scale) = first.iter().find(is_same) {
            costs.push((benchmark, at_first_scale.time.estimate));
        }
    }
    let label = data.at_scale(&data.with_quantity("{} per call"), first[0].scale);
    let (plot, front_size) = plot_costs(data, &mut costs, &label, data.unit())?;
    // With only two implementations, or one that wins at both scales, the plot of time against
    // scale already shows everything.
    (costs.len() > 2 && front_size > 1).then_some(plot)
}

/// Plots the time of each benchmark against its cost. Returns the plot and the number of benchmarks
/// on the front, or `None` if all costs are equal.
fn plot_costs(
    data: &CaseData<'_>,
    costs: &mut [(&TimedBenchmark<'_>, f64)],
    cost_label: &str,
    cost_unit: Unit,
) -> Option<(Plot, usize)> {
    if costs.iter().all(|(_, cost)| *cost == costs[0].1) {
        return None;
    }
    costs.compact_sort_by(|(a, a_cost), (b, b_cost)| {
        let by_time = a.time.estimate.total_cmp(&b.time.estimate);
        by_time.then(a_cost.total_cmp(b_cost))
    });

    let (mut times, mut values, mut series) = (Vec::new(), Vec::new(), Vec::new());
    let mut front: Vec<Point> = Vec::new();
    for &(benchmark, cost) in &*costs {
        let ns = benchmark.time.estimate;
        times.push(ns);
        values.push(cost);
        // All earlier benchmarks are at least as fast, so this one must cost less, or tie in both.
        let is_on_front = front
            .last()
            .is_none_or(|last| cost < last.y || (last.x, last.y) == (ns, cost));
        if is_on_front {
            front.push(Point::new(ns, cost));
        }
        let name = data.names[benchmark.implementation].as_str();
        let tone = data.tone(benchmark.implementation);
        let mut point = Point::new(ns, cost);
        if is_on_front || tone.is_some() {
            point = point.label(name);
        }
        let (legend, tone) = tone.map_or(("", Tone::Muted), |tone| (name, tone));
        series.push(Series::new(legend, Mark::Points, tone, vec![point]));
    }

    let time_label = data.at_scale(&data.with_quantity("{} per call"), costs[0].0.scale);
    let x = Axis::log_if_wide(&time_label, data.unit(), &times);
    let y = Axis::log_if_wide(cost_label, cost_unit, &values);
    let mut plot = Plot::new(PlotKind::Pareto, "Trade-offs", x, y);
    let front_size = front.len();
    plot.caption += "Down and to the left is better. ";
    if front_size > 1 {
        let line = Series::new("Pareto front", Mark::Steps, Tone::Muted, front);
        series.insert(0, line);
        plot.caption += "Nothing beats an implementation on the line in both costs.";
    } else {
        plot.caption += "One implementation has the least of both costs.";
    }
    plot.series = series;
    Some((plot, front_size))
}
