//! Which implementation wins where: a heatmap over the scales, and a Pareto front over two costs.

use super::{MAX_ROWS, Subject, Timed, evenly, note_omitted, weightiest};
use crate::analysis::{self, BenchmarkResult, Checked};
use crate::model::CompactSort;
use crate::plot::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit, label};
use std::collections::HashMap;

const MAX_COLUMNS: usize = 8;

/// The benchmarks of one scale that may be ranked: measured side by side, and not declared to give another result.
fn rivals<'s>(at_scale: &'s [Timed<'s>]) -> Vec<&'s Timed<'s>> {
    let run = at_scale
        .iter()
        .map(|one| one.entry.source)
        .min_by_key(|source| source.age)
        .map(|source| source.index);
    let is_rival = |one: &&Timed<'_>| {
        Some(one.entry.source.index) == run
            && one.entry.result.validation != Checked::ExpectedDifference
            && one.time.estimate > 0.0
    };
    at_scale.iter().filter(is_rival).collect()
}

pub(super) fn heatmap(subject: &Subject<'_>) -> Option<Plot> {
    let contests: Vec<_> = subject
        .by_scale()
        .map(rivals)
        .filter(|rivals| rivals.len() > 1)
        .collect();
    let all_scales = Some(contests.len()).filter(|scales| *scales > 1)?;
    let contests = evenly(contests, MAX_COLUMNS);
    let mut cells: Vec<(usize, &Timed<'_>, f64)> = Vec::new();
    let mut best_ratios = vec![f64::INFINITY; subject.names.len()];
    for (column, rivals) in contests.iter().enumerate() {
        let best = rivals
            .iter()
            .map(|one| one.time.estimate)
            .fold(f64::INFINITY, f64::min);
        for one in rivals {
            cells.push((column, one, one.time.estimate / best));
            best_ratios[one.implementation] =
                best_ratios[one.implementation].min(one.time.estimate / best);
        }
    }
    let ranked: Vec<usize> = (0..best_ratios.len())
        .filter(|at| best_ratios[*at].is_finite())
        .collect();
    let all_rows = ranked.len();
    let rows = weightiest(ranked, MAX_ROWS, &|at| -best_ratios[*at]);

    let x = Axis::categories(
        "scale",
        contests
            .iter()
            .map(|rivals| subject.scales[rivals[0].scale].to_owned())
            .collect(),
    );
    let y = Axis::categories(
        "",
        rows.iter().map(|at| subject.names[*at].clone()).collect(),
    );
    let mut plot = Plot::new(PlotKind::Heatmap, "Which wins where", x, y);
    plot.series = [Tone::Better, Tone::Muted]
        .map(|tone| Series::new("", Mark::Cells, tone, Vec::new()))
        .into();
    let winners: HashMap<_, _> = analysis::winners_by_scale(subject.case)
        .iter()
        .map(|one| (one.scale, one.winner))
        .collect();
    for (column, one, ratio) in cells {
        let Some(row) = rows.iter().position(|at| *at == one.implementation) else {
            continue;
        };
        let is_verified = one.entry.result.validation == Checked::Passed;
        let result = one.entry.result;
        let wins = winners.get(&result.scale.as_deref()) == Some(&Some(&*result.implementation));
        let text = if wins && is_verified {
            "wins".to_owned()
        } else {
            label::quantity(ratio, Unit::Ratio, 3)
        };
        let point = Point::new(column as f64, row as f64)
            .value(ratio)
            .label(text);
        plot.series[usize::from(!is_verified)].points.push(point);
    }
    plot.series.retain(|series| !series.points.is_empty());
    plot.threshold = Some(subject.threshold());
    plot.caption =
        "Each time as a multiple of the least at its scale. Bold is within the threshold of it."
            .to_owned();
    note_omitted(&mut plot, contests.len(), all_scales, "scales");
    note_omitted(
        &mut plot,
        rows.len(),
        all_rows,
        "implementations: the fastest",
    );
    Some(plot)
}

type Cost = (&'static str, Unit, fn(&BenchmarkResult) -> Option<f64>);

/// What may be traded against time, by preference.
const COSTS: [Cost; 3] = [
    ("allocated per call", Unit::Bytes, |result| {
        Some(result.allocations?.bytes)
    }),
    ("setup time", Unit::Nanoseconds, |result| result.setup_ns),
    (
        "99th percentile of single calls",
        Unit::Nanoseconds,
        |result| Some(result.latency?.p99_ns as f64),
    ),
];

/// Time against another cost, at the last scale that has one; else the first scale's time against the last's.
pub(super) fn pareto(subject: &Subject<'_>) -> Option<Plot> {
    let contests: Vec<_> = subject
        .by_scale()
        .map(rivals)
        .filter(|rivals| rivals.len() > 1)
        .collect();
    let against_cost = |rivals: &Vec<&Timed<'_>>| {
        COSTS.iter().find_map(|(name, unit, cost)| {
            let costs = rivals
                .iter()
                .filter_map(|one| Some((*one, cost(one.entry.result)?)))
                .collect();
            front(subject, costs, name, *unit).map(|(plot, _)| plot)
        })
    };
    contests.iter().rev().find_map(against_cost).or_else(|| {
        let [first, .., last] = contests.as_slice() else {
            return None;
        };
        let early = |one: &Timed<'_>| {
            first
                .iter()
                .find(|other| other.implementation == one.implementation)
        };
        let costs: Vec<_> = last
            .iter()
            .filter_map(|one| Some((*one, early(one)?.time.estimate)))
            .collect();
        let (count, name) = (
            costs.len(),
            format!("time per call{}", subject.at(first[0].scale)),
        );
        // With two implementations, or one that wins at both ends, the curves have said it all.
        let (plot, on_front) = front(subject, costs, &name, Unit::Nanoseconds)?;
        (count > 2 && on_front > 1).then_some(plot)
    })
}

