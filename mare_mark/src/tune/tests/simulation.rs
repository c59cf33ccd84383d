//! A seeded machine with the noise of a shared virtual one.

use crate::{
    generator::Rng,
    model::{Evidence, Policy, TuningStep},
    tune::{
        CandidateSpace,
        round::{Datasets, Outcome, Round, RoundResult, RoundRunner, Stopped},
        search::{SearchDefaults, search},
    },
};
use std::time::Duration;

/// What a candidate does in a round: takes so many nanoseconds, or gives another outcome.
pub(super) type Truth<'a> = &'a dyn Fn(usize, usize, &Round<'_>) -> Result<f64, Outcome>;

pub(super) struct Logged {
    pub(super) scale: usize,
    pub(super) candidates: Vec<usize>,
    pub(super) blocks: usize,
    pub(super) datasets: Datasets,
    pub(super) confirmatory: bool,
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) rounds: Vec<Logged>,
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
    /// A logarithm with the standard deviation `spread`, which with the chance `wild` is up to `by` higher.
    fn noise(&mut self, spread: f64, wild: f64, by: f64) -> f64 {
        let bell = 2.0 * (self.rng.next_f64() + self.rng.next_f64() + self.rng.next_f64() - 1.5);
        bell * spread
            + if self.rng.chance(wild) {
                by * self.rng.next_f64()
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
        // A failure ends every other round that it happens in, as a crash would.
        let crashed = outcomes
            .iter()
            .any(|outcome| matches!(outcome, Outcome::Failed))
            && self.rng.next_bool();
        let (mut drift, mut ns) = (self.noise(0.12, 0.0, 0.0), 2e6);
        let mut order: Vec<_> = (0..candidates.len()).collect();
        // The first block stands for validation and calibration.
        for block in 0..=if crashed { 0 } else { blocks } {
            self.rng.shuffle(&mut order);
            for &side in &order {
                drift += self.noise(0.006, 0.0, 0.0);
                let time = levels[side] * (drift + self.noise(0.015, 0.04, 1.0)).exp();
                ns += time.max(0.375e6);
                if let (Outcome::Timed(times), 1..) = (&mut outcomes[side], block) {
                    times.push(time);
                }
            }
        }
        let datasets = round.datasets.clone();
        self.log.rounds.push(Logged {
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
    let (_, field) = space
        .compile(scales.into(), scales.iter().map(usize::to_string).collect())
        .unwrap();
    let mut machine = Simulation {
        rng: Rng::new(!seed),
        truth,
        scales,
        log: Log::default(),
    };
    let defaults = SearchDefaults {
        seed,
        threshold_pct: 2.0,
        seconds: f64::INFINITY,
    };
    let (policy, evidence) = search(&field, defaults, &mut machine).unwrap();
    (policy, evidence, machine.log)
}
