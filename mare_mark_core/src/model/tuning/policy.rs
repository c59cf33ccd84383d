//! A tuned policy: how it is derived from the winner at each scale, and what it chooses.

use super::escaped::Escaped;
use super::standing::{Front, Winner};
use crate::model::json::{self, Fields};
use crate::model::sort::CompactSort;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use std::fmt::{self, Display, Formatter};

/// A range of scales, `lower ≤ scale < upper`, and the candidate to use in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Region {
    /// The first measured scale at which the candidate wins. It is `None` in the first region.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lower: Option<String>,
    /// The scale at which the next region starts. It is `None` in the last region.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upper: Option<String>,
    /// The candidate's id.
    pub choice: String,
}

/// A rule that says which candidate to use at which scale.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Policy {
    /// One candidate is used at every scale.
    #[non_exhaustive]
    Global {
        /// The candidate's id.
        choice: String,
    },
    /// Each range of a numeric scale has its own candidate.
    #[non_exhaustive]
    Piecewise {
        /// Adjoining regions in rising order. The first has no lower bound, and the last no upper.
        regions: Vec<Region>,
    },
    /// Each measured scale has its own candidate. This is used where the scales have no order, or
    /// the winners do not follow it.
    #[non_exhaustive]
    Lookup {
        /// The winner at each measured scale.
        entries: Vec<Winner>,
        /// The candidate for any other scale, which is the one that wins most often.
        default: String,
    },
    /// The caller chooses among the trade-offs between time and the secondary metric.
    #[non_exhaustive]
    Pareto {
        /// The Pareto front at each measured scale.
        fronts: Vec<Front>,
        /// The candidate for any other scale, which is the one that wins most often.
        default: String,
    },
    /// The evidence supports no tuned choice.
    #[non_exhaustive]
    Fallback {
        /// The baseline candidate, or `None` if no candidate is known to work.
        #[serde(skip_serializing_if = "Option::is_none")]
        choice: Option<String>,
        /// What went wrong.
        reason: String,
    },
}

impl Policy {
    /// Returns the simplest policy that picks every winner at its scale.
    ///
    /// The policy is global if one candidate wins everywhere. It is piecewise if the scales are
    /// numbers and each candidate wins one unbroken range of them. Otherwise it is a lookup table.
    /// With no winner, it is a fallback.
    pub fn from_winners(winners: &[Winner]) -> Self {
        let Some(default) = most_frequent(winners.len(), &|index| &winners[index].choice) else {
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

    /// Returns a Pareto policy, or a fallback if there is no front.
    pub fn from_fronts(fronts: Vec<Front>) -> Self {
        match most_frequent(fronts.len(), &|index| &fronts[index].choice) {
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

    fn from_fields(fields: &Fields) -> Result<Self, json::Error> {
        const KINDS: &[&str] = &["global", "piecewise", "lookup", "pareto", "fallback"];
        Ok(match fields.required::<String>("kind")?.as_str() {
            "global" => Self::Global {
                choice: fields.required("choice")?,
            },
            "piecewise" => Self::Piecewise {
                regions: fields.required("regions")?,
            },
            "lookup" => Self::Lookup {
                entries: fields.required("entries")?,
                default: fields.required("default")?,
            },
            "pareto" => Self::Pareto {
                fronts: fields.required("fronts")?,
                default: fields.required("default")?,
            },
            "fallback" => Self::Fallback {
                choice: fields.or_default("choice")?,
                reason: fields.required("reason")?,
            },
            kind => return Err(json::Error::unknown_variant(kind, KINDS)),
        })
    }

    /// Returns the id of the candidate to use at `scale`.
    ///
    /// Returns `None` if no candidate is known to work, or if the policy is piecewise and `scale`
    /// is not a number.
    pub fn choice(&self, scale: impl Display) -> Option<&str> {
        self.choice_at(&scale.to_string())
    }

    fn choice_at(&self, scale: &str) -> Option<&str> {
        match self {
            Self::Global { choice } => Some(choice),
            Self::Piecewise { regions } => {
                let scale = parse_scale(scale)?;
                let region = regions.iter().find(|region| {
                    let upper = region.upper.as_deref().and_then(parse_scale);
                    upper.is_none_or(|upper| scale < upper)
                })?;
                Some(&region.choice)
            }
            Self::Lookup { entries, default } => {
                let entry = entries.iter().find(|entry| entry.scale == scale);
                Some(entry.map_or(default, |entry| &entry.choice))
            }
            Self::Pareto { fronts, default } => {
                let front = fronts.iter().find(|front| front.scale == scale);
                Some(front.map_or(default, |front| &front.choice))
            }
            Self::Fallback { choice, .. } => choice.as_deref(),
        }
    }

    /// Returns the fastest candidate whose secondary metric is at most `limit`.
    ///
    /// Returns `None` if there is no such candidate, or unless this is a Pareto policy that was
    /// measured at `scale`.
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

impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Fields::read(deserializer, Self::from_fields)
    }
}

/// Prints the kind of policy, and then one indented line for each rule.
impl Display for Policy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global { choice } => {
                f.write_str("global policy")?;
                write_rule(f, "every scale", choice)
            }
            Self::Piecewise { regions } => {
                f.write_str("piecewise policy")?;
                for region in regions {
                    f.write_str("\n  ")?;
                    if let Some(lower) = &region.lower {
                        write!(f, "{} ≤ ", Escaped(lower))?;
                    }
                    f.write_str("scale")?;
                    if let Some(upper) = &region.upper {
                        write!(f, " < {}", Escaped(upper))?;
                    }
                    write!(f, ": {}", Escaped(&region.choice))?;
                }
                Ok(())
            }
            Self::Lookup { entries, default } => {
                f.write_str("lookup policy")?;
                for entry in entries {
                    write_rule(f, &entry.scale, &entry.choice)?;
                }
                write_rule(f, "any other scale", default)
            }
            Self::Pareto { fronts, default } => {
                f.write_str("Pareto policy")?;
                for front in fronts {
                    write_rule(f, &front.scale, &front.choice)?;
                    for point in &front.points {
                        let candidate = Escaped(&point.candidate);
                        write!(f, "\n    {candidate}: {:.1} ns", point.time_ns)?;
                        if let Some(cost) = point.secondary {
                            write!(f, ", {cost}")?;
                        }
                    }
                }
                write_rule(f, "any other scale", default)
            }
            Self::Fallback { choice, reason } => {
                write!(f, "fallback policy, because {}", Escaped(reason))?;
                match choice {
                    Some(choice) => write_rule(f, "every scale", choice),
                    None => Ok(()),
                }
            }
        }
    }
}