/// The plot of each benchmark's time against its cost, and how many are on the front; `None` if the costs are alike.
fn front(
    subject: &Subject<'_>,
    mut costs: Vec<(&Timed<'_>, f64)>,
    name: &str,
    unit: Unit,
) -> Option<(Plot, usize)> {
    costs.iter().find(|(_, cost)| *cost != costs[0].1)?;
    costs.compact_sort_by(|(a, a_cost), (b, b_cost)| {
        a.time
            .estimate
            .total_cmp(&b.time.estimate)
            .then(a_cost.total_cmp(b_cost))
    });
    let (times, values): (Vec<f64>, Vec<f64>) = costs
        .iter()
        .map(|(one, cost)| (one.time.estimate, *cost))
        .unzip();
    let x = Axis::fitting(
        format!("time per call{}", subject.at(costs[0].0.scale)),
        Unit::Nanoseconds,
        &times,
    );
    let mut plot = Plot::new(
        PlotKind::Pareto,
        "Trade-offs",
        x,
        Axis::fitting(name, unit, &values),
    );

    let mut steps: Vec<Point> = Vec::new();
    for (one, cost) in &costs {
        let point = Point::new(one.time.estimate, *cost);
        let is_on_front = steps
            .last()
            .is_none_or(|last| *cost < last.y || *last == point);
        steps.extend(is_on_front.then(|| point.clone()));
        let tone = subject.tone(one.implementation);
        let point = if is_on_front || tone.is_some() {
            point.label(&subject.names[one.implementation])
        } else {
            point
        };
        let name = if tone.is_some() {
            subject.names[one.implementation].as_str()
        } else {
            ""
        };
        plot.series.push(Series::new(
            name,
            Mark::Points,
            tone.unwrap_or(Tone::Muted),
            vec![point],
        ));
    }
    let on_front = steps.len();
    plot.caption = "Down and to the left is better. ".to_owned();
    if on_front > 1 {
        plot.series.insert(
            0,
            Series::new("Pareto front", Mark::Steps, Tone::Muted, steps),
        );
        plot.caption += "Nothing beats an implementation on the line in both costs.";
    } else {
        plot.caption += "One implementation has the least of both costs.";
    }
    Some((plot, on_front))
}
