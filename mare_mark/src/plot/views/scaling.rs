//! Time against scale: curves where the scales are numbers, and bars where they are words or there is only one.

use super::{MAX_ROWS, Subject, Timed, note_omitted};
use crate::model::CompactSort;
use crate::plot::{Axis, Mark, Plot, PlotKind, Point, Series, Spacing, Unit, label};

const TIME: &str = "time per call";
/// Past this many scales, round numbers make better ticks than the scales themselves.
const MAX_TICKS: usize = 8;

pub(super) fn plot(subject: &Subject<'_>) -> Option<Plot> {
    let shown: Vec<&Timed<'_>> = subject
        .timed
        .iter()
        .filter(|one| subject.tone(one.implementation).is_some())
        .collect();
    if shown.len() < 2 {
        return None;
    }
    let number = |text: &&str| text.parse::<f64>().ok().filter(|value| value.is_finite());
    let mut plot = match subject
        .scales
        .iter()
        .map(number)
        .collect::<Option<Vec<f64>>>()
    {
        Some(scales) if scales.len() > 1 => curves(subject, &shown, &scales),
        _ => bars(subject, &shown),
    };
    subject.note_peers(&mut plot);
    if shown
        .iter()
        .any(|one| one.entry.source.index != subject.case.source.index)
    {
        plot.caption +=
            " Some points come from an earlier run, and were not measured beside the others.";
    }
    Some(plot)
}

fn times(shown: &[&Timed<'_>]) -> Vec<f64> {
    shown.iter().map(|one| one.time.estimate).collect()
}

/// A series for each implementation that has a point.
fn series(
    subject: &Subject<'_>,
    shown: &[&Timed<'_>],
    mark: Mark,
    point: &dyn Fn(usize, &Timed<'_>) -> Point,
) -> Vec<Series> {
    let of = |&implementation: &usize| {
        let own = shown
            .iter()
            .enumerate()
            .filter(|(_, one)| one.implementation == implementation);
        let points: Vec<Point> = own
            .map(|(at, one)| point(at, one).range(one.time.low.zip(one.time.high)))
            .collect();
        let name = if subject.names.len() > 1 {
            subject.names[implementation].as_str()
        } else {
            ""
        };
        Some(Series::new(
            name,
            mark,
            subject.tone(implementation)?,
            points,
        ))
        .filter(|series| !series.points.is_empty())
    };
    subject.peers.iter().filter_map(of).collect()
}

fn curves(subject: &Subject<'_>, shown: &[&Timed<'_>], scales: &[f64]) -> Plot {
    let mut x = Axis::fitting("scale", Unit::Number, scales);
    if scales.len() <= MAX_TICKS {
        x.ticks = scales
            .iter()
            .zip(&subject.scales)
            .map(|(value, text)| (*value, (*text).to_owned()))
            .collect();
    }
    let mut plot = Plot::new(
        PlotKind::Scaling,
        "Time by scale",
        x,
        Axis::fitting(TIME, Unit::Nanoseconds, &times(shown)),
    );
    plot.series = series(subject, shown, Mark::Line, &|_, one| {
        Point::new(scales[one.scale], one.time.estimate)
    });
    plot.series
        .iter_mut()
        .for_each(|series| series.points.compact_sort_by(|a, b| a.x.total_cmp(&b.x)));
    plot.caption = "Lower is faster. A band is the range of a time within its run.".to_owned();
    plot.caption += match (&plot.x.spacing, &plot.y.spacing) {
        (Spacing::Log, Spacing::Log) => " Both axes are logarithmic.",
        (Spacing::Log, _) => " The scale axis is logarithmic.",
        (_, Spacing::Log) => " The time axis is logarithmic.",
        _ => "",
    };
    plot
}

fn bars(subject: &Subject<'_>, all: &[&Timed<'_>]) -> Plot {
    let shown = &all[..all.len().min(MAX_ROWS)];
    let (times, is_single) = (times(shown), subject.scales.len() == 1);
    let name = |one: &&Timed<'_>| {
        if is_single {
            subject.names[one.implementation].clone()
        } else {
            subject.short_name(one)
        }
    };
    let title = if is_single {
        format!("Time{}", subject.at(0))
    } else {
        "Time by scale".to_owned()
    };
    let y = Axis::categories("", shown.iter().map(name).collect());
    let mut plot = Plot::new(
        PlotKind::Scaling,
        title,
        Axis::linear(TIME, Unit::Nanoseconds),
        y,
    );
    plot.series = series(subject, shown, Mark::Bars, &|at, _| {
        Point::new(times[at], at as f64).label(label::quantity(times[at], Unit::Nanoseconds, 3))
    });
    if is_single {
        plot.series
            .iter_mut()
            .for_each(|series| series.name.clear());
    }
    plot.caption = "Shorter is faster. A whisker is the range of a time within its run.".to_owned();
    note_omitted(&mut plot, shown.len(), all.len(), "benchmarks");
    plot
}
