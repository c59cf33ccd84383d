//! Which plots a case gets. Each is made only where it has something to say, and only from benchmarks that have a
//! time, so no failed, invalid or discarded batch reaches one.

mod history;
mod intervals;
mod ranking;
mod samples;
mod scaling;
mod tuning;

use super::{Plot, Tone};
use crate::analysis::{Checked, Entry, MergedCase, Row, Spread, Time};
use crate::model::CompactSort;
use std::collections::HashMap;

/// How many implementations one plot can tell apart.
const MAX_PEERS: usize = 8;
/// How many rows one plot lists.
const MAX_ROWS: usize = 24;

/// A case's plots.
pub(crate) struct CasePlots {
    /// What was found.
    pub results: Vec<Plot>,
    /// How far the measurements can be trusted.
    pub diagnostics: Vec<Plot>,
}

impl CasePlots {
    /// `spreads` are indexed as the runs that were merged, then as each one's benchmarks.
    pub fn new(case: &MergedCase<'_>, spreads: &[Vec<Spread>]) -> Self {
        let subject = Subject::new(case, spreads);
        let results = [
            scaling::plot(&subject),
            ranking::heatmap(&subject),
            intervals::against_first(&subject),
            intervals::against_build(&subject),
            ranking::pareto(&subject),
        ];
        let results = if case.latest.plan.tuned {
            tuning::plots(case.latest)
        } else {
            results.into_iter().flatten().collect()
        };
        let mut plots = Self {
            results,
            diagnostics: samples::plots(&subject),
        };
        match history::plot(&subject) {
            Some((plot, true)) => plots.results.push(plot),
            Some((plot, false)) => plots
                .diagnostics
                .insert(plots.diagnostics.len().min(1), plot),
            None => {}
        }
        // The page has two columns to fill.
        let promoted = 2usize
            .saturating_sub(plots.results.len())
            .min(plots.diagnostics.len());
        plots.results.extend(plots.diagnostics.drain(..promoted));
        for plot in plots.results.iter_mut().chain(&mut plots.diagnostics) {
            plot.suite = case.source.run.suite().to_string();
            plot.case = case.latest.plan.id.clone();
        }
        plots
    }
}

/// A benchmark that may be plotted.
struct Timed<'c> {
    row: &'c Row<'c>,
    entry: &'c Entry<'c>,
    time: Time,
    spread: Option<&'c Spread>,
    /// Indices into the subject's lists.
    implementation: usize,
    scale: usize,
}

/// The benchmarks of a case that may stand in one plot: those measured in the environment, and on the generator, of
/// its latest run.
struct Subject<'c> {
    case: &'c MergedCase<'c>,
    /// Scale by scale.
    timed: Vec<Timed<'c>>,
    scales: Vec<&'c str>,
    /// Each implementation's name, with a word where its results are not known to be right.
    names: Vec<String>,
    /// The implementations that get a colour: all, or the first and the fastest.
    peers: Vec<usize>,
}

