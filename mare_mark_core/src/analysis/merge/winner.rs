//! Finds the fastest implementation at each scale of a case, and whether it is clearly the fastest.

use super::case::MergedCase;
use super::entry::{Entry, Row};
use crate::analysis::results::Checked;
use crate::model::{CompactSort, Decision};

/// The outcome of comparing the implementations at one scale.
#[derive(Clone, Copy)]
pub(crate) struct ScaleWinner<'r> {
    pub scale: Option<&'r str>,
    /// The fastest implementation, or `None` if it is not clearly faster than all the others.
    pub winner: Option<&'r str>,
    /// The time of the second fastest implementation over that of the fastest.
    pub margin: f64,
    /// Whether the results of the fastest implementation are known to be right.
    pub is_verified: bool,
}

/// Returns the outcome at each scale whose latest run compared several implementations.
pub(crate) fn winners_by_scale<'r>(case: &MergedCase<'r>) -> Vec<ScaleWinner<'r>> {
    let threshold = 1.0 + case.latest.threshold_pct / 100.0;
    let same_scale = |a: &Row<'r>, b: &Row<'r>| a.latest.result.scale == b.latest.result.scale;
    let mut winners = Vec::new();
    for rows in case.rows.chunk_by(same_scale) {
        if let Some(winner) = winner_among(rows, threshold) {
            winners.push(winner);
        }
    }
    winners
}

/// Returns the outcome among `rows`, which are all at one scale. Only those from the latest run
/// take part, since the others were not measured beside them.
fn winner_among<'r>(rows: &[Row<'r>], threshold: f64) -> Option<ScaleWinner<'r>> {
    let latest_age = rows.iter().map(|row| row.latest.source.age).min()?;
    let mut ranked = Vec::new();
    for row in rows {
        match RelativeTime::new(&row.latest) {
            Some(time) if row.latest.source.age == latest_age => ranked.push((row, time)),
            _ => {}
        }
    }
    ranked.compact_sort_by(|(_, a), (_, b)| a.estimate.total_cmp(&b.estimate));
    let ((row, fastest), others) = ranked.split_first()?;
    let (_, second) = others.first()?;
    let result = row.latest.result;
    let is_clear = others
        .iter()
        .all(|(_, other)| fastest.is_clearly_below(other, threshold));
    Some(ScaleWinner {
        scale: result.scale.as_deref(),
        winner: is_clear.then_some(&result.implementation),
        margin: second.estimate / fastest.estimate,
        is_verified: result.validation == Checked::Passed,
    })
}

/// The time of an implementation as a multiple of the first implementation's, with its interval.
struct RelativeTime {
    low: f64,
    estimate: f64,
    high: f64,
    /// The verdict against the first implementation. That one itself has none.
    decision: Option<Decision>,
}

impl RelativeTime {
    /// Returns `None` if the implementation has no time, or cannot be compared with the first.
    fn new(entry: &Entry<'_>) -> Option<Self> {
        let comparison = entry.result.vs_implementation.as_ref();
        let decision = comparison.map(|comparison| comparison.decision);
        if entry.case.plan.implementations.first()?.name == entry.result.implementation {
            return entry.result.time_ns.map(|_| Self {
                low: 1.0,
                estimate: 1.0,
                high: 1.0,
                decision,
            });
        }
        let comparison = comparison.filter(|_| decision != Some(Decision::Incomparable))?;
        let ratio = |pct: f64| 1.0 + pct / 100.0;
        Some(Self {
            low: ratio(comparison.low_pct.unwrap_or(-100.0)),
            estimate: ratio(comparison.delta_pct?),
            high: ratio(comparison.high_pct.unwrap_or(f64::MAX)),
            decision,
        })
    }

    /// Whether this time is clearly less than `other`.
    ///
    /// If either is the first implementation, their verdict says so. Two other implementations were
    /// not compared directly, so their intervals must not overlap, and their estimates must differ
    /// by more than the ratio `threshold`.
    fn is_clearly_below(&self, other: &Self, threshold: f64) -> bool {
        match (self.decision, other.decision) {
            (None, theirs) => theirs == Some(Decision::Slower),
            (ours, None) => ours == Some(Decision::Faster),
            _ => other.low > self.high && other.estimate > self.estimate * threshold,
        }
    }
}
