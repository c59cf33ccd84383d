//! A search's landscape: a heatmap of the candidates over the scales, and the front of time and the secondary metric.

use super::{MAX_ROWS, evenly, note_omitted};
use crate::analysis::{CaseResults, Standings};
use crate::plot::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit, label};
use crate::policy::{Standing, Tuning, pareto_front};
use std::collections::{HashMap, HashSet};

const MAX_COLUMNS: usize = 8;
const MAX_FRONTS: usize = 3;
/// How many candidates off the front are drawn.
const MAX_DOTS: usize = 300;
const EXPLORATORY: &str =
    "The search selected on these times, so only the holdout's verdict is a claim.";

pub(super) fn plots(case: &CaseResults) -> Vec<Plot> {
    let Some(tuning) = &case.tuning else {
        return Vec::new();
    };
    let is_ranked = |row: &&Standings| {
        row.candidates
            .first()
            .is_some_and(|best| best.time_ns > 0.0)
    };
    let rows: Vec<&Standings> = case.standings.iter().filter(is_ranked).collect();
    let fronts = evenly(rows.clone(), MAX_FRONTS)
        .into_iter()
        .filter_map(|row| front(tuning, row));
    heatmap(tuning, &rows).into_iter().chain(fronts).collect()
}

fn heatmap(tuning: &Tuning, all: &[&Standings]) -> Option<Plot> {
    let columns = Some(evenly(all.to_vec(), MAX_COLUMNS)).filter(|columns| !columns.is_empty())?;
    // The choices and their baselines, then each scale's best, second best and so on.
    let baselines = tuning
        .evidence
        .confirmations
        .iter()
        .map(|found| found.against.as_str());
    let ranked = (0..MAX_ROWS).flat_map(|place| {
        columns
            .iter()
            .filter_map(move |it| it.candidates.get(place))
    });
    let timed: HashSet<&str> = columns
        .iter()
        .flat_map(|it| &it.candidates)
        .map(|it| it.candidate.as_str())
        .collect();
    let mut seen = HashSet::new();
    let names: Vec<&str> = (columns
        .iter()
        .filter_map(|column| tuning.choice(&column.scale)))
    .chain(baselines)
    .chain(ranked.map(|standing| standing.candidate.as_str()))
    .filter(|name| timed.contains(name) && seen.insert(*name))
    .take(MAX_ROWS)
    .collect();
    let places: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();

    let mut cells = Vec::new();
    for (x, column) in columns.iter().enumerate() {
        for standing in &column.candidates {
            let Some(&y) = places.get(standing.candidate.as_str()) else {
                continue;
            };
            let ratio = standing.time_ns / column.candidates[0].time_ns;
            let mut text = if ratio == 1.0 {
                "best".to_owned()
            } else {
                label::quantity(ratio, Unit::Ratio, 3)
            };
            if tuning.choice(&column.scale) == Some(&standing.candidate) {
                text += " ✓";
            }
            cells.push(Point::new(x as f64, y as f64).value(ratio).label(text));
        }
    }
    let x = Axis::categories(
        "scale",
        columns.iter().map(|column| column.scale.clone()).collect(),
    );
    let y = Axis::categories("", names.iter().map(|&name| name.to_owned()).collect());
    let mut plot = Plot::new(PlotKind::Heatmap, "Candidates by scale", x, y);
    plot.series
        .push(Series::new("", Mark::Cells, Tone::Better, cells));
    let tie = 1.0 + tuning.evidence.threshold_pct / 100.0;
    plot.threshold = Some((tie.recip(), tie));
    plot.caption = format!(
        "Each time as a multiple of the least at its scale; ✓ is the choice. {EXPLORATORY}"
    );
    note_omitted(&mut plot, columns.len(), all.len(), "scales");
    note_omitted(
        &mut plot,
        names.len(),
        timed.len(),
        "timed candidates: the choices, the baseline and the fastest",
    );
    Some(plot)
}

fn front(tuning: &Tuning, row: &Standings) -> Option<Plot> {
    let name = tuning.evidence.secondary.as_ref()?;
    let point = |standing: &Standing| Some(Point::new(standing.time_ns, standing.secondary?));
    let (front, chosen) = (pareto_front(&row.candidates), tuning.choice(&row.scale));
    let is_chosen = |standing: &&Standing| Some(standing.candidate.as_str()) == chosen;
    let all: Vec<Point> = row.candidates.iter().filter_map(point).collect();
    let (times, costs): (Vec<f64>, Vec<f64>) = all.iter().map(|point| (point.x, point.y)).unzip();
    let unit = if name.ends_with("bytes") {
        Unit::Bytes
    } else {
        Unit::Number
    };
    let title = if row.scale.is_empty() {
        "Trade-offs".to_owned()
    } else {
        format!("Trade-offs at {}", row.scale)
    };
    let x = Axis::fitting("time per call", Unit::Nanoseconds, &times);
    let mut plot = Plot::new(
        PlotKind::Pareto,
        title,
        x,
        Axis::fitting(name, unit, &costs),
    );

    let steps = evenly(
        front
            .iter()
            .filter_map(|standing| point(standing))
            .collect(),
        MAX_DOTS,
    );
    let picked = row
        .candidates
        .iter()
        .filter(is_chosen)
        .filter_map(|it| Some(point(it)?.label(&it.candidate)));
    let (count, dots) = (all.len(), evenly(all, MAX_DOTS));
    plot.caption = format!(
        "Down and to the left is better. Nothing beats a candidate on the line in both. {EXPLORATORY}"
    );
    note_omitted(
        &mut plot,
        dots.len(),
        count,
        "timed candidates, and the front",
    );
    plot.series = vec![
        Series::new("", Mark::Points, Tone::Muted, dots),
        Series::new("", Mark::Steps, Tone::Peer(0), steps.clone()),
        Series::new("Pareto front", Mark::Points, Tone::Peer(0), steps),
        Series::new("choice", Mark::Points, Tone::Peer(1), picked.collect()),
    ];
    plot.series.retain(|series| !series.points.is_empty());
    (count > 0).then_some(plot)
}
