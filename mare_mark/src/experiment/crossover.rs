//! Finding the scale at which one implementation overtakes another.

use crate::model::{CompactSort, Decision};

/// Whether the winner of a comparison changes as the scale grows.
///
/// ```
/// use mare_mark::experiment::Crossover;
/// use mare_mark::model::Decision::{Equivalent, Faster, Slower};
///
/// assert_eq!(
///     Crossover::find([(16.0, Slower), (64.0, Equivalent), (256.0, Faster)]),
///     Crossover::Found { below: 16.0, at_or_above: 256.0, becomes: Faster },
/// );
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Crossover {
    /// It changes once, between two measured scales.
    Found {
        /// The largest scale that the earlier winner wins.
        below: f64,
        /// The smallest scale that the later winner wins.
        at_or_above: f64,
        /// The verdict from there on: `Faster` or `Slower`.
        becomes: Decision,
    },
    /// It does not change over the measured scales.
    None,
    /// It changes more than once.
    NonMonotonic,
    /// No change was seen, but the smallest or largest scale is undecided; or there are not two scales to compare; or
    /// both sides win at one scale.
    Inconclusive,
}

impl Crossover {
    /// Reads the verdict at each scale, in any order. Scales that are not finite are left out.
    pub fn find(points: impl IntoIterator<Item = (f64, Decision)>) -> Self {
        Self::among(points.into_iter().collect())
    }

    fn among(mut points: Vec<(f64, Decision)>) -> Self {
        points.retain(|(scale, _)| scale.is_finite());
        points.compact_sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let wins: Vec<_> = points
            .iter()
            .filter(|point| matches!(point.1, Decision::Faster | Decision::Slower))
            .collect();
        let changes: Vec<_> = wins
            .windows(2)
            .filter(|pair| pair[0].1 != pair[1].1)
            .collect();
        let decided = |point: &(f64, Decision)| {
            !matches!(point.1, Decision::Inconclusive | Decision::Incomparable)
        };
        match (&changes[..], &points[..]) {
            _ if changes.iter().any(|pair| pair[0].0 == pair[1].0) => Self::Inconclusive,
            ([pair], _) => Self::Found {
                below: pair[0].0,
                at_or_above: pair[1].0,
                becomes: pair[1].1,
            },
            ([], [first, .., last]) if first.0 < last.0 && decided(first) && decided(last) => {
                Self::None
            }
            ([], _) => Self::Inconclusive,
            _ => Self::NonMonotonic,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Decision::{Equivalent, Faster, Incomparable, Inconclusive, Slower};

    fn along(decisions: &[Decision]) -> Crossover {
        Crossover::find(
            decisions
                .iter()
                .enumerate()
                .map(|(scale, &decision)| (scale as f64, decision)),
        )
    }

    #[test]
    fn scales_are_sorted_first() {
        let points = [
            (100.0, Slower),
            (-1.0, Faster),
            (f64::NAN, Faster),
            (10.0, Slower),
            (2.0, Faster),
        ];
        assert_eq!(
            Crossover::find(points),
            Crossover::Found {
                below: 2.0,
                at_or_above: 10.0,
                becomes: Slower
            }
        );
    }

    #[test]
    fn a_crossover_spans_ties_and_doubts() {
        let found = Crossover::Found {
            below: 0.0,
            at_or_above: 3.0,
            becomes: Faster,
        };
        assert_eq!(along(&[Slower, Equivalent, Inconclusive, Faster]), found);
    }

    #[test]
    fn changing_back_is_not_a_crossover() {
        assert_eq!(
            along(&[Faster, Slower, Equivalent, Faster]),
            Crossover::NonMonotonic
        );
    }

    #[test]
    fn none_is_claimed_only_with_evidence_at_both_ends() {
        assert_eq!(along(&[Faster, Inconclusive, Faster]), Crossover::None);
        assert_eq!(along(&[Equivalent, Slower]), Crossover::None);
        for decisions in [
            &[][..],
            &[Faster],
            &[Faster, Inconclusive],
            &[Incomparable, Slower],
        ] {
            assert_eq!(along(decisions), Crossover::Inconclusive, "{decisions:?}");
        }
        assert_eq!(
            Crossover::find([(1.0, Faster), (1.0, Slower)]),
            Crossover::Inconclusive
        );
    }
}
