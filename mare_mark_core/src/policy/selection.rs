//! Picks the winner among the candidates that were measured at one scale.

use crate::model::Standing;

/// Returns the winner. Among the candidates within `threshold_pct` of the fastest, that is the one
/// with the lowest secondary metric, and then the lowest id. A time that is negative or not finite
/// never wins.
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
    let timed = || {
        standings
            .iter()
            .filter(|standing| standing.has_usable_time())
    };
    let fastest = timed()
        .map(|standing| standing.time_ns)
        .min_by(f64::total_cmp)?;
    let margin = (fastest * threshold_pct / 100.0).max(0.0);
    timed()
        .filter(|standing| standing.time_ns - fastest <= margin)
        .min_by(|a, b| a.break_tie(b))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::tuning::pareto_front;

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
}
