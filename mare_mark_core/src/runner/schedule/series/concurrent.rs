//! Runs a round in which the two builds of one implementation run at once, on one core.

use super::round_plan::RoundPlan;
use super::turns::{SeriesData, TurnTaking};
use crate::model::{Phase, ValidationCoverage};
use crate::runner::schedule::batches::{
    BatchPlan, MIN_CALL_NS, Slot, block_start, order_of_turns, record_batch, slot_request,
};
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Roster, StepError};
use crate::runner::schedule::validation::validate;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchTime;

/// A block is repeated if a batch's time on the core is not known, and is given up after this many tries.
const TRIES: usize = 3;
/// The current build also runs alone in this many first rounds, and then once in this many rounds.
const ROUNDS_PER_CONTROL: u64 = 3;

/// Lets the operating system alternate the two builds every fraction of a millisecond, and compares the
/// times for which each had the core. Even the longest calls then see the machine in the same state.
///
/// The builds share the core's caches, so both may be slower than alone. Controls measure by how much.
pub struct Concurrent;

impl TurnTaking for Concurrent {
    fn run_round<'a>(
        &self,
        io: &mut CaseIo<'a, '_>,
        roster: &Roster<'a>,
        plan: &RoundPlan,
        data: &mut SeriesData,
    ) -> Result<(), StepError> {
        let case = roster.case();
        let mut workers = io.spawn(roster, plan.datasets.clone())?;
        if plan.validates {
            validate(&mut workers, io.sink)?;
        }
        let block_count = plan.normal.count + plan.long.count;
        let first_block_id = io.blocks.reserve(block_count, 1);
        let has_control =
            plan.index < ROUNDS_PER_CONTROL || plan.index.is_multiple_of(ROUNDS_PER_CONTROL);
        for (block_id, block) in (first_block_id..).zip(0..block_count) {
            let plans = &plan.blocks_of(block).batches;
            let start = block_start(&workers, plans, block);
            let mut batches = Vec::new();
            for (position, index) in (0..).zip(order_of_turns(case, plans.len(), block_id)) {
                let slot = Slot {
                    phase: Phase::Confirmatory,
                    block_id,
                    position,
                    start,
                };
                batches.push((plans[index], slot));
            }
            let Some(times) = time_block(&mut workers, &batches)? else {
                data.controls.rule_out_schedule();
                break;
            };
            for ((own, slot), time) in batches.into_iter().zip(times) {
                record_batch(&workers, &own, slot, time, &mut data.samples, io.sink)?;
                if has_control && block == 0 && own.participant.is_current() {
                    let alone = workers.time(own.participant, slot_request(case, &own, slot))?;
                    let call_ns = |ns: u64| (ns as f64 / own.iterations as f64).max(MIN_CALL_NS);
                    data.controls.add_concurrent(
                        own.participant,
                        call_ns(time.ns),
                        call_ns(alone.ns),
                    );
                }
            }
            if case.protocol.coverage == ValidationCoverage::EveryMeasurement {
                validate(&mut workers, io.sink)?;
            }
        }
        workers.shutdown()
    }
}

/// Runs the two batches of a block at once, and returns the time for which each had the core. Returns
/// `None` if a build has dropped out, or if those times stay unknown because a payload blocks.
fn time_block(
    workers: &mut RoundWorkers<'_>,
    batches: &[(BatchPlan, Slot)],
) -> Result<Option<[BatchTime; 2]>, StepError> {
    let &[first, second] = batches else {
        return Ok(None);
    };
    let requests = [first, second]
        .map(|(plan, slot)| (plan.participant, slot_request(&workers.case, &plan, slot)));
    for _ in 0..TRIES {
        let times = workers.time_concurrently(requests)?;
        if times.iter().all(|time| time.stall_ns.is_some()) {
            return Ok(Some(times.map(BatchTime::without_stalls)));
        }
    }
    Ok(None)
}
