//! Times blocks in running workers, and records each batch as an observation. A block is one batch of
//! each participant, all starting at the same dataset.

use super::order::{balanced_order, cycle_length};
use super::plan::BatchPlan;
use super::samples::Samples;
use crate::analysis::Sample;
use crate::event::Sink;
use crate::model::{Event, ExperimentDesign, Observation, OrderPolicy, Phase, ValidationCoverage};
use crate::runner::schedule::participants::StepError;
use crate::runner::schedule::validation::validate;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchRequest;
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
    fn reserve(&mut self, count: usize, cycle: usize) -> u64 {
        if count.is_multiple_of(cycle) {
            self.next = self.next.next_multiple_of(cycle as u64);
        }
        let first = self.next;
        self.next += count as u64;
        first
    }
}

/// Times and records blocks of one batch for each of `plans`.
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
    // In the design with multiple datasets, all calls of a block take the same single dataset.
    let pinned = case.protocol.design == ExperimentDesign::MultipleDatasets;
    // Otherwise a block starts about where the shortest batch of the one before ended. The stride is
    // odd, so that blocks start at every dataset of a pool whose size is a power of two.
    let shortest_batch = plans.iter().map(|plan| plan.iterations as usize).min();
    let stride = if pinned {
        1
    } else {
        shortest_batch.unwrap_or(1) | 1
    };

    for (block_id, block) in (first_id..).zip(blocks) {
        let start = block * stride % workers.datasets.count as usize;
        let order = match case.protocol.order {
            OrderPolicy::BalancedBlocks => {
                balanced_order(plans.len(), case.schedule_seed, block_id)
            }
            OrderPolicy::FixedOrder => (0..plans.len()).collect(),
        };
        for (position, index) in (0..).zip(order) {
            let plan = &plans[index];
            let request = BatchRequest {
                pinned,
                ..plan.request(start)
            };
            let time = workers.time(plan.participant, request)?;
            let observation = Observation {
                case: case.plan.id.clone(),
                implementation: case.name(plan.participant.implementation).to_owned(),
                scale: Some(case.scale_text().to_owned()),
                dataset_id: workers.datasets.first + start as u64,
                block_id: Some(block_id),
                phase,
                elapsed_us: time.ns as f64 / plan.iterations as f64 / 1e3,
                iterations: Some(plan.iterations),
                round: Some(workers.round),
                position: Some(position),
                build: plan.participant.build,
                batch_ns: Some(time.ns),
                warmup_iterations: plan.warmup,
                warmup_ns: time.warmup_ns,
                ..Observation::default()
            };
            samples.push(plan.participant, Sample::from(&observation));
            sink.emit(&Event::Observation(observation))?;
        }
        if case.protocol.coverage == ValidationCoverage::EveryMeasurement {
            validate(workers, sink)?;
        }
    }
    Ok(())
}
