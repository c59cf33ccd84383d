//! Combines times from different rounds into one comparable rating for each candidate.
//!
//! Absolute times drift between blocks and between rounds. The drift of a block is estimated from
//! all the candidates in it. The drift of a round is estimated from those of its candidates that
//! already have a rating. Both are subtracted.

use super::{eligibility::Eligibility, search_space::SearchSpace};
use crate::analysis::Sample;
use crate::model::{CompactSort, Standing};
use crate::stats::median;

/// The times of one candidate in one round.
pub(super) struct Timing {
    pub(super) candidate: usize,
    /// The logarithm of its nanoseconds per call, in each block.
    pub(super) log_ns: Vec<f64>,
    /// The batches that those times are from.
    pub(super) samples: Vec<Sample>,
}

/// A candidate, with the logarithm of its nanoseconds per call.
#[derive(Clone, Copy)]
pub(super) struct Rated {
    pub(super) candidate: usize,
    pub(super) log_ns: f64,
}

/// The ratings of the candidates at one scale.
///
/// A candidate's rating is the logarithm of its time, corrected for drift, as the median over the
/// rounds that it was timed in.
pub(super) struct Ratings {
    scale: usize,
    /// Indexed by candidate. It grows as candidates are timed.
    by_candidate: Vec<Rating>,
}

#[derive(Default)]
struct Rating {
    /// The corrected logarithm of the time in each round. It is empty if there has been none.
    rounds: Vec<f64>,
    median: f64,
}

impl Ratings {
    pub(super) fn new(scale: usize) -> Self {
        Self {
            scale,
            by_candidate: Vec::new(),
        }
    }

    pub(super) fn scale(&self) -> usize {
        self.scale
    }

    fn get(&self, candidate: usize) -> Option<f64> {
        let rating = self.by_candidate.get(candidate)?;
        (!rating.rounds.is_empty()).then_some(rating.median)
    }

    pub(super) fn is_rated(&self, candidate: usize) -> bool {
        self.get(candidate).is_some()
    }

    /// The candidates that are known to work at this scale, in their declared order. These are the
    /// ones that have a rating and are still eligible.
    #[inline(never)]
    pub(super) fn working(&self, eligibility: &Eligibility<'_>) -> Vec<usize> {
        let mut working = Vec::new();
        for candidate in 0..self.by_candidate.len() {
            if self.is_rated(candidate) && eligibility.allows(candidate, self.scale) {
                working.push(candidate);
            }
        }
        working
    }

    /// Those of `candidates` that have a rating, fastest first.
    #[inline(never)]
    pub(super) fn rank(&self, candidates: &[usize]) -> Vec<Rated> {
        let mut ranked = Vec::new();
        for &candidate in candidates {
            if let Some(log_ns) = self.get(candidate) {
                ranked.push(Rated { candidate, log_ns });
            }
        }
        ranked.compact_sort_by(|a, b| a.log_ns.total_cmp(&b.log_ns));
        ranked
    }

    /// The standings of the working candidates, fastest first.
    pub(super) fn standings(&self, eligibility: &Eligibility<'_>) -> Vec<Standing> {
        let ranked = self.rank(&self.working(eligibility));
        to_standings(eligibility.space, self.scale, &ranked)
    }

    /// Updates the ratings of the candidates that were timed in a round.
    pub(super) fn add_round(&mut self, timings: &[Timing]) {
        let results = without_block_drift(timings);
        let round_drift = self.drift_of(&results);
        for result in &results {
            self.add_result(result.candidate, result.log_ns - round_drift);
        }
    }

    /// Replaces the ratings of `candidates` with those in `better`, which are more precise. The new
    /// ratings are shifted to the level of the old ones, so they stay comparable with the rest.
    pub(super) fn replace(&mut self, candidates: &[usize], better: &Self) {
        let results = better.rank(candidates);
        let drift = self.drift_of(&results);
        for result in &results {
            if let Some(rating) = self.by_candidate.get_mut(result.candidate) {
                rating.rounds.clear();
            }
            self.add_result(result.candidate, result.log_ns - drift);
        }
    }

    #[inline(never)]
    fn add_result(&mut self, candidate: usize, log_ns: f64) {
        while self.by_candidate.len() <= candidate {
            self.by_candidate.push(Rating::default());
        }
        let rating = &mut self.by_candidate[candidate];
        rating.rounds.push(log_ns);
        rating.median = median_or_zero(&rating.rounds);
    }

    /// The median amount by which `results` exceed the existing ratings of the same candidates.
    #[inline(never)]
    fn drift_of(&self, results: &[Rated]) -> f64 {
        let mut differences = Vec::new();
        for result in results {
            if let Some(rating) = self.get(result.candidate) {
                differences.push(result.log_ns - rating);
            }
        }
        median_or_zero(&differences)
    }
}

/// Reduces each candidate's blocks to their median, after subtracting the drift of each block.
///
/// A block's drift is the median amount by which the candidates were slower in it than they usually
/// were in the round.
fn without_block_drift(timings: &[Timing]) -> Vec<Rated> {
    let (mut usual_times, mut blocks) = (Vec::new(), 0);
    for timing in timings {
        usual_times.push(median_or_zero(&timing.log_ns));
        blocks = blocks.max(timing.log_ns.len());
    }

    let mut drifts = Vec::new();
    for block in 0..blocks {
        let mut differences = Vec::new();
        for (timing, usual) in timings.iter().zip(&usual_times) {
            if let Some(log_ns) = timing.log_ns.get(block) {
                differences.push(log_ns - usual);
            }
        }
        drifts.push(median_or_zero(&differences));
    }

    let mut results = Vec::new();
    for timing in timings {
        results.push(Rated {
            candidate: timing.candidate,
            log_ns: median_difference(&timing.log_ns, &drifts),
        });
    }
    results
}

/// Converts rated candidates to the form that the record and the policy use, in the same order.
#[inline(never)]
pub(super) fn to_standings(space: &SearchSpace, scale: usize, rated: &[Rated]) -> Vec<Standing> {
    let mut standings = Vec::new();
    for &Rated { candidate, log_ns } in rated {
        let secondary = space.secondary(candidate, scale);
        standings.push(Standing::new(
            &space.ids[candidate],
            log_ns.exp(),
            secondary,
        ));
    }
    standings
}

/// The median of `left[i] - right[i]`, or zero if either slice is empty.
#[inline(never)]
fn median_difference(left: &[f64], right: &[f64]) -> f64 {
    let mut differences = Vec::new();
    for (left, right) in left.iter().zip(right) {
        differences.push(left - right);
    }
    median_or_zero(&differences)
}

#[inline(never)]
pub(super) fn median_or_zero(values: &[f64]) -> f64 {
    median(values).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_and_one_outlier_do_not_affect_the_rating_of_a_new_candidate() {
        let round = |levels: &[(usize, f64)]| -> Vec<Timing> {
            levels
                .iter()
                .map(|&(candidate, level)| Timing {
                    candidate,
                    log_ns: vec![level, level + 0.2, level - 0.1],
                    samples: Vec::new(),
                })
                .collect()
        };
        let mut ratings = Ratings::new(0);
        ratings.add_round(&round(&[(0, 1.0), (1, 2.0), (2, 3.0)]));
        ratings.add_round(&round(&[(0, 1.3), (1, 2.3), (2, 9.0), (3, 1.8)]));
        assert!((ratings.get(3).unwrap() - 1.5).abs() < 1e-9);
    }
}
