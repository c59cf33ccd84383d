//! Runs a round with all of its workers alive, taking turns after every batch.

use super::round_plan::RoundPlan;
use super::turns::{SeriesData, TurnTaking};
use crate::model::Phase;
use crate::runner::schedule::batches::run_blocks;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Roster, StepError};
use crate::runner::schedule::validation::validate;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchRequest;

/// Alternates short batches of all participants. The batches of a block run within a millisecond or
/// so of each other, so a change in the machine's speed affects them alike.
pub struct Interleaved;

impl TurnTaking for Interleaved {
    fn run_round<'a>(
        &self,
        io: &mut CaseIo<'a, '_>,
        roster: &Roster<'a>,
        plan: &RoundPlan,
        data: &mut SeriesData,
    ) -> Result<(), StepError> {
        let mut workers = io.spawn(roster, plan.datasets.clone())?;
        if plan.validates {
            validate(&mut workers, io.sink)?;
        }
        touch_pages(&mut workers, plan)?;
        let mut run = |workers: &mut _, batches: &_, blocks, samples: &mut _| {
            let phase = Phase::Confirmatory;
            run_blocks(
                workers,
                batches,
                blocks,
                phase,
                &mut io.blocks,
                samples,
                io.sink,
            )
        };
        let (normal, long) = (&plan.normal, &plan.long);
        run(
            &mut workers,
            &normal.batches,
            0..normal.count,
            &mut data.samples,
        )?;
        data.controls
            .measure(&mut workers, &normal.batches, &data.samples)?;
        let long_blocks = normal.count..normal.count + long.count;
        run(&mut workers, &long.batches, long_blocks, &mut data.samples)?;
        workers.shutdown()
    }
}

/// Runs one batch of each participant and discards its time. A new process takes page faults on its
/// first calls, and those are not a cost of the code. A participant is skipped if its batch is slow,
/// or if it is a single long call, which validation has made already.
fn touch_pages(workers: &mut RoundWorkers<'_>, round: &RoundPlan) -> Result<(), StepError> {
    let budget = workers.case.limits.budget();
    for plan in &round.normal.batches {
        let is_repeat = round.validates && plan.iterations == 1;
        if plan.wall_time() < budget / if is_repeat { 1_000 } else { 50 } {
            let request = BatchRequest {
                warmup: 0,
                ..plan.request(0)
            };
            workers.time(plan.participant, request)?;
        }
    }
    Ok(())
}
