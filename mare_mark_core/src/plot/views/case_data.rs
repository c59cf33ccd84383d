//! Prepares what all plots of a case share: the benchmarks to plot, and their names and colours.

use super::selection::{note_omitted, top_scoring};
use crate::analysis::{Checked, Entry, MergedCase, NameIndex, Row, Spread, Time};
use crate::plot::ir::{Plot, Tone, Unit};

/// How many implementations can have a colour and a marker of their own.
const MAX_COLOURS: usize = 8;

/// A benchmark that has a time, and so can be plotted.
pub(super) struct TimedBenchmark<'c> {
    /// Its results in all runs.
    pub row: &'c Row<'c>,
    /// Its latest result.
    pub entry: &'c Entry<'c>,
    /// Its time, or its amount if the case has a unit of its own.
    pub time: Time,
    pub spread: Option<&'c Spread>,
    /// An index into [`CaseData::names`].
    pub implementation: usize,
    /// An index into [`CaseData::scales`].
    pub scale: usize,
}

/// The benchmarks of a case that may appear together in one plot. They are those that were measured
/// in the same environment, and with the same generator, as the latest run of the case.
pub(super) struct CaseData<'c> {
    pub case: &'c MergedCase<'c>,
    /// The benchmarks, scale by scale.
    pub benchmarks: Vec<TimedBenchmark<'c>>,
    /// The text of each scale that has a benchmark.
    pub scales: Vec<&'c str>,
    /// The name of each implementation, with a note if its results are not known to be right.
    pub names: Vec<String>,
    /// The implementations that get a colour. If there are too many for all to get one, these are
    /// the first and the fastest.
    pub coloured: Vec<usize>,
}

impl<'c> CaseData<'c> {
    pub fn new(case: &'c MergedCase<'c>, spreads: &'c [Vec<Spread>]) -> Self {
        let plan = &case.latest.plan;
        let mut names = Vec::new();
        let mut name_index = NameIndex::default();
        for implementation in &plan.implementations {
            name_index.set(&implementation.name, names.len());
            names.push(implementation.name.clone());
        }
        let (mut benchmarks, mut scales) = (Vec::new(), Vec::new());
        for row in &case.rows {
            let entry = &row.latest;
            let is_comparable = entry.source.run.is_compatible_with(case.source.run)
                && entry.case.plan.generator == plan.generator
                && entry.case.plan.unit == plan.unit;
            let time = entry.result.per_call().filter(|_| is_comparable);
            let implementation = name_index.get(&entry.result.implementation);
            let (Some(time), Some(implementation)) = (time, implementation) else {
                continue;
            };
            let scale = entry.result.scale.as_deref().unwrap_or_default();
            if scales.last() != Some(&scale) {
                scales.push(scale);
            }
            let spreads_of_run = spreads.get(entry.source.index);
            benchmarks.push(TimedBenchmark {
                row,
                entry,
                time,
                spread: spreads_of_run.and_then(|spreads| spreads.get(entry.position)),
                implementation,
                scale: scales.len() - 1,
            });
        }
        add_validation_notes(&mut names, &benchmarks);
        Self {
            case,
            coloured: choose_coloured(names.len(), &benchmarks),
            benchmarks,
            scales,
            names,
        }
    }

    /// Returns the unit of an axis that shows the benchmarks' figures.
    pub fn unit(&self) -> Unit {
        match self.case.latest.plan.unit {
            Some(_) => Unit::Number,
            None => Unit::Nanoseconds,
        }
    }

    /// Returns `text` with each `{}` replaced by the name of what the case measures: `time`, or its
    /// own unit.
    #[inline(never)]
    pub fn with_quantity(&self, text: &str) -> String {
        let unit = self.case.latest.plan.unit.as_deref();
        text.replace("{}", unit.unwrap_or("time"))
    }

    pub fn by_scale(&self) -> impl Iterator<Item = &[TimedBenchmark<'c>]> {
        split_by_scale(&self.benchmarks)
    }

