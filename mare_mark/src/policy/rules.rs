//! Derives a policy from the winner at each scale, and answers what it chooses.

use super::{Front, Policy, Region, Standing, Winner, pareto_front};
use crate::model::CompactSort;
use std::{cmp::Reverse, collections::BTreeMap, fmt::Display};

impl Winner {
    /// Says that `choice` won at `scale`.
    pub fn new(scale: impl Display, choice: impl Into<String>) -> Self {
        Self {
            scale: scale.to_string(),
            choice: choice.into(),
        }
    }
}

impl Front {
    /// The front of `standings`, measured where `winner` won.
    pub fn new(winner: Winner, standings: &[Standing]) -> Self {
        let points = pareto_front(standings).into_iter().cloned().collect();
        Self {
            scale: winner.scale,
            choice: winner.choice,
            points,
        }
    }
}

impl Policy {
    /// The simplest policy that picks every winner at its scale.
    ///
    /// That is global if one candidate wins everywhere, piecewise if the scales are numbers and each candidate wins
    /// one unbroken run of them, and otherwise a lookup table. With no winner it is a fallback.
    pub fn from_winners(winners: &[Winner]) -> Self {
        let Some(default) = most_frequent(winners.iter().map(|winner| &*winner.choice)) else {
            return Self::without_winner();
        };
        if winners.iter().all(|winner| winner.choice == default) {
            return Self::Global { choice: default };
        }
        match regions(winners) {
            Some(regions) => Self::Piecewise { regions },
            None => Self::Lookup {
                entries: winners.to_vec(),
                default,
            },
        }
    }

    /// A Pareto policy, or a fallback if there is no front.
    pub fn from_fronts(fronts: Vec<Front>) -> Self {
        match most_frequent(fronts.iter().map(|front| &*front.choice)) {
            Some(default) => Self::Pareto { fronts, default },
            None => Self::without_winner(),
        }
    }

    fn without_winner() -> Self {
        Self::Fallback {
            choice: None,
            reason: "no candidate was measured successfully".to_owned(),
        }
    }

    /// The id of the candidate to use at `scale`.
    ///
    /// There is none if no candidate is known to work, or if the policy is piecewise and `scale` is not a number.
    pub fn choice(&self, scale: impl Display) -> Option<&str> {
        self.choice_at(&scale.to_string())
    }

    fn choice_at(&self, scale: &str) -> Option<&str> {
        match self {
            Self::Global { choice } => Some(choice),
            Self::Piecewise { regions } => {
                let scale = number(scale)?;
                let ends_above = |region: &&Region| {
                    region
                        .upper
                        .as_deref()
                        .and_then(number)
                        .is_none_or(|u| scale < u)
                };
                regions
                    .iter()
                    .find(ends_above)
                    .map(|region| &*region.choice)
            }
            Self::Lookup { entries, default } => Some(
                entries
                    .iter()
                    .find(|entry| entry.scale == scale)
                    .map_or(default, |entry| &entry.choice),
            ),
            Self::Pareto { fronts, default } => Some(
                fronts
                    .iter()
                    .find(|front| front.scale == scale)
                    .map_or(default, |front| &front.choice),
            ),
            Self::Fallback { choice, .. } => choice.as_deref(),
        }
    }

    /// The fastest candidate whose secondary metric is at most `limit`, if this is a Pareto policy measured at `scale`.
    pub fn choice_within(&self, scale: impl Display, limit: f64) -> Option<&str> {
        let Self::Pareto { fronts, .. } = self else {
            return None;
        };
        let scale = scale.to_string();
        let points = &fronts.iter().find(|front| front.scale == scale)?.points;
        points
            .iter()
            .find(|point| point.secondary.is_some_and(|cost| cost <= limit))
            .map(|point| &*point.candidate)
    }
}

/// Whether the regions adjoin in rising order and are open at both ends.
pub(super) fn cover_every_scale(regions: &[Region]) -> bool {
    let (Some(first), Some(last)) = (regions.first(), regions.last()) else {
        return false;
    };
    let bounds: Option<Vec<f64>> = regions[1..]
        .iter()
        .map(|region| number(region.lower.as_deref()?))
        .collect();
    first.lower.is_none()
        && last.upper.is_none()
        && regions
            .windows(2)
            .all(|pair| pair[0].upper == pair[1].lower)
        && bounds.is_some_and(|bounds| bounds.is_sorted_by(|a, b| a < b))
}

