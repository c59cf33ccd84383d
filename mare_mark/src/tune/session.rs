//! Runs a search's rounds within its budget, and remembers who is out.

use super::{
    round::{Datasets, Outcome, Round, RoundRunner, Stopped},
    space::SearchSpace,
};
use crate::model::{Elimination, Standing, TuningStep};
use std::collections::{HashMap, HashSet};

/// The most candidates in a round. Times drift within a long block, so only near neighbours can be compared.
pub(crate) const MAX_CANDIDATES_PER_ROUND: usize = 12;

/// The blocks in a round of a final or a holdout, where the budget allows.
const FULL_BLOCKS: usize = 6;

/// About how long the runner makes a batch of short calls.
const BATCH_SECONDS: f64 = 0.3e-3;

/// A round may take this many times as long as the last one suggests, since the machine's speed drifts.
const CAUTION: f64 = 1.3;

/// Stands in for a time of zero, which has no logarithm.
const MIN_NS: f64 = 1e-3;

/// The most candidates in one event, which keeps a line of the record short.
pub(super) const MAX_PER_EVENT: usize = 1_000;

/// A running total, or a limit on one.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spend {
    pub(super) measurements: u64,
    pub(super) seconds: f64,
}

/// What the latest round at a scale says about the cost of the next, in seconds.
#[derive(Default)]
struct Pace {
    /// Everything but the timed batches, and how many candidates shared it.
    overhead: (f64, usize),
    batches: HashMap<usize, f64>,
    /// The guess for a candidate that has not run.
    typical_batch: f64,
}

/// The candidates that finished a round, each with the logarithm of its time in every block.
pub(super) type Timings = Vec<(usize, Vec<f64>)>;

