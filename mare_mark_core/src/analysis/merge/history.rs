//! Follows the time of one benchmark across runs, and finds where it changed.
//!
//! Times from different runs include the drift of the machine. So wherever two builds were measured
//! side by side, the step between them is taken from that paired comparison, not from their times.

use super::entry::{Entry, Row};
use crate::analysis::name_index::NameIndex;
use crate::model::Decision;

/// How many runs before and after a point it takes to report a shift in unpaired times.
const SHIFT_RUNS: usize = 3;
/// The smallest shift that is reported, as a ratio. Drift alone moves times by several percent.
const MIN_SHIFT: f64 = 1.10;

/// A change of the time at one run. Each variant holds the ratio of the new time to the old.
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) enum Change {
    /// Paired comparisons found this build faster or slower.
    Decided(f64),
    /// The times from this run on differ from the earlier times, with no overlap, but they were not
    /// measured side by side.
    Shifted(f64),
}

/// One run in the history of a benchmark.
pub(crate) struct HistoryPoint<'r> {
    pub entry: Entry<'r>,
    /// The nanoseconds per call, corrected for drift as far as possible, so that it can be compared
    /// with the first run.
    pub level: f64,
    /// Whether `level` is free of drift. It then follows from an earlier level, either by a paired
    /// ratio or because the build is the same.
    pub is_chained: bool,
    pub change: Option<Change>,
}

/// Returns a point for each run that measured the same input in the same environment as the latest
/// run. The oldest is first.
pub(crate) fn history<'r>(row: &Row<'r>) -> Vec<HistoryPoint<'r>> {
    let latest = &row.latest;
    let mut points: Vec<HistoryPoint<'r>> = Vec::new();
    // The latest point of each build, by the build's id.
    let mut builds = NameIndex::default();
    for entry in row.earlier.iter().rev().chain([latest]) {
        let is_comparable = entry.result.fingerprint == latest.result.fingerprint
            && entry.case.plan.generator == latest.case.plan.generator
            && entry.result.unit() == latest.result.unit()
            && entry.source.run.is_compatible_with(latest.source.run);
        let time = entry.result.per_call();
        let Some(time) = time.filter(|time| is_comparable && time.estimate > 0.0) else {
            continue;
        };
        let level_of = |id: &str| Some(points[builds.get(id)?].level);
        let build_id = entry.source.run.build(0).map_or("", |build| &build.id);
        let baseline_level = entry.baseline().and_then(|build| level_of(&build.id));
        let previous = points.last();
        let (chained_level, change) = if let Some(level) = level_of(build_id) {
            (Some(level), None)
        } else if let (Some(base), Some(ratio)) = (baseline_level, paired_ratio(entry)) {
            let change = paired_change(entry, base, ratio, previous);
            (Some(base * ratio), change)
        } else {
            (None, None)
        };
        let point = HistoryPoint {
            entry: *entry,
            level: chained_level.unwrap_or_else(|| unpaired_level(time.estimate, previous)),
            is_chained: chained_level.is_some(),
            change,
        };
        if !build_id.is_empty() {
            builds.set(build_id, points.len());
        }
        points.push(point);
    }
    mark_shifts(&mut points);
    points
}

/// Returns the time of `entry` over that of its baseline, if the two were measured side by side.
fn paired_ratio(entry: &Entry<'_>) -> Option<f64> {
    entry.result.vs_build.as_ref()?.plotted_ratio()
}

/// Returns the level of a run that took `ns` and was not paired with an earlier one. The level
/// moves from the previous level by the same ratio as the measured time did.
fn unpaired_level(ns: f64, previous: Option<&HistoryPoint<'_>>) -> f64 {
    previous
        .and_then(|previous| Some(previous.level * ns / previous.entry.result.per_call()?.estimate))
        .unwrap_or(ns)
}

/// Returns the change from the `previous` run to `entry`, if there is one. `entry` took `ratio`
/// times as long as its baseline, whose level is `base`.
fn paired_change(
    entry: &Entry<'_>,
    base: f64,
    ratio: f64,
    previous: Option<&HistoryPoint<'_>>,
) -> Option<Change> {
    let previous = previous?;
    if previous.level == base {
        let decision = entry.result.vs_build.as_ref()?.decision;
        let is_decided = matches!(decision, Decision::Faster | Decision::Slower);
        return is_decided.then_some(Change::Decided(ratio));
    }
    // Against a fixed baseline, every build after a regression is slower, but only the first of
    // them is a change. So this build is compared with the previous one instead.
    let step = base * ratio / previous.level;
    let exceeds_threshold = step.max(step.recip()) > 1.0 + entry.case.threshold_pct / 100.0;
    let is_change = exceeds_threshold && have_disjoint_intervals(entry, &previous.entry);
    is_change.then_some(Change::Decided(step))
}

/// Whether two runs were paired with the same baseline, and their intervals do not overlap.
fn have_disjoint_intervals(a: &Entry<'_>, b: &Entry<'_>) -> bool {
    let interval = |entry: &Entry<'_>| {
        let comparison = entry.result.vs_build.as_ref()?;
        if comparison.rests_on_code() {
            return Some((0.0, 0.0));
        }
        comparison.low_pct.zip(comparison.high_pct)
    };
    let (Some((a_low, a_high)), Some((b_low, b_high))) = (interval(a), interval(b)) else {
        return false;
    };
    a.baseline().map(|build| &build.id) == b.baseline().map(|build| &build.id)
        && (a_low > b_high || a_high < b_low)
}

/// Marks each unpaired point at which the level moves, and then stays apart from the earlier runs.
fn mark_shifts(points: &mut [HistoryPoint<'_>]) {
    for index in SHIFT_RUNS..(points.len() + 1).saturating_sub(SHIFT_RUNS) {
        let (min_before, max_before) = level_range(&points[index - SHIFT_RUNS..index]);
        let (min_after, max_after) = level_range(&points[index..index + SHIFT_RUNS]);
        let previous_level = points[index - 1].level;
        let point = &mut points[index];
        let min_shift = MIN_SHIFT.max(1.0 + point.entry.case.threshold_pct / 100.0);
        let is_apart = min_after > max_before * min_shift || max_after * min_shift < min_before;
        if is_apart && !point.is_chained {
            point.change = Some(Change::Shifted(point.level / previous_level));
        }
    }
}

/// Returns the lowest and the highest level of `points`.
fn level_range(points: &[HistoryPoint<'_>]) -> (f64, f64) {
    let (mut min, mut max) = (f64::INFINITY, 0.0f64);
    for point in points {
        (min, max) = (min.min(point.level), max.max(point.level));
    }
    (min, max)
}
