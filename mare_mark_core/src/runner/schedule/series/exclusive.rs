//! Runs a round with one worker alive at a time.

use super::round_plan::RoundPlan;
use super::turns::{SeriesData, TurnTaking};
use crate::model::{Phase, ValidationCoverage};
use crate::runner::schedule::batches::{Slot, block_start, order_of_turns, run_batch, settle};
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Roster, StepError};
use crate::runner::schedule::validation::validate;

/// A participant settles for a benchmark's budget divided by this, before its batches are timed.
const SETTLE_BUDGET_DIVISOR: u32 = 100;

/// Gives each participant one long turn in a round: it settles into its steady state, and then runs
/// all of its batches. The order of the turns is balanced from round to round.
///
/// The first batch of every participant counts as one block, the second as the next, and so on.
pub struct Exclusive;

impl TurnTaking for Exclusive {
    fn run_round<'a>(
        &self,
        io: &mut CaseIo<'a, '_>,
        roster: &Roster<'a>,
        plan: &RoundPlan,
        data: &mut SeriesData,
    ) -> Result<(), StepError> {
        let case = roster.case();
        let mut round = io.spawner.begin_round(roster, plan.datasets.clone());
        round.reorder(&order_of_turns(case, round.waiting(), plan.index));
        let block_count = plan.normal.count + plan.long.count;
        let first_block_id = io.blocks.reserve(block_count, 1);
        let mut position = 0;
        while let Some(mut worker) = io.spawn_next(&mut round)? {
            if plan.validates {
                validate(&mut worker, io.sink)?;
            }
            // With two workers, this order changes half as often as theirs, so all combinations occur.
            for index in order_of_turns(case, worker.measured.len(), plan.index / 2) {
                let participant = worker.measured[index];
                let own = roster.measured().iter().position(|&it| it == participant);
                let own = own.expect("a worker times only participants of the roster");
                let settle_time = case.limits.budget() / SETTLE_BUDGET_DIVISOR;
                settle(&mut worker, &plan.normal.batches[own], settle_time)?;
                for (block_id, block) in (first_block_id..).zip(0..block_count) {
                    let batches = &plan.blocks_of(block).batches;
                    let slot = Slot {
                        phase: Phase::Confirmatory,
                        block_id,
                        position,
                        start: block_start(&worker, batches, block),
                    };
                    run_batch(&mut worker, &batches[own], slot, &mut data.samples, io.sink)?;
                    if case.protocol.coverage == ValidationCoverage::EveryMeasurement {
                        validate(&mut worker, io.sink)?;
                    }
                }
                position += 1;
            }
            worker.shutdown()?;
        }
        Ok(())
    }
}