pub(super) struct Session<'a> {
    pub(super) field: &'a SearchSpace,
    pub(super) machine: &'a mut dyn RoundRunner,
    /// How near the fastest a time must be to tie, in percent.
    pub(super) tie_pct: f64,
    /// How large a gain must be to count, in percent.
    pub(super) threshold_pct: f64,
    pub(super) spent: Spend,
    pub(super) cut_short: bool,
    pub(super) tried: HashSet<usize>,
    pub(super) failed: HashSet<usize>,
    /// Pairs of a candidate and a scale.
    unsupported: HashSet<(usize, usize)>,
    paces: HashMap<usize, Pace>,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        field: &'a SearchSpace,
        machine: &'a mut dyn RoundRunner,
        case_threshold_pct: f64,
    ) -> Self {
        let chosen = field.settings.objective.threshold_pct;
        let tie_share = if field.secondary_name().is_some() {
            1.0
        } else {
            0.5
        };
        Self {
            field,
            machine,
            tie_pct: chosen.unwrap_or(case_threshold_pct * tie_share),
            threshold_pct: chosen.unwrap_or(case_threshold_pct),
            spent: Spend::default(),
            cut_short: false,
            tried: HashSet::new(),
            failed: HashSet::new(),
            unsupported: HashSet::new(),
            paces: HashMap::new(),
        }
    }

    /// Whether nothing so far keeps `candidate` from being chosen at `scale`.
    pub(super) fn allows(&self, candidate: usize, scale: usize) -> bool {
        !self.failed.contains(&candidate)
            && !self.unsupported.contains(&(candidate, scale))
            && self.field.fits_workspace(candidate, scale)
    }

    pub(super) fn standing(&self, candidate: usize, scale: usize, log_ns: f64) -> Standing {
        Standing::new(
            &self.field.ids[candidate],
            log_ns.exp(),
            self.field.secondary(candidate, scale),
        )
    }

    pub(super) fn fresh_datasets(&self) -> Datasets {
        Datasets::Fresh {
            first: self.field.settings.holdout.first_free_dataset(),
        }
    }

    /// The limit that allows `fraction` of what is left below `limit`.
    pub(super) fn share(&self, limit: Spend, fraction: f64) -> Spend {
        let left = limit.measurements.saturating_sub(self.spent.measurements);
        Spend {
            measurements: self.spent.measurements + left.min((left as f64 * fraction) as u64),
            seconds: self.spent.seconds + (limit.seconds - self.spent.seconds) * fraction,
        }
    }

    /// Whether timing `blocks` batches of each candidate, `times` over, is expected to stay within `limit`.
    pub(super) fn affords(
        &self,
        scale: usize,
        candidates: &[usize],
        blocks: usize,
        times: usize,
        limit: Spend,
    ) -> bool {
        let seconds = self.paces.get(&scale).map_or(0.0, |pace| {
            let batches: f64 = candidates
                .iter()
                .map(|c| pace.batches.get(c).unwrap_or(&pace.typical_batch))
                .sum();
            let (overhead, sharing) = pace.overhead;
            overhead * (candidates.len() as f64 / sharing as f64).max(1.0) + batches * blocks as f64
        });
        let measurements = candidates
            .len()
            .saturating_mul(blocks)
            .saturating_mul(times) as u64;
        self.spent.measurements.saturating_add(measurements) <= limit.measurements
            && self.spent.seconds + seconds * CAUTION * (times as f64) < limit.seconds
    }

    /// The blocks for the next of `rounds` more rounds. The round is the unit of evidence, so blocks are given up first.
    pub(super) fn blocks_for(
        &self,
        scale: usize,
        candidates: &[usize],
        rounds: usize,
        limit: Spend,
    ) -> usize {
        let is_unknown = limit.seconds.is_finite() && !self.paces.contains_key(&scale);
        let fits =
            |&blocks: &usize| !is_unknown && self.affords(scale, candidates, blocks, rounds, limit);
        (2..=FULL_BLOCKS).rev().step_by(2).find(fits).unwrap_or(2)
    }

    /// Measures a round, unless that would pass `limit`.
    pub(super) fn measure(
        &mut self,
        round: &Round<'_>,
        limit: Spend,
    ) -> Result<Option<Timings>, Stopped> {
        let scale = round.scale;
        if !self.affords(scale, round.candidates, round.blocks, 1, limit) {
            self.cut_short = true;
            return Ok(None);
        }
        let measured = self.machine.measure(round)?;
        self.spent.measurements += (round.candidates.len() * round.blocks) as u64;
        self.spent.seconds += measured.elapsed.as_secs_f64();
        self.tried.extend(round.candidates);

        let (mut timings, mut failed, mut unsupported) = (Timings::new(), Vec::new(), Vec::new());
        let (pace, mut block_seconds) = (self.paces.entry(scale).or_default(), 0.0);
        for (&candidate, outcome) in round.candidates.iter().zip(measured.outcomes) {
            match outcome {
                Outcome::Timed(times) if times.is_empty() => {}
                Outcome::Timed(times) => {
                    let batch =
                        (times.iter().sum::<f64>() / times.len() as f64 * 1e-9).max(BATCH_SECONDS);
                    pace.batches.insert(candidate, batch);
                    block_seconds += batch;
                    timings.push((
                        candidate,
                        times.iter().map(|ns| ns.max(MIN_NS).ln()).collect(),
                    ));
                }
                Outcome::Failed => failed.push(candidate),
                Outcome::Unsupported => unsupported.push(candidate),
            }
        }
        // A round that waited for a timeout says nothing about the next.
        if failed.is_empty() || pace.overhead.1 == 0 {
            let overhead = measured.elapsed.saturating_sub(measured.once).as_secs_f64()
                - block_seconds * round.blocks as f64;
            pace.overhead = (
                if failed.is_empty() {
                    overhead.max(0.0)
                } else {
                    0.0
                },
                round.candidates.len(),
            );
            pace.typical_batch = block_seconds / timings.len().max(1) as f64;
        }

        self.failed.extend(&failed);
        self.unsupported
            .extend(unsupported.iter().map(|&candidate| (candidate, scale)));
        self.eliminate(scale, Elimination::Failed, &failed)?;
        self.eliminate(scale, Elimination::Unsupported, &unsupported)?;
        Ok(Some(timings))
    }

    pub(super) fn eliminate(
        &mut self,
        scale: usize,
        reason: Elimination,
        candidates: &[usize],
    ) -> Result<(), Stopped> {
        candidates.chunks(MAX_PER_EVENT).try_for_each(|chunk| {
            let candidates = chunk
                .iter()
                .map(|&candidate| self.field.ids[candidate].clone())
                .collect();
            self.machine.record(TuningStep::Eliminated {
                scale: self.field.scales[scale].clone(),
                reason,
                candidates,
            })
        })
    }
}
