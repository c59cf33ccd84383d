//! The only way for the steps of a search to measure a round or to write to the record.
//!
//! A [`Session`] refuses a round that the budget cannot pay for, and updates what has been spent
//! and which candidates are eligible after each round. The steps can read both, but not change
//! them.

use super::{
    candidate_set::CandidateSet,
    eligibility::Eligibility,
    ratings::Timing,
    round::{Outcome, Round, RoundRunner, Stopped},
    search_space::SearchSpace,
    spending::{Cost, Spending},
};
use crate::analysis::EstimateSettings;
use crate::model::{Elimination, Standing, TuningStage, TuningStep};

/// Shorter times are raised to this, because zero has no logarithm.
const MIN_NS: f64 = 1e-3;

/// The most candidates that one event names. This keeps the lines of the record short.
const MAX_CANDIDATES_PER_EVENT: usize = 1_000;

/// A [`RoundRunner`], with the totals of the rounds that it has measured for one search.
pub(super) struct Session<'a> {
    runner: &'a mut dyn RoundRunner,
    /// The settings of every verdict. Their threshold is the least gain that may be claimed.
    verdict_settings: EstimateSettings,
    eligibility: Eligibility<'a>,
    spending: Spending,
    tried: CandidateSet,
    /// How many times work was left out because the budget did not allow it.
    budget_cuts: usize,
}

/// A session's totals when a stage began, from which the stage's own cost is computed.
pub(super) struct StageStart {
    stage: TuningStage,
    scale: usize,
    spent: Cost,
    budget_cuts: usize,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        space: &'a SearchSpace,
        runner: &'a mut dyn RoundRunner,
        verdict_settings: EstimateSettings,
    ) -> Self {
        Self {
            runner,
            verdict_settings,
            eligibility: Eligibility::new(space),
            spending: Spending::new(space.scales.len()),
            tried: CandidateSet::default(),
            budget_cuts: 0,
        }
    }

    pub(super) fn space(&self) -> &'a SearchSpace {
        self.eligibility.space
    }

    pub(super) fn verdict_settings(&self) -> EstimateSettings {
        self.verdict_settings
    }

    pub(super) fn eligibility(&self) -> &Eligibility<'a> {
        &self.eligibility
    }

    pub(super) fn spending(&self) -> &Spending {
        &self.spending
    }

    /// How many distinct candidates have been in a round.
    pub(super) fn tried_count(&self) -> usize {
        self.tried.len()
    }

    /// How many distinct candidates have failed.
    pub(super) fn failed_count(&self) -> usize {
        self.eligibility.failed().len()
    }

    /// Notes that a step left out some work because the budget did not allow it.
    pub(super) fn mark_cut_short(&mut self) {
        self.budget_cuts += 1;
    }

    pub(super) fn was_cut_short(&self) -> bool {
        self.budget_cuts > 0
    }

    /// Measures a round, and returns the timings of the candidates that were timed in it. Returns
    /// `None` without measuring if the round is expected to exceed `limit`.
    pub(super) fn measure(
        &mut self,
        round: &Round<'_>,
        limit: Cost,
    ) -> Result<Option<Vec<Timing>>, Stopped> {
        let (scale, candidates) = (round.scale, round.candidates);
        if !self
            .spending
            .can_afford(scale, candidates, round.blocks, 1, limit)
        {
            self.mark_cut_short();
            return Ok(None);
        }
        let result = self.runner.measure(round)?;
        self.spending.add_round(round, &result);
        self.tried.insert_all(candidates);

        let (mut timings, mut failed, mut unsupported) = (Vec::new(), Vec::new(), Vec::new());
        for (&candidate, outcome) in candidates.iter().zip(result.outcomes) {
            match outcome {
                Outcome::Timed(samples) if samples.is_empty() => {}
                Outcome::Timed(samples) => {
                    let mut log_ns = Vec::new();
                    for sample in &samples {
                        log_ns.push(sample.ns.max(MIN_NS).ln());
                    }
                    timings.push(Timing {
                        candidate,
                        log_ns,
                        samples,
                    });
                }
                Outcome::Failed => failed.push(candidate),
                Outcome::Unsupported => unsupported.push(candidate),
            }
        }
        self.eligibility.mark_failed(&failed);
        self.eligibility.mark_unsupported(&unsupported, scale);
        self.record_eliminated(scale, Elimination::Failed, &failed)?;
        self.record_eliminated(scale, Elimination::Unsupported, &unsupported)?;
        Ok(Some(timings))
    }

    pub(super) fn record(&mut self, step: TuningStep) -> Result<(), Stopped> {
        self.runner.record(step)
    }

    /// Records that `candidates` have left the search at `scale`. Records nothing if there are
    /// none.
    #[inline(never)]
    pub(super) fn record_eliminated(
        &mut self,
        scale: usize,
        reason: Elimination,
        candidates: &[usize],
    ) -> Result<(), Stopped> {
        let space = self.space();
        for chunk in candidates.chunks(MAX_CANDIDATES_PER_EVENT) {
            self.record(TuningStep::Eliminated {
                scale: space.scales[scale].clone(),
                reason,
                candidates: space.ids_of(chunk),
            })?;
        }
        Ok(())
    }

    /// Records the times of the candidates at `scale`.
    pub(super) fn record_standings(
        &mut self,
        scale: usize,
        standings: &[Standing],
    ) -> Result<(), Stopped> {
        for chunk in standings.chunks(MAX_CANDIDATES_PER_EVENT) {
            self.record(TuningStep::Standings {
                scale: self.space().scales[scale].clone(),
                standings: chunk.to_vec(),
            })?;
        }
        Ok(())
    }

    /// Starts counting the cost of a stage. Pass the result to [`end_stage`](Self::end_stage).
    pub(super) fn begin_stage(&self, stage: TuningStage, scale: usize) -> StageStart {
        StageStart {
            stage,
            scale,
            spent: self.spending.spent(),
            budget_cuts: self.budget_cuts,
        }
    }

    /// Records what a stage cost, and how many candidates entered it.
    #[inline(never)]
    pub(super) fn end_stage(
        &mut self,
        start: StageStart,
        candidates: usize,
    ) -> Result<(), Stopped> {
        let spent = self.spending.spent();
        self.record(TuningStep::Stage {
            scale: self.space().scales[start.scale].clone(),
            stage: start.stage,
            candidates,
            measurements: spent.measurements - start.spent.measurements,
            seconds: spent.seconds - start.spent.seconds,
            cut_short: self.budget_cuts > start.budget_cuts,
        })
    }
}
