//! Picks among the candidates measured at one scale.

use super::Standing;
use crate::model::CompactSort;
use std::cmp::Ordering;

impl Standing {
    /// A candidate's time, and its secondary metric if it has one.
    pub fn new(candidate: impl Into<String>, time_ns: f64, secondary: Option<f64>) -> Self {
        Self {
            candidate: candidate.into(),
            time_ns,
            secondary,
        }
    }

    /// The secondary metric, where a missing one is the worst.
    fn cost(&self) -> f64 {
        // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
        self.secondary
            .filter(|cost| !cost.is_nan())
            .unwrap_or(f64::INFINITY)
            + 0.0
    }

    fn is_timed(&self) -> bool {
        self.time_ns.is_finite() && self.time_ns >= 0.0
    }

    fn break_tie(&self, other: &Self) -> Ordering {
        self.cost()
            .total_cmp(&other.cost())
            .then_with(|| self.candidate.cmp(&other.candidate))
    }
}

/// Among the candidates within `threshold_pct` of the fastest, the one with the lowest secondary metric, then the
/// lowest id. A time that is negative or not finite never wins.
///
/// ```
/// use mare_mark::policy::{Standing, select};
///
/// let standings = [("a", 100.0, 900.0), ("b", 103.0, 100.0), ("c", 110.0, 10.0)]
///     .map(|(id, time, bytes)| Standing::new(id, time, Some(bytes)));
/// assert_eq!(select(&standings, 5.0).unwrap().candidate, "b");
/// assert_eq!(select(&standings, 0.0).unwrap().candidate, "a");
/// ```
pub fn select(standings: &[Standing], threshold_pct: f64) -> Option<&Standing> {
    let timed = || standings.iter().filter(|standing| standing.is_timed());
    let fastest = timed()
        .map(|standing| standing.time_ns)
        .min_by(f64::total_cmp)?;
    let margin = (fastest * threshold_pct / 100.0).max(0.0);
    timed()
        .filter(|standing| standing.time_ns - fastest <= margin)
        .min_by(|a, b| a.break_tie(b))
}

/// The candidates that no other matches on both time and the secondary metric and beats on one, fastest first.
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
    let mut front: Vec<_> = standings
        .iter()
        .filter(|standing| standing.is_timed())
        .collect();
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
    fn a_tie_without_a_secondary_metric_goes_to_the_id() {
        let standings = [
            Standing::new("b", 100.0, None),
            Standing::new("a", 102.0, None),
        ];
        assert_eq!(select(&standings, 2.0).unwrap().candidate, "a");
        assert_eq!(select(&standings, f64::NAN).unwrap().candidate, "b");
    }

    #[test]
    fn a_candidate_without_a_time_is_never_chosen() {
        let standings =
            [f64::NAN, f64::INFINITY, -1.0].map(|time| Standing::new("a", time, Some(0.0)));
        assert_eq!(select(&standings, 5.0), None);
        assert!(pareto_front(&standings).is_empty());
    }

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
