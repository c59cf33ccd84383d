//! A `RoundRunner` for tests. It computes times from a function, and adds seeded noise like that of
//! a shared virtual machine.

use crate::{
    analysis::Sample,
    generator::Rng,
    model::{Evidence, Observation, OutlierPolicy, Policy, TuningStep},
    tune::{
        CandidateSpace,
        round::{Datasets, Outcome, Round, RoundResult, RoundRunner, Stopped},
        search::{SearchDefaults, search},
    },
};
use std::time::Duration;

/// Gives the true nanoseconds per call for a candidate, a scale and a round, or the outcome if the
/// candidate is not timed.
pub(super) type Truth<'a> = &'a dyn Fn(usize, usize, &Round<'_>) -> Result<f64, Outcome>;

/// A round that the search asked for. `scale` is the value of the scale, not its index.
pub(super) struct LoggedRound {
    pub(super) scale: usize,
    pub(super) candidates: Vec<usize>,
    pub(super) blocks: usize,
    pub(super) datasets: Datasets,
    pub(super) confirmatory: bool,
}

/// Everything that a search asked for and recorded, and the simulated time that it took.
#[derive(Default)]
pub(super) struct Log {
    pub(super) rounds: Vec<LoggedRound>,
    pub(super) steps: Vec<TuningStep>,
    pub(super) seconds: f64,
}

struct Simulation<'a> {
    rng: Rng,
    truth: Truth<'a>,
    scales: &'a [usize],
    log: Log,
}

impl Simulation<'_> {
    /// Noise to add to the logarithm of a time. It is roughly normal with the standard deviation
    /// `spread`. With the probability `outlier_chance`, up to `max_outlier` is added.
    fn noise(&mut self, spread: f64, outlier_chance: f64, max_outlier: f64) -> f64 {
        let normal = 2.0 * (self.rng.next_f64() + self.rng.next_f64() + self.rng.next_f64() - 1.5);
        normal * spread
            + if self.rng.chance(outlier_chance) {
                max_outlier * self.rng.next_f64()
            } else {
                0.0
            }
    }
}

impl RoundRunner for Simulation<'_> {
    fn measure(&mut self, round: &Round<'_>) -> Result<RoundResult, Stopped> {
        let &Round {
            scale,
            candidates,
            blocks,
            confirmatory,
            ..
        } = round;
        let scale = self.scales[scale];
        let (mut outcomes, mut levels) = (Vec::new(), Vec::new());
        for &candidate in candidates {
            let truth = (self.truth)(candidate, scale, round);
            // Each process places each candidate's code and data differently.
            levels.push(
                truth
                    .as_ref()
                    .map_or(0.0, |ns| ns * self.noise(0.01, 0.02, 0.3).exp()),
            );
            outcomes.push(truth.err().unwrap_or(Outcome::Timed(Vec::new())));
        }
        // Half of the rounds that have a failure end at once, as they would after a crash.
        let crashed = outcomes
            .iter()
            .any(|outcome| matches!(outcome, Outcome::Failed))
            && self.rng.next_bool();
        let (mut drift, mut ns) = (self.noise(0.12, 0.0, 0.0), 2e6);
        let mut order: Vec<_> = (0..candidates.len()).collect();
        // The first block stands for validation and calibration.
        for block in 0..=if crashed { 0 } else { blocks } {
            self.rng.shuffle(&mut order);
            let round_number = self.log.rounds.len() as u32;
            for (turn, &position) in (0..).zip(&order) {
                drift += self.noise(0.006, 0.0, 0.0);
                let time = levels[position] * (drift + self.noise(0.015, 0.04, 1.0)).exp();
                ns += time.max(0.375e6);
                if let (Outcome::Timed(times), 1..) = (&mut outcomes[position], block) {
                    times.push(Sample::from(&Observation {
                        elapsed_us: time / 1e3,
                        block_id: Some(u64::from(round_number) * 100 + block as u64),
                        round: Some(round_number),
                        position: Some(turn),
                        ..Observation::default()
                    }));
                }
            }
        }
        let datasets = round.datasets.clone();
        self.log.rounds.push(LoggedRound {
            scale,
            candidates: candidates.to_vec(),
            blocks,
            datasets,
            confirmatory,
        });
        self.log.seconds += ns * 1e-9;
        Ok(RoundResult {
            outcomes,
            elapsed: Duration::from_secs_f64(ns * 1e-9),
            once: Duration::ZERO,
            batch_target_ns: 0.3e6,
        })
    }

    fn record(&mut self, step: TuningStep) -> Result<(), Stopped> {
        self.log.steps.push(step);
        Ok(())
    }
}

/// Tunes a space whose candidates are `0..n`.
pub(super) fn tune(
    space: CandidateSpace<usize>,
    scales: &[usize],
    seed: u64,
    truth: Truth<'_>,
) -> (Policy, Evidence, Log) {
    let space = space
        .into_search_space(scales.into(), scales.iter().map(usize::to_string).collect())
        .unwrap();
    let mut runner = Simulation {
        rng: Rng::new(!seed),
        truth,
        scales,
        log: Log::default(),
    };
    let defaults = SearchDefaults {
        seed,
        outliers: OutlierPolicy::default(),
        threshold_pct: 2.0,
        seconds: f64::INFINITY,
    };
    let (policy, evidence) = search(&space, defaults, &mut runner).unwrap();
    (policy, evidence, runner.log)
}
