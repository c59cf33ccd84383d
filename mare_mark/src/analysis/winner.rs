//! Which implementation wins at each scale of a case.

use super::{Checked, Entry, MergedCase};
use crate::model::{CompactSort, Decision};

/// The outcome at one scale.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ScaleWinner<'r> {
    pub scale: Option<&'r str>,
    /// `None` where no implementation is clearly ahead of all the others.
    pub winner: Option<&'r str>,
    /// The time of the runner-up over that of the fastest.
    pub margin: f64,
    /// Whether the results of the fastest are known to be right.
    pub is_verified: bool,
}

/// A ratio to the first implementation: its low end, estimate and high end.
fn standing(entry: &Entry<'_>) -> Option<[f64; 3]> {
    if entry.case.plan.implementations.first()?.name == entry.result.implementation {
        return entry.result.time_ns.map(|_| [1.0; 3]);
    }
    let vs = entry
        .result
        .vs_implementation
        .as_ref()
        .filter(|vs| vs.decision != Decision::Incomparable)?;
    Some(
        [
            vs.low_pct.unwrap_or(-100.0),
            vs.delta_pct?,
            vs.high_pct.unwrap_or(f64::MAX),
        ]
        .map(|pct| 1.0 + pct / 100.0),
    )
}

/// A contest for each scale at which the latest run of that scale paired several implementations.
pub(crate) fn winners_by_scale<'r>(case: &MergedCase<'r>) -> Vec<ScaleWinner<'r>> {
    let threshold = 1.0 + case.latest.threshold_pct / 100.0;
    let contest = |rows: &[super::Row<'r>]| {
        let age = rows.iter().map(|row| row.latest.source.age).min()?;
        let entries = rows
            .iter()
            .map(|row| row.latest)
            .filter(|entry| entry.source.age == age);
        let mut ranked: Vec<_> = entries
            .filter_map(|entry| Some((entry, standing(&entry)?)))
            .collect();
        ranked.compact_sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));
        let ((fastest, best), others) = ranked.split_first()?;
        let decision = |entry: &Entry<'_>| {
            entry
                .result
                .vs_implementation
                .as_ref()
                .map(|vs| vs.decision)
        };
        // Only the first implementation is compared with each; two others must have intervals that do not meet.
        let beats =
            |(other, theirs): &(Entry<'_>, [f64; 3])| match (decision(fastest), decision(other)) {
                (None, theirs) => theirs == Some(Decision::Slower),
                (ours, None) => ours == Some(Decision::Faster),
                _ => theirs[0] > best[2] && theirs[1] > best[1] * threshold,
            };
        Some(ScaleWinner {
            scale: fastest.result.scale.as_deref(),
            winner: others
                .iter()
                .all(beats)
                .then_some(fastest.result.implementation.as_str()),
            margin: others.first()?.1[1] / best[1],
            is_verified: fastest.result.validation == Checked::Passed,
        })
    };
    case.rows
        .chunk_by(|a, b| a.latest.result.scale == b.latest.result.scale)
        .filter_map(contest)
        .collect()
}