fn number(scale: &str) -> Option<f64> {
    scale.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The earliest of the choices that occur most often.
fn most_frequent<'a>(choices: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut tally = BTreeMap::new();
    for (position, choice) in choices.enumerate() {
        tally.entry(choice).or_insert((0, Reverse(position))).0 += 1;
    }
    tally
        .into_iter()
        .max_by_key(|&(_, rank)| rank)
        .map(|(choice, _)| choice.to_owned())
}

fn regions(winners: &[Winner]) -> Option<Vec<Region>> {
    let mut rising: Vec<_> = winners
        .iter()
        .map(|winner| Some((number(&winner.scale)?, winner)))
        .collect::<Option<_>>()?;
    rising.compact_sort_by(|a, b| a.0.total_cmp(&b.0));
    if !rising.is_sorted_by(|a, b| a.0 < b.0) {
        return None;
    }
    rising.dedup_by(|next, kept| next.1.choice == kept.1.choice);
    let mut regions: Vec<Region> = Vec::new();
    for (_, winner) in rising {
        if regions.iter().any(|region| region.choice == winner.choice) {
            return None;
        }
        let lower = regions
            .last_mut()
            .map(|previous| previous.upper.insert(winner.scale.clone()).clone());
        regions.push(Region {
            lower,
            upper: None,
            choice: winner.choice.clone(),
        });
    }
    Some(regions)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::Rng;

    fn derive(winners: &[(&str, &str)]) -> Policy {
        Policy::from_winners(
            &winners
                .iter()
                .map(|&(scale, choice)| Winner::new(scale, choice))
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn regions_follow_numeric_order_and_start_where_their_choice_first_wins() {
        let policy = derive(&[
            ("1000", "c"),
            ("-1", "a"),
            ("64", "b"),
            ("9", "b"),
            ("2", "a"),
        ]);
        let choices =
            [-1e9, 8.9, 9.0, 999.0, 1000.0, 1e18].map(|scale| policy.choice(scale).unwrap());
        assert_eq!(choices, ["a", "a", "b", "b", "c", "c"]);
        assert_eq!(policy.choice("large"), None);
    }

    #[test]
    fn a_winner_that_returns_gives_a_lookup_table_and_so_do_words() {
        for scales in [["1", "2", "3"], ["small", "wide", "tall"]] {
            let policy = derive(&[(scales[0], "b"), (scales[1], "a"), (scales[2], "b")]);
            assert!(matches!(policy, Policy::Lookup { .. }));
            assert_eq!(
                (policy.choice(scales[1]), policy.choice(7)),
                (Some("a"), Some("b"))
            );
        }
    }

    #[test]
    fn one_winner_is_global_and_none_is_a_fallback() {
        assert_eq!(
            derive(&[("1", "a"), ("x", "a")]),
            Policy::Global { choice: "a".into() }
        );
        assert!(matches!(derive(&[]), Policy::Fallback { choice: None, .. }));
    }

    #[test]
    fn a_pareto_policy_answers_under_a_limit() {
        let standings = [
            Standing::new("fast", 1.0, Some(9.0)),
            Standing::new("lean", 2.0, Some(4.0)),
        ];
        let policy = Policy::from_fronts(vec![Front::new(Winner::new(8, "fast"), &standings)]);
        assert_eq!(
            [9.0, 8.0, 3.0].map(|limit| policy.choice_within(8, limit)),
            [Some("fast"), Some("lean"), None]
        );
        assert_eq!(policy.choice(9), Some("fast"));
    }

    #[test]
    fn every_policy_picks_each_winner_at_its_scale() {
        let mut rng = Rng::new(2);
        for _ in 0..500 {
            let mut winners: Vec<_> = (0..4)
                .map(|i| Winner::new(i * i * 3, (rng.next_u64() % 3).to_string()))
                .collect();
            rng.shuffle(&mut winners);
            let policy = Policy::from_winners(&winners);
            assert!(
                winners
                    .iter()
                    .all(|winner| policy.choice(&winner.scale) == Some(&winner.choice)),
                "{policy:?}"
            );
            if let Policy::Piecewise { regions } = &policy {
                assert!(cover_every_scale(regions), "{regions:?}");
            }
        }
    }
}
