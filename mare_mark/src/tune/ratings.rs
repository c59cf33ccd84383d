//! Puts times from different rounds on one footing.
//!
//! Absolute times drift between blocks and between rounds. So each block is centred on its candidates, and each round
//! on those of its candidates that already have a rating.

use super::session::Timings;
use crate::model::CompactSort;
use crate::stats::median;
use std::collections::BTreeMap;

/// The logarithm of each candidate's time, as the median over its rounds.
#[derive(Default)]
pub(super) struct Ratings(BTreeMap<usize, Rating>);

#[derive(Default)]
struct Rating {
    rounds: Vec<f64>,
    median: f64,
}

impl Ratings {
    pub(super) fn get(&self, candidate: usize) -> Option<f64> {
        self.0.get(&candidate).map(|rating| rating.median)
    }

    /// The rated candidates, in their declared order.
    pub(super) fn candidates(&self) -> impl Iterator<Item = usize> {
        self.0.keys().copied()
    }

    /// Those of `candidates` that are rated, fastest first.
    pub(super) fn rank(&self, candidates: &[usize]) -> Vec<(usize, f64)> {
        let mut ranked: Vec<_> = candidates
            .iter()
            .filter_map(|&c| Some((c, self.get(c)?)))
            .collect();
        ranked.compact_sort_by(|a, b| a.1.total_cmp(&b.1));
        ranked
    }

    pub(super) fn add_round(&mut self, timings: &Timings) {
        let levels: Vec<f64> = timings
            .iter()
            .map(|(_, logs)| middle(logs.iter().copied()))
            .collect();
        let blocks = timings
            .iter()
            .map(|(_, logs)| logs.len())
            .max()
            .unwrap_or(0);
        let drift_in = |block| {
            middle(
                timings
                    .iter()
                    .zip(&levels)
                    .filter_map(|((_, logs), level)| Some(logs.get::<usize>(block)? - level)),
            )
        };
        let drifts: Vec<f64> = (0..blocks).map(drift_in).collect();
        let steady =
            |logs: &[f64]| middle(logs.iter().zip(&drifts).map(|(log, drift)| log - drift));
        let values: Vec<_> = timings
            .iter()
            .map(|(candidate, logs)| (*candidate, steady(logs)))
            .collect();

        let offset = self.offset(&values);
        for (candidate, value) in values {
            let rating = self.0.entry(candidate).or_default();
            rating.rounds.push(value - offset);
            rating.median = middle(rating.rounds.iter().copied());
        }
    }

    /// Takes over `better`'s view of how its candidates compare.
    pub(super) fn adopt(&mut self, better: &Self) {
        let values: Vec<_> = better
            .0
            .iter()
            .map(|(&candidate, rating)| (candidate, rating.median))
            .collect();
        let offset = self.offset(&values);
        for (candidate, value) in values {
            self.0.insert(
                candidate,
                Rating {
                    rounds: vec![value - offset],
                    median: value - offset,
                },
            );
        }
    }

    /// How far `values` lie above the ratings.
    fn offset(&self, values: &[(usize, f64)]) -> f64 {
        middle(
            values
                .iter()
                .filter_map(|&(candidate, value)| Some(value - self.get(candidate)?)),
        )
    }
}

/// The median, or zero.
pub(super) fn middle(values: impl Iterator<Item = f64>) -> f64 {
    median(&values.collect::<Vec<_>>()).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_and_one_wild_anchor_leave_a_newcomer_unmoved() {
        let round = |levels: &[(usize, f64)]| {
            levels
                .iter()
                .map(|&(c, l)| (c, vec![l, l + 0.2, l - 0.1]))
                .collect()
        };
        let mut ratings = Ratings::default();
        ratings.add_round(&round(&[(0, 1.0), (1, 2.0), (2, 3.0)]));
        ratings.add_round(&round(&[(0, 1.3), (1, 2.3), (2, 9.0), (3, 1.8)]));
        assert!((ratings.get(3).unwrap() - 1.5).abs() < 1e-9);
    }
}
