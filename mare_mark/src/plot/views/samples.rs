//! The batches behind the times: their distribution, their order and their outliers.

use super::{MAX_ROWS, Subject, Timed, evenly, note_omitted, weightiest};
use crate::analysis::Spread;
use crate::plot::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit, label};

/// Fewer batches than this have no shape.
const MIN_SAMPLES: usize = 4;
/// How many scales of a case get plots of their own.
const MAX_SCALES: usize = 3;

const RELATIVE: &str = "time, relative to its median";

type Sampled<'s> = (&'s Timed<'s>, &'s Spread, Tone);

fn sampled<'s>(subject: &Subject<'_>, timed: &'s [Timed<'s>]) -> Vec<Sampled<'s>> {
    let all = timed
        .iter()
        .filter_map(|one| Some((one, one.spread?, subject.tone(one.implementation)?)));
    all.filter(|(_, spread, _)| spread.count >= MIN_SAMPLES && spread.median() > 0.0)
        .collect()
}

pub(super) fn plots(subject: &Subject<'_>) -> Vec<Plot> {
    let varies = |(_, spread, _): &Sampled<'_>| spread.bins.len() > 1 || spread.outlier_count > 0;
    let scales: Vec<_> = subject
        .by_scale()
        .map(|at| sampled(subject, at))
        .filter(|at| at.iter().any(varies))
        .collect();
    let (all, mut plots) = (scales.len(), Vec::new());
    for at_scale in evenly(scales, MAX_SCALES) {
        for mut plot in [
            distribution(subject, &at_scale),
            block_order(subject, &at_scale),
        ] {
            subject.note_peers(&mut plot);
            if all > MAX_SCALES {
                plot.caption += &format!(" Drawn for {MAX_SCALES} of {all} scales.");
            }
            plots.push(plot);
        }
    }
    plots.extend(outliers(subject));
    plots
}

fn distribution(subject: &Subject<'_>, sampled: &[Sampled<'_>]) -> Plot {
    let ends: Vec<f64> = sampled
        .iter()
        .flat_map(|(_, spread, _)| spread.range)
        .collect();
    let (least, most) = ends.iter().fold((f64::MAX, 0.0), |(least, most), ns| {
        (ns.min(least), ns.max(most))
    });
    // On one axis of time, sides that lie far apart would each be a spike.
    let is_apart = sampled
        .iter()
        .all(|(_, spread, _)| (spread.range[1] - spread.range[0]) * 4.0 < most - least);
    let x = if is_apart {
        Axis::log(RELATIVE, Unit::Ratio)
    } else {
        Axis::fitting("time per call", Unit::Nanoseconds, &ends)
    };
    let name = |(one, ..): &Sampled<'_>| subject.names[one.implementation].clone();
    let y = Axis::categories(
        "",
        if subject.names.len() > 1 {
            sampled.iter().map(name).collect()
        } else {
            vec![String::new()]
        },
    );
    let mut plot = Plot::new(
        PlotKind::RawDistribution,
        format!("Distribution{}", subject.at(sampled[0].0.scale)),
        x,
        y,
    );
    for ((_, spread, tone), row) in sampled.iter().zip(0..) {
        let (unit, row) = (if is_apart { spread.median() } else { 1.0 }, f64::from(row));
        let ([low, high], [q1, median, q3]) = (
            spread.range.map(|ns| ns / unit),
            spread.quartiles.map(|ns| ns / unit),
        );
        let width = (high - low) / spread.bins.len() as f64;
        let bin = |(at, count): (usize, &u32)| {
            Point::new(low + (at as f64 + 0.5) * width, row).value(f64::from(*count))
        };
        let [start, end] = [low, high].map(|x| Point::new(x, row).value(0.0));
        let outline = [start]
            .into_iter()
            .chain(spread.bins.iter().enumerate().map(bin))
            .chain([end]);
        let text = label::quantity(spread.median(), Unit::Nanoseconds, 3);
        plot.series
            .push(Series::new("", Mark::Ridge, *tone, outline.collect()));
        let middle = Point::new(median, row + 0.3)
            .range(Some((q1, q3)))
            .label(text);
        plot.series
            .push(Series::new("", Mark::Points, *tone, vec![middle]));
    }
    plot.caption =
        "How many batches took each time, with the median and quartiles. Far outliers are left out.".to_owned();
    plot
}

fn block_order(subject: &Subject<'_>, sampled: &[Sampled<'_>]) -> Plot {
    let (x, y) = (
        Axis::linear("batches, in the order measured", Unit::Number),
        Axis::log(RELATIVE, Unit::Ratio),
    );
    let mut plot = Plot::new(
        PlotKind::BlockOrder,
        format!("Drift{}", subject.at(sampled[0].0.scale)),
        x,
        y,
    );
    for (one, spread, tone) in sampled {
        let name = if sampled.len() > 1 {
            subject.names[one.implementation].as_str()
        } else {
            ""
        };
        let points = spread
            .trace
            .iter()
            .map(|(place, ns)| Point::new(*place, ns / spread.median()));
        plot.series
            .push(Series::new(name, Mark::Trace, *tone, points.collect()));
    }
    plot.threshold = Some(subject.threshold());
    plot.caption =
        "The median of each stretch of batches. Pairing cancels drift that moves all sides together.".to_owned();
    plot
}

fn outliers(subject: &Subject<'_>) -> Option<Plot> {
    let mut sampled = sampled(subject, &subject.timed);
    // With tight fences, even a batch that is off by too little to matter is an outlier.
    let matters = |spread: &Spread, ns: f64| {
        !(subject.threshold().0..=subject.threshold().1).contains(&(ns / spread.median()))
    };
    sampled.retain(|(_, spread, _)| spread.outliers.iter().any(|ns| matters(spread, *ns)));
    let all = Some(sampled.len()).filter(|all| *all > 0)?;
    let shown = weightiest(sampled, MAX_ROWS, &|(_, spread, _)| {
        spread.outlier_count as f64 / spread.count as f64
    });

    let y = Axis::categories(
        "",
        shown
            .iter()
            .map(|(one, ..)| subject.short_name(one))
            .collect(),
    );
    let mut plot = Plot::new(
        PlotKind::Outlier,
        "Outliers",
        Axis::log(RELATIVE, Unit::Ratio),
        y,
    );
    let (mut beyond, mut within) = (Vec::new(), Vec::new());
    for ((_, spread, _), row) in shown.iter().zip(0..) {
        let ([low, high], row) = (spread.fences.map(|ns| ns / spread.median()), f64::from(row));
        within.push(
            Point::new(1.0, row)
                .range(Some((low, high)))
                .label(format!("{} of {}", spread.outlier_count, spread.count)),
        );
        beyond.extend(
            spread
                .outliers
                .iter()
                .map(|ns| Point::new(ns / spread.median(), row)),
        );
    }
    plot.series = vec![
        Series::new("median and fences", Mark::Points, Tone::Level, within),
        Series::new("outlier", Mark::Points, Tone::Peer(1), beyond),
    ];
    plot.caption =
        "Batches outside the fences, at most twelve a row with the extremes among them. The record keeps all."
            .to_owned();
    note_omitted(
        &mut plot,
        shown.len(),
        all,
        "benchmarks: those with the most",
    );
    Some(plot)
}