fn write_rule(f: &mut Formatter<'_>, scale: &str, choice: &str) -> fmt::Result {
    write!(f, "\n  {}: {}", Escaped(scale), Escaped(choice))
}

/// Returns whether the regions adjoin at rising numbers, and are open at both ends.
pub(crate) fn cover_every_scale(regions: &[Region]) -> bool {
    let (Some(first), Some(last)) = (regions.first(), regions.last()) else {
        return false;
    };
    let mut previous_bound = f64::NEG_INFINITY;
    for pair in regions.windows(2) {
        match pair[1].lower.as_deref().and_then(parse_scale) {
            Some(bound) if bound > previous_bound && pair[0].upper == pair[1].lower => {
                previous_bound = bound;
            }
            _ => return false,
        }
    }
    first.lower.is_none() && last.upper.is_none()
}

/// Returns a scale as a number, if its text is a finite one.
fn parse_scale(scale: &str) -> Option<f64> {
    scale.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Returns the most frequent of the `count` choices that `choice_at` gives. A tie goes to the one
/// that occurs first.
fn most_frequent<'a>(count: usize, choice_at: &dyn Fn(usize) -> &'a str) -> Option<String> {
    let mut indices: Vec<usize> = (0..count).collect();
    // The sort is stable, so each group of equal choices starts with its first occurrence.
    indices.compact_sort_by_key(|&index| choice_at(index));
    let groups = indices.chunk_by(|&a, &b| choice_at(a) == choice_at(b));
    let largest = groups.max_by_key(|group| (group.len(), std::cmp::Reverse(group[0])))?;
    Some(choice_at(largest[0]).to_owned())
}

/// Returns one region for each winning candidate. Returns `None` unless the scales are distinct
/// numbers and each candidate wins one unbroken range of them.
fn regions(winners: &[Winner]) -> Option<Vec<Region>> {
    let mut by_scale = Vec::new();
    for winner in winners {
        by_scale.push((parse_scale(&winner.scale)?, winner));
    }
    by_scale.compact_sort_by(|a, b| a.0.total_cmp(&b.0));
    if !by_scale.is_sorted_by(|a, b| a.0 < b.0) {
        return None;
    }
    let mut regions: Vec<Region> = Vec::new();
    for (_, winner) in by_scale {
        if regions
            .last()
            .is_some_and(|last| last.choice == winner.choice)
        {
            continue;
        }
        if regions.iter().any(|region| region.choice == winner.choice) {
            return None;
        }
        let mut lower = None;
        if let Some(previous) = regions.last_mut() {
            lower = Some(winner.scale.clone());
            previous.upper = lower.clone();
        }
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
    use crate::model::tuning::standing::Standing;

    fn from_pairs(winners: &[(&str, &str)]) -> Policy {
        Policy::from_winners(
            &winners
                .iter()
                .map(|&(scale, choice)| Winner::new(scale, choice))
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn regions_follow_numeric_order_and_start_where_their_choice_first_wins() {
        let policy = from_pairs(&[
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
    fn a_broken_range_or_scales_that_are_words_give_a_lookup_table() {
        for scales in [["1", "2", "3"], ["small", "wide", "tall"]] {
            let policy = from_pairs(&[(scales[0], "b"), (scales[1], "a"), (scales[2], "b")]);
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
            from_pairs(&[("1", "a"), ("x", "a")]),
            Policy::Global { choice: "a".into() }
        );
        assert!(matches!(
            from_pairs(&[]),
            Policy::Fallback { choice: None, .. }
        ));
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

    #[test]
    fn the_default_is_the_earliest_of_the_most_frequent_winners() {
        let policy = from_pairs(&[("v", "c"), ("w", "b"), ("x", "a"), ("y", "a"), ("z", "b")]);
        assert_eq!(policy.choice("other"), Some("b"));
    }

    #[test]
    fn control_characters_are_escaped() {
        let policy = Policy::Global {
            choice: "a\n\u{1b}[2J".into(),
        };
        assert_eq!(
            policy.to_string(),
            "global policy\n  every scale: a\\n\\u{1b}[2J"
        );
    }
}
