//! Times blocks in running workers, and records each batch as an observation. A block is one batch of
//! each participant, all starting at the same dataset.

use super::order::{balanced_order, cycle_length};
use super::plan::BatchPlan;
use super::samples::Samples;
use crate::analysis::Sample;
use crate::event::Sink;
use crate::model::{Event, ExperimentDesign, Observation, OrderPolicy, Phase, ValidationCoverage};
use crate::runner::schedule::participants::StepError;
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::validation::validate;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::{BatchRequest, BatchTime};
use std::ops::Range;

/// Gives each block of a case a number of its own. The number pairs the block's observations in the
/// record, and selects the order of its batches.
#[derive(Default)]
pub struct BlockCounter {
    next: u64,
}

impl BlockCounter {
    /// Reserves `count` numbers and returns the first. If they make whole cycles of `cycle` blocks,
    /// they begin at the start of a cycle, so that their order is balanced.
    pub fn reserve(&mut self, count: usize, cycle: usize) -> u64 {
        if count.is_multiple_of(cycle) {
            self.next = self.next.next_multiple_of(cycle as u64);
        }
        let first = self.next;
        self.next += count as u64;
        first
    }
}

/// Times and records blocks of one batch for each of `plans`, with the participants alternating.
///
/// `blocks` counts the blocks within the round, and decides where in the pool each starts. Samples are
/// added to `samples` as they are recorded, so the two agree even if a participant fails midway.
pub fn run_blocks(
    workers: &mut RoundWorkers<'_>,
    plans: &[BatchPlan],
    blocks: Range<usize>,
    phase: Phase,
    counter: &mut BlockCounter,
    samples: &mut Samples,
    sink: &mut dyn Sink,
) -> Result<(), StepError> {
    let case = workers.case;
    let first_id = counter.reserve(blocks.len(), cycle_length(plans.len()));
    for (block_id, block) in (first_id..).zip(blocks) {
        let start = block_start(workers, plans, block);
        let order = order_of_turns(&case, plans.len(), block_id);
        for (position, index) in (0..).zip(order) {
            let slot = Slot {
                phase,
                block_id,
                position,
                start,
            };
            run_batch(workers, &plans[index], slot, samples, sink)?;
        }
        if case.protocol.coverage == ValidationCoverage::EveryMeasurement {
            validate(workers, sink)?;
        }
    }
    Ok(())
}

/// Returns the order in which `count` participants or workers take their turn number `turn`.
pub fn order_of_turns(case: &ScaledCase<'_>, count: usize, turn: u64) -> Vec<usize> {
    match case.protocol.order {
        OrderPolicy::BalancedBlocks => balanced_order(count, case.schedule_seed, turn),
        OrderPolicy::FixedOrder => (0..count).collect(),
    }
}

/// Returns where in the pool the batches of a round's block number `block` start. `plans` has the
/// plan of every participant in the block.
pub fn block_start(workers: &RoundWorkers<'_>, plans: &[BatchPlan], block: usize) -> usize {
    // A block starts about where the shortest batch of the one before ended. The stride is odd, so
    // that blocks start at every dataset of a pool whose size is a power of two.
    let shortest_batch = plans.iter().map(|plan| plan.iterations as usize).min();
    let stride = if has_one_dataset_per_block(&workers.case) {
        1
    } else {
        shortest_batch.unwrap_or(1) | 1
    };
    block * stride % workers.datasets.count as usize
}

fn has_one_dataset_per_block(case: &ScaledCase<'_>) -> bool {
    case.protocol.design == ExperimentDesign::MultipleDatasets
}

/// The place of one batch in the experiment.
#[derive(Clone, Copy)]
pub struct Slot {
    pub phase: Phase,
    pub block_id: u64,
    /// How many batches of the block ran before this one.
    pub position: u32,
    /// The position in the pool of the batch's first input.
    pub start: usize,
}

/// Times one batch, records it, and adds it to `samples`.
pub fn run_batch(
    workers: &mut RoundWorkers<'_>,
    plan: &BatchPlan,
    slot: Slot,
    samples: &mut Samples,
    sink: &mut dyn Sink,
) -> Result<(), StepError> {
    let request = slot_request(&workers.case, plan, slot);
    let time = workers.time_for_record(plan.participant, request)?;
    record_batch(workers, plan, slot, time, samples, sink)
}

/// Returns the request for the batch of `plan` in `slot`.
pub fn slot_request(case: &ScaledCase<'_>, plan: &BatchPlan, slot: Slot) -> BatchRequest {
    BatchRequest {
        pinned: has_one_dataset_per_block(case),
        ..plan.request(slot.start)
    }
}

/// Records a batch that took `time`, and adds it to `samples`.
pub fn record_batch(
    workers: &RoundWorkers<'_>,
    plan: &BatchPlan,
    slot: Slot,
    time: BatchTime,
    samples: &mut Samples,
    sink: &mut dyn Sink,
) -> Result<(), StepError> {
    let case = workers.case;
    let observation = Observation {
        case: case.plan.id.clone(),
        implementation: case.name(plan.participant.implementation).to_owned(),
        scale: Some(case.scale_text().to_owned()),
        dataset_id: workers.datasets.first + slot.start as u64,
        block_id: Some(slot.block_id),
        phase: slot.phase,
        elapsed_us: time.ns as f64 / plan.iterations as f64 / 1e3,
        iterations: Some(plan.iterations),
        round: Some(workers.round),
        position: Some(slot.position),
        build: plan.participant.build,
        batch_ns: Some(time.ns),
        warmup_iterations: plan.warmup,
        warmup_ns: time.warmup_ns,
        stall_ns: time.stall_ns.map(|(timed, _)| timed),
        warmup_stall_ns: time.stall_ns.map_or(0, |(_, warmup)| warmup),
        amount: time.amount,
        ..Observation::default()
    };
    samples.push(plan.participant, Sample::from(&observation));
    Ok(sink.emit(&Event::Observation(observation))?)
}
