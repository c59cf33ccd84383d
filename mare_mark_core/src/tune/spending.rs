//! Tracks how much of its budget a search has spent, and predicts what more rounds would cost.

use super::round::{Outcome, Round, RoundResult};

/// The blocks in a round of a final or a holdout, if the budget allows that many.
const MAX_BLOCKS: usize = 6;

/// The fewest blocks in a round of a final or a holdout.
const MIN_BLOCKS: usize = 2;

/// A round's predicted time is multiplied by this, because the machine's speed drifts.
const SAFETY_FACTOR: f64 = 1.3;

/// An amount of budget, counted from the start of the search.
///
/// It is either the total spent so far, or a limit: the total that a step must not go beyond.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    /// The number of timed batches.
    pub(super) measurements: u64,
    pub(super) seconds: f64,
}

/// What a search has spent so far.
pub(super) struct Spending {
    spent: Cost,
    /// The model of each scale at which a round has been measured, indexed by scale.
    models: Vec<Option<RoundTimeModel>>,
}

impl Spending {
    pub(super) fn new(scales: usize) -> Self {
        let mut models = Vec::new();
        for _ in 0..scales {
            models.push(None);
        }
        Self {
            spent: Cost::default(),
            models,
        }
    }

    pub(super) fn spent(&self) -> Cost {
        self.spent
    }

    /// Adds a measured round to the total, and updates the predictions for its scale.
    pub(super) fn add_round(&mut self, round: &Round<'_>, result: &RoundResult) {
        self.spent.measurements += (round.candidates.len() * round.blocks) as u64;
        self.spent.seconds += result.elapsed.as_secs_f64();
        self.models[round.scale]
            .get_or_insert_default()
            .update(round, result);
    }

    /// A limit that allows spending `fraction` of what remains below `limit`.
    #[inline(never)]
    pub(super) fn share(&self, limit: Cost, fraction: f64) -> Cost {
        let left = limit.measurements.saturating_sub(self.spent.measurements);
        Cost {
            measurements: self.spent.measurements + left.min((left as f64 * fraction) as u64),
            seconds: self.spent.seconds + (limit.seconds - self.spent.seconds) * fraction,
        }
    }

    /// A limit for the next of `steps` steps that share what remains below `limit` equally.
    pub(super) fn equal_share(&self, limit: Cost, steps: usize) -> Cost {
        self.share(limit, 1.0 / steps as f64)
    }

    /// Whether `rounds` rounds, each with `blocks` batches of each candidate, are expected to stay
    /// within `limit`.
    #[inline(never)]
    pub(super) fn can_afford(
        &self,
        scale: usize,
        candidates: &[usize],
        blocks: usize,
        rounds: usize,
        limit: Cost,
    ) -> bool {
        let seconds = match &self.models[scale] {
            Some(model) => model.predict_seconds(candidates, blocks),
            None => 0.0,
        };
        let measurements = candidates
            .len()
            .saturating_mul(blocks)
            .saturating_mul(rounds) as u64;
        self.spent.measurements.saturating_add(measurements) <= limit.measurements
            && self.spent.seconds + seconds * SAFETY_FACTOR * (rounds as f64) < limit.seconds
    }

    /// How many blocks the next round should have, if `rounds` more rounds must fit within `limit`.
    ///
    /// Intervals are computed across rounds, so a tight budget reduces the blocks in each round
    /// before it reduces the number of rounds.
    pub(super) fn affordable_blocks(
        &self,
        scale: usize,
        candidates: &[usize],
        rounds: usize,
        limit: Cost,
    ) -> usize {
        if limit.seconds.is_finite() && self.models[scale].is_none() {
            // Nothing is known yet about how long a round takes at this scale.
            return MIN_BLOCKS;
        }
        let mut blocks = MAX_BLOCKS;
        while blocks > MIN_BLOCKS && !self.can_afford(scale, candidates, blocks, rounds, limit) {
            blocks -= 2;
        }
        blocks
    }
}

/// Predicts how long a round takes at one scale, from the latest rounds there.
#[derive(Default)]
struct RoundTimeModel {
    /// The seconds that the latest round spent on anything other than its timed batches.
    overhead_seconds: f64,
    /// How many candidates that round had. It is zero before the first round.
    overhead_candidates: usize,
    /// The seconds that one batch takes, indexed by candidate.
    batch_seconds: Vec<Option<f64>>,
    /// The estimate of `batch_seconds` for a candidate that has not been timed.
    mean_batch_seconds: f64,
}

impl RoundTimeModel {
    fn predict_seconds(&self, candidates: &[usize], blocks: usize) -> f64 {
        let mut block_seconds = 0.0;
        for &candidate in candidates {
            let known = self.batch_seconds.get(candidate).copied().flatten();
            block_seconds += known.unwrap_or(self.mean_batch_seconds);
        }
        let growth = (candidates.len() as f64 / self.overhead_candidates as f64).max(1.0);
        self.overhead_seconds * growth + block_seconds * blocks as f64
    }

    fn update(&mut self, round: &Round<'_>, result: &RoundResult) {
        let (mut block_seconds, mut timed, mut has_failure) = (0.0, 0_usize, false);
        for (&candidate, outcome) in round.candidates.iter().zip(&result.outcomes) {
            match outcome {
                Outcome::Timed(samples) if !samples.is_empty() => {
                    let total_ns: f64 = samples.iter().map(|sample| sample.ns).sum();
                    let mean_ns = total_ns / samples.len() as f64;
                    let seconds = mean_ns.max(result.batch_target_ns) * 1e-9;
                    while self.batch_seconds.len() <= candidate {
                        self.batch_seconds.push(None);
                    }
                    self.batch_seconds[candidate] = Some(seconds);
                    block_seconds += seconds;
                    timed += 1;
                }
                Outcome::Failed => has_failure = true,
                Outcome::Timed(_) | Outcome::Unsupported => {}
            }
        }

        // A round with a failure may have waited for a timeout, so its time does not predict the
        // overhead of the next round. It is used only if there has been no other round.
        if has_failure && self.overhead_candidates > 0 {
            return;
        }
        let recurring_seconds = result.elapsed.saturating_sub(result.once).as_secs_f64();
        self.overhead_seconds = if has_failure {
            0.0
        } else {
            (recurring_seconds - block_seconds * round.blocks as f64).max(0.0)
        };
        self.overhead_candidates = round.candidates.len();
        self.mean_batch_seconds = block_seconds / timed.max(1) as f64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Sample;
    use crate::model::Observation;
    use crate::tune::round::Datasets;
    use std::time::Duration;

    #[test]
    fn a_further_block_is_expected_to_take_as_long_as_the_runner_made_its_batches() {
        for batch_target_ns in [60e3, 4e6] {
            let round = Round {
                scale: 0,
                candidates: &[0],
                blocks: 1,
                datasets: Datasets::Fresh { first: 0 },
                confirmatory: false,
                extra_seconds: 0.0,
            };
            let result = RoundResult {
                outcomes: vec![Outcome::Timed(vec![Sample::from(&Observation::default())])],
                elapsed: Duration::from_millis(10),
                once: Duration::ZERO,
                batch_target_ns,
            };
            let mut model = RoundTimeModel::default();
            model.update(&round, &result);
            let expected = 0.01 + 5.0 * batch_target_ns * 1e-9;
            assert!((model.predict_seconds(&[0], 6) - expected).abs() < 1e-12);
        }
    }
}
