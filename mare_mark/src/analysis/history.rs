//! One benchmark's time across runs.
//!
//! Times from different runs carry the machine's drift, so a step between builds is taken from their paired
//! comparison wherever there was one.

use super::{Basis, Entry, Row};
use crate::model::Decision;
use std::collections::HashMap;

/// How many runs on each side it takes to call a shift in times that were not paired.
const SHIFT_RUNS: usize = 3;
/// The least such shift, as a ratio. Drift alone moves times by several percent.
const MIN_SHIFT: f64 = 1.10;

/// A place where the time changed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Change {
    /// A paired comparison found this build faster or slower, by this ratio.
    Decided(f64),
    /// The runs from here on differ from those before by this ratio, with no overlap, but were not paired.
    Shifted(f64),
}

/// One run in a history.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Step<'r> {
    pub entry: Entry<'r>,
    /// Nanoseconds per call, on the footing of the first run.
    pub level: f64,
    /// Whether the level follows from an earlier one by a paired ratio, or by being the same build.
    pub is_chained: bool,
    pub change: Option<Change>,
}

/// The runs that measured the same input in the same environment as the latest, oldest first.
pub(crate) fn history<'r>(row: &Row<'r>) -> Vec<Step<'r>> {
    let latest = row.latest;
    let is_alike = |entry: &&Entry<'r>| {
        entry.result.fingerprint == latest.result.fingerprint
            && entry.case.plan.generator == latest.case.plan.generator
            && entry.source.run.is_compatible_with(latest.source.run)
    };
    let mut steps: Vec<Step<'r>> = Vec::new();
    let mut levels: HashMap<&str, f64> = HashMap::new();
    for &entry in row.earlier.iter().rev().chain([&latest]).filter(is_alike) {
        let Some(ns) = entry
            .result
            .time_ns
            .map(|time| time.estimate)
            .filter(|ns| *ns > 0.0)
        else {
            continue;
        };
        let build = entry
            .source
            .run
            .build(0)
            .map(|build| build.id.as_str())
            .filter(|id| !id.is_empty());
        let paired = entry
            .result
            .vs_build
            .as_ref()
            .filter(|vs| vs.basis.is_some_and(|basis| basis != Basis::Unpaired));
        let link = paired.and_then(|vs| {
            let ratio = Some(1.0 + vs.delta_pct? / 100.0).filter(|ratio| *ratio > 0.0)?;
            Some((
                *levels.get(entry.baseline()?.id.as_str())?,
                ratio,
                vs.decision,
            ))
        });
        let (level, change) = match (build.and_then(|id| levels.get(id)), link) {
            (Some(&level), _) => (Some(level), None),
            (None, Some((base, ratio, decision))) => {
                // Against a fixed baseline, every build after a regression is slower; only the first is a change.
                let step = base * ratio / steps.last().map_or(base, |last| last.level);
                let is_new = step.max(step.recip()) > 1.0 + entry.case.threshold_pct / 100.0;
                let is_decided = matches!(decision, Decision::Faster | Decision::Slower);
                let from_last = steps.last().is_some_and(|last| last.level == base);
                let change = match (from_last, is_decided) {
                    (true, true) => Some(Change::Decided(ratio)),
                    (false, _) if is_new && is_clear(&entry, steps.last()) => {
                        Some(Change::Decided(step))
                    }
                    _ => None,
                };
                (Some(base * ratio), change)
            }
            (None, None) => (None, None),
        };
        // An unpaired step keeps the footing: it moves the level as the measured time moved.
        let unpaired = || {
            steps
                .last()
                .and_then(|last| Some(last.level * ns / last.entry.result.time_ns?.estimate))
        };
        let step = Step {
            entry,
            level: level.or_else(unpaired).unwrap_or(ns),
            is_chained: level.is_some(),
            change,
        };
        levels.extend(build.map(|id| (id, step.level)));
        steps.push(step);
    }
    mark_shifts(&mut steps);
    steps
}

/// Whether `entry` and the run before it were paired with one baseline, and their intervals do not meet.
fn is_clear(entry: &Entry<'_>, before: Option<&Step<'_>>) -> bool {
    let bounds = |entry: &Entry<'_>| {
        entry
            .result
            .vs_build
            .as_ref()
            .and_then(|vs| vs.low_pct.zip(vs.high_pct))
    };
    let before = before
        .map(|step| step.entry)
        .filter(|other| other.baseline().map(|b| &b.id) == entry.baseline().map(|b| &b.id));
    bounds(entry)
        .zip(before.as_ref().and_then(bounds))
        .is_some_and(|(ours, theirs)| ours.0 > theirs.1 || ours.1 < theirs.0)
}

fn mark_shifts(steps: &mut [Step<'_>]) {
    for at in SHIFT_RUNS..(steps.len() + 1).saturating_sub(SHIFT_RUNS) {
        let extent = |steps: &[Step<'_>]| {
            steps
                .iter()
                .fold((f64::INFINITY, 0.0f64), |(low, high), step| {
                    (low.min(step.level), high.max(step.level))
                })
        };
        let (before, after) = (
            extent(&steps[at - SHIFT_RUNS..at]),
            extent(&steps[at..at + SHIFT_RUNS]),
        );
        let least = MIN_SHIFT.max(1.0 + steps[at].entry.case.threshold_pct / 100.0);
        if !steps[at].is_chained && (after.0 > before.1 * least || after.1 * least < before.0) {
            steps[at].change = Some(Change::Shifted(steps[at].level / steps[at - 1].level));
        }
    }
}