impl<'c> Subject<'c> {
    fn new(case: &'c MergedCase<'c>, spreads: &'c [Vec<Spread>]) -> Self {
        let plan = &case.latest.plan;
        let mut names: Vec<String> = plan
            .implementations
            .iter()
            .map(|known| known.name.clone())
            .collect();
        let places: HashMap<&str, usize> = plan
            .implementations
            .iter()
            .map(|i| i.name.as_str())
            .zip(0..)
            .collect();
        let (mut timed, mut scales) = (Vec::new(), Vec::new());
        for row in &case.rows {
            let entry = &row.latest;
            let is_alike = entry.source.run.is_compatible_with(case.source.run)
                && entry.case.plan.generator == plan.generator;
            let place = places
                .get(entry.result.implementation.as_str())
                .filter(|_| is_alike);
            let Some((time, &implementation)) = entry.result.time_ns.zip(place) else {
                continue;
            };
            let scale = entry.result.scale.as_deref().unwrap_or_default();
            if scales.last() != Some(&scale) {
                scales.push(scale);
            }
            let spread = spreads
                .get(entry.source.index)
                .and_then(|run| run.get(entry.position));
            timed.push(Timed {
                row,
                entry,
                time,
                spread,
                implementation,
                scale: scales.len() - 1,
            });
        }

        let mut doubts = vec![""; names.len()];
        let mut slowness = vec![f64::INFINITY; names.len()];
        for at_scale in timed.chunk_by(|a, b| a.scale == b.scale) {
            let best = at_scale
                .iter()
                .map(|one| one.time.estimate)
                .fold(f64::INFINITY, f64::min);
            for one in at_scale {
                slowness[one.implementation] =
                    slowness[one.implementation].min((one.time.estimate / best).max(1.0));
                match (one.entry.result.validation, &mut doubts[one.implementation]) {
                    (Checked::ExpectedDifference, doubt) => *doubt = " (differs)",
                    (Checked::Unchecked, doubt @ &mut "") if names.len() > 1 => {
                        *doubt = " (unchecked)"
                    }
                    _ => {}
                }
            }
        }
        names
            .iter_mut()
            .zip(doubts)
            .for_each(|(name, doubt)| *name += doubt);
        let mut peers: Vec<usize> = (0..names.len()).collect();
        if peers.len() > MAX_PEERS {
            peers[1..].compact_sort_by(|a, b| slowness[*a].total_cmp(&slowness[*b]));
            peers.truncate(MAX_PEERS);
            peers.compact_sort_by(Ord::cmp);
        }
        Self {
            case,
            timed,
            scales,
            names,
            peers,
        }
    }

    fn by_scale(&self) -> impl DoubleEndedIterator<Item = &[Timed<'c>]> {
        self.timed.chunk_by(|a, b| a.scale == b.scale)
    }

    fn tone(&self, implementation: usize) -> Option<Tone> {
        self.peers
            .iter()
            .position(|peer| *peer == implementation)
            .map(Tone::Peer)
    }

    /// As much of a benchmark's name as tells it from the others of its case.
    fn short_name(&self, one: &Timed<'_>) -> String {
        let (implementation, scale) = (&one.entry.result.implementation, self.scales[one.scale]);
        match (self.names.len() > 1, scale.is_empty()) {
            (true, false) => format!("{implementation} / {scale}"),
            (false, false) => scale.to_owned(),
            (_, true) => implementation.clone(),
        }
    }

    /// ` at SCALE`, for a title.
    fn at(&self, scale: usize) -> String {
        Some(self.scales[scale])
            .filter(|text| !text.is_empty())
            .map(|text| format!(" at {text}"))
            .unwrap_or_default()
    }

    /// The band of ratios that do not matter.
    fn threshold(&self) -> (f64, f64) {
        let ratio = 1.0 + self.case.latest.threshold_pct / 100.0;
        (ratio.recip(), ratio)
    }

    /// For a plot that has a colour for each implementation.
    fn note_peers(&self, plot: &mut Plot) {
        note_omitted(
            plot,
            self.peers.len(),
            self.names.len(),
            "implementations: the first and the fastest",
        );
    }
}

/// Says in the caption that a plot shows only some of `what`.
fn note_omitted(plot: &mut Plot, shown: usize, all: usize, what: &str) {
    if shown < all {
        plot.caption += &format!(" Shows {shown} of {all} {what}.");
    }
}

/// At most `most` of `items` at even steps, the last among them.
fn evenly<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let last = items.len().saturating_sub(1);
    let is_chosen = |at: usize| {
        last < most || (0..most).any(|step| last - step * last / (most - 1).max(1) == at)
    };
    items
        .into_iter()
        .enumerate()
        .filter(|(at, _)| is_chosen(*at))
        .map(|(_, item)| item)
        .collect()
}

/// The `most` of `items` that have the greatest `weight`, in their order.
fn weightiest<T>(items: Vec<T>, most: usize, weight: &dyn Fn(&T) -> f64) -> Vec<T> {
    let weights: Vec<f64> = items.iter().map(weight).collect();
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.compact_sort_by(|a, b| weights[*b].total_cmp(&weights[*a]));
    order.truncate(most);
    items
        .into_iter()
        .enumerate()
        .filter(|(at, _)| order.contains(at))
        .map(|(_, item)| item)
        .collect()
}
