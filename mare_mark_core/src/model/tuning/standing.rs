//! How candidates compare at one scale: their times, the winner and the Pareto front.

use crate::model::sort::CompactSort;
use serde::{Deserialize, Serialize};
use std::{cmp::Ordering, fmt::Display};

/// How one candidate did at one scale.
///
/// The search chose its winner by these times, so they flatter the winner and cannot support a
/// claim of gain.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The candidate's id.
    pub candidate: String,
    /// Nanoseconds per call, corrected for drift between rounds.
    pub time_ns: f64,
    /// The secondary metric. Lower is better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secondary: Option<f64>,
}

impl Standing {
    /// Creates a standing from a candidate's time, and its secondary metric if it has one.
    pub fn new(candidate: impl Into<String>, time_ns: f64, secondary: Option<f64>) -> Self {
        Self {
            candidate: candidate.into(),
            time_ns,
            secondary,
        }
    }

    /// Returns the secondary metric, or infinity if it is missing or NaN.
    fn cost(&self) -> f64 {
        // Adding zero turns -0 into 0, which `total_cmp` would otherwise tell apart.
        self.secondary
            .filter(|cost| !cost.is_nan())
            .unwrap_or(f64::INFINITY)
            + 0.0
    }

    /// Returns whether the time is finite and not negative.
    pub(crate) fn has_usable_time(&self) -> bool {
        self.time_ns.is_finite() && self.time_ns >= 0.0
    }

    /// Orders two equally fast candidates by their secondary metric, and then by id.
    pub(crate) fn break_tie(&self, other: &Self) -> Ordering {
        self.cost()
            .total_cmp(&other.cost())
            .then_with(|| self.candidate.cmp(&other.candidate))
    }
}

/// The candidate that was chosen at one scale.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Winner {
    /// The scale's text.
    pub scale: String,
    /// The candidate's id.
    pub choice: String,
}

impl Winner {
    /// Records that `choice` won at `scale`.
    pub fn new(scale: impl Display, choice: impl Into<String>) -> Self {
        Self {
            scale: scale.to_string(),
            choice: choice.into(),
        }
    }
}

/// The Pareto front at one scale: the candidates that no other beats on both time and the secondary
/// metric.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Front {
    /// The scale's text.
    pub scale: String,
    /// The winner at this scale, for a caller with no preference between the two metrics.
    pub choice: String,
    /// The candidates on the front, fastest first.
    pub points: Vec<Standing>,
}

impl Front {
    /// Finds the front of `standings`, which were measured at the scale where `winner` won.
    pub fn new(winner: Winner, standings: &[Standing]) -> Self {
        let mut points = Vec::new();
        for standing in pareto_front(standings) {
            points.push(standing.clone());
        }
        Self {
            scale: winner.scale,
            choice: winner.choice,
            points,
        }
    }
}

/// Returns the candidates that no other dominates, fastest first. One candidate dominates another
/// if it is at least as good on both time and the secondary metric, and better on one of them.
///
/// ```
/// use mare_mark::policy::{Standing, pareto_front};
///
/// let standings = [("a", 1.0, 9.0), ("b", 2.0, 4.0), ("c", 3.0, 5.0), ("d", 4.0, 1.0)]
///     .map(|(id, time, bytes)| Standing::new(id, time, Some(bytes)));
/// let front: Vec<_> = pareto_front(&standings).iter().map(|point| &point.candidate).collect();
/// assert_eq!(front, ["a", "b", "d"]);
/// ```
pub fn pareto_front(standings: &[Standing]) -> Vec<&Standing> {
    let mut front = Vec::new();
    for standing in standings {
        if standing.has_usable_time() {
            front.push(standing);
        }
    }
    front.compact_sort_by(|a, b| a.time_ns.total_cmp(&b.time_ns).then_with(|| a.break_tie(b)));
    front.dedup_by(|next, kept| {
        next.cost() > kept.cost() || (next.cost() == kept.cost() && next.time_ns > kept.time_ns)
    });
    front
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::Rng;

    #[test]
    fn the_front_is_exactly_the_undominated() {
        let mut rng = Rng::new(1);
        for _ in 0..200 {
            let mut small = || (rng.next_u64() % 6) as f64;
            let all: Vec<_> = (0..12)
                .map(|id| Standing::new(id.to_string(), small(), Some(small())))
                .collect();
            let front = pareto_front(&all);
            for point in &all {
                let (time, cost) = (point.time_ns, point.cost());
                let beaten = all.iter().any(|o| {
                    o.time_ns <= time && o.cost() <= cost && (o.time_ns, o.cost()) != (time, cost)
                });
                assert_eq!(front.contains(&point), !beaten, "{point:?} in {all:?}");
            }
        }
    }
}