    /// Returns the benchmarks that can be ranked, for each scale that has at least two of them.
    ///
    /// They are those from the latest run of that scale, which were measured side by side. An
    /// implementation that declares a different result is left out, and so is a time of zero.
    pub fn rankable_by_scale(&self) -> Vec<Vec<&TimedBenchmark<'c>>> {
        let mut scales = Vec::new();
        for at_scale in self.by_scale() {
            let ages = at_scale.iter().map(|benchmark| benchmark.entry.source.age);
            let latest_age = ages.min();
            let mut rankable = Vec::new();
            for benchmark in at_scale {
                if Some(benchmark.entry.source.age) == latest_age
                    && benchmark.entry.result.validation != Checked::ExpectedDifference
                    && benchmark.time.estimate > 0.0
                {
                    rankable.push(benchmark);
                }
            }
            if rankable.len() > 1 {
                scales.push(rankable);
            }
        }
        scales
    }

    pub fn has_several_implementations(&self) -> bool {
        self.names.len() > 1
    }

    /// Whether `benchmark` was measured in the latest run of the case.
    pub fn is_from_latest_run(&self, benchmark: &TimedBenchmark<'_>) -> bool {
        benchmark.entry.source.index == self.case.source.index
    }

    /// Returns the tone of an implementation, or `None` if it has no colour.
    pub fn tone(&self, implementation: usize) -> Option<Tone> {
        let position = self.coloured.iter().position(|&i| i == implementation)?;
        Some(Tone::Peer(position))
    }

    /// Returns only as much of a benchmark's name as tells it from the others of its case.
    #[inline(never)]
    pub fn short_name(&self, benchmark: &TimedBenchmark<'_>) -> String {
        let implementation = &benchmark.entry.result.implementation;
        match self.scales[benchmark.scale] {
            "" => implementation.clone(),
            scale if self.has_several_implementations() => format!("{implementation} / {scale}"),
            scale => scale.to_owned(),
        }
    }

    /// Returns `text` followed by " at SCALE", or `text` alone if the case has no scales.
    #[inline(never)]
    pub fn at_scale(&self, text: &str, scale: usize) -> String {
        match self.scales[scale] {
            "" => text.to_owned(),
            scale => format!("{text} at {scale}"),
        }
    }

    /// Returns the two ratios between which a difference does not matter.
    pub fn threshold(&self) -> (f64, f64) {
        let ratio = 1.0 + self.case.latest.threshold_pct / 100.0;
        (ratio.recip(), ratio)
    }

    /// Says in the caption that the plot leaves out the implementations without a colour, if any.
    pub fn note_uncoloured(&self, plot: &mut Plot) {
        let what = "implementations: the first and the fastest";
        note_omitted(plot, self.coloured.len(), self.names.len(), what);
    }
}

fn split_by_scale<'a, 'c>(
    benchmarks: &'a [TimedBenchmark<'c>],
) -> impl Iterator<Item = &'a [TimedBenchmark<'c>]> {
    benchmarks.chunk_by(|a, b| a.scale == b.scale)
}

/// Appends " (differs)" or " (unchecked)" to the name of each implementation that is so at any
/// scale. The only implementation of a case is not marked as unchecked.
fn add_validation_notes(names: &mut [String], benchmarks: &[TimedBenchmark<'_>]) {
    let mut notes = vec![""; names.len()];
    for benchmark in benchmarks {
        let note = &mut notes[benchmark.implementation];
        match benchmark.entry.result.validation {
            Checked::ExpectedDifference => *note = " (differs)",
            Checked::Unchecked if note.is_empty() && names.len() > 1 => *note = " (unchecked)",
            _ => {}
        }
    }
    for (name, note) in names.iter_mut().zip(notes) {
        name.push_str(note);
    }
}

/// Chooses which of `count` implementations get a colour: the first one, and those that come
/// closest to the fastest at any scale.
fn choose_coloured(count: usize, benchmarks: &[TimedBenchmark<'_>]) -> Vec<usize> {
    // The score of an implementation is minus its smallest ratio to the fastest.
    let mut scores = vec![f64::NEG_INFINITY; count];
    for at_scale in split_by_scale(benchmarks) {
        let mut fastest_ns = f64::INFINITY;
        for benchmark in at_scale {
            fastest_ns = fastest_ns.min(benchmark.time.estimate);
        }
        for benchmark in at_scale {
            let ratio = (benchmark.time.estimate / fastest_ns).max(1.0);
            let score = &mut scores[benchmark.implementation];
            *score = score.max(-ratio);
        }
    }
    if let Some(first) = scores.first_mut() {
        *first = f64::INFINITY;
    }
    top_scoring(&scores, MAX_COLOURS)
}
