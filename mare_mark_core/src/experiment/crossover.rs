//! Finds the scale at which one implementation overtakes another.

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
    /// The winner changes once, between two measured scales.
    Found {
        /// The largest scale at which the earlier winner wins.
        below: f64,
        /// The smallest scale at which the later winner wins.
        at_or_above: f64,
        /// The verdict from `at_or_above` on: `Faster` or `Slower`.
        becomes: Decision,
    },
    /// The winner does not change over the measured scales.
    None,
    /// The winner changes more than once.
    NonMonotonic,
    /// The verdicts do not tell. Either no change was seen but the smallest or the largest scale is
    /// undecided, or there are fewer than two scales, or both implementations win at one scale.
    Inconclusive,
}

impl Crossover {
    /// Looks for a crossover in pairs of a scale and the verdict at that scale. The pairs may come
    /// in any order. Scales that are not finite are ignored.
    pub fn find(points: impl IntoIterator<Item = (f64, Decision)>) -> Self {
        Self::from_points(points.into_iter().collect())
    }

    /// The body of [`find`](Self::find). It is not generic, so it is compiled only once.
    pub(crate) fn from_points(mut points: Vec<(f64, Decision)>) -> Self {
        points.retain(|(scale, _)| scale.is_finite());
        points.compact_sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let mut crossover = None;
        let mut last_win = None;
        for &(scale, decision) in &points {
            if matches!(decision, Decision::Faster | Decision::Slower)
                && let Some((last_scale, last_decision)) = last_win.replace((scale, decision))
                && last_decision != decision
            {
                if last_scale == scale {
                    return Self::Inconclusive;
                }
                crossover = Some(match crossover {
                    None => Self::Found {
                        below: last_scale,
                        at_or_above: scale,
                        becomes: decision,
                    },
                    Some(_) => Self::NonMonotonic,
                });
            }
        }
        let is_decided = |(_, decision): &(f64, Decision)| {
            !matches!(decision, Decision::Inconclusive | Decision::Incomparable)
        };
        crossover.unwrap_or(match &points[..] {
            [first, .., last] if first.0 < last.0 && is_decided(first) && is_decided(last) => {
                Self::None
            }
            _ => Self::Inconclusive,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Decision::{Equivalent, Faster, Incomparable, Inconclusive, Slower};

    /// Finds the crossover in verdicts at the scales 0, 1, 2 and so on.
    fn crossover_of(decisions: &[Decision]) -> Crossover {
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
    fn a_crossover_spans_equivalent_and_inconclusive_scales() {
        let found = Crossover::Found {
            below: 0.0,
            at_or_above: 3.0,
            becomes: Faster,
        };
        assert_eq!(
            crossover_of(&[Slower, Equivalent, Inconclusive, Faster]),
            found
        );
    }

    #[test]
    fn changing_back_is_not_a_crossover() {
        assert_eq!(
            crossover_of(&[Faster, Slower, Equivalent, Faster]),
            Crossover::NonMonotonic
        );
    }

    #[test]
    fn none_is_claimed_only_with_evidence_at_both_ends() {
        assert_eq!(
            crossover_of(&[Faster, Inconclusive, Faster]),
            Crossover::None
        );
        assert_eq!(crossover_of(&[Equivalent, Slower]), Crossover::None);
        for decisions in [
            &[][..],
            &[Faster],
            &[Faster, Inconclusive],
            &[Incomparable, Slower],
        ] {
            assert_eq!(
                crossover_of(decisions),
                Crossover::Inconclusive,
                "{decisions:?}"
            );
        }
        assert_eq!(
            Crossover::find([(1.0, Faster), (1.0, Slower)]),
            Crossover::Inconclusive
        );
    }
}
