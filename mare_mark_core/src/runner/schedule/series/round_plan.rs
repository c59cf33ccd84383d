//! Plans one round: its datasets, and how many blocks of which batches it runs.
//!
//! A *long* round adds a few blocks of very large batches to the normal ones. It makes enough calls in
//! one process to meet a cost that comes only once in thousands of calls.

use crate::model::{ExperimentDesign, Schedule};
use crate::runner::schedule::batches::{
    BatchPlan, block_wall_time, cycle_length, lengthen_for_long_round,
};
use crate::runner::schedule::exploration::Design;
use crate::runner::schedule::participants::Roster;
use crate::runner::schedule::workers::{DatasetRange, first_dataset_of_pool};
use std::time::Duration;

/// The most normal blocks in a round, before that is rounded to whole cycles.
const MAX_BLOCKS: usize = 24;
/// A round's blocks are kept few enough for about this many rounds to fit in the budget.
const TARGET_ROUNDS: u32 = 40;

/// A number of blocks that all have the same batches.
#[derive(Default)]
pub struct Blocks {
    pub batches: Vec<BatchPlan>,
    pub count: usize,
}

impl Blocks {
    pub fn wall_time(&self) -> Duration {
        block_wall_time(&self.batches) * self.count as u32
    }
}

/// Everything that one round is to measure.
pub struct RoundPlan {
    /// How many rounds of the case were finished before this one, not counting exploration.
    pub index: u64,
    pub datasets: DatasetRange,
    /// Whether the pool is validated before it is timed.
    pub validates: bool,
    pub normal: Blocks,
    /// The blocks that follow the normal ones. There are none unless the round is long.
    pub long: Blocks,
}

impl RoundPlan {
    /// Plans the round with this index, for a case whose whole budget is `budget`.
    pub fn new(
        design: &Design,
        roster: &Roster<'_>,
        budget: Duration,
        index: u64,
        is_long: bool,
    ) -> Self {
        let case = roster.case();
        let normal = normal_blocks(design, roster, budget);
        let long = if is_long {
            long_blocks(design, roster, budget)
        } else {
            Blocks::default()
        };
        // Each round has a pool of its own, and exploration used pool 0.
        let pool_number = index + 1;
        let datasets = match case.protocol.design {
            _ if case.plan.generator.is_none() => DatasetRange::new(0, design.pool_size),
            ExperimentDesign::FixedDataset => DatasetRange::new(0, design.pool_size),
            // Each block has one dataset to itself.
            ExperimentDesign::MultipleDatasets => {
                pool(pool_number, (normal.count + long.count) as u32)
            }
            _ => pool(pool_number, design.pool_size),
        };
        Self {
            index,
            datasets,
            validates: design.validates_each_round(),
            normal,
            long,
        }
    }

    /// Returns the blocks that the round's block number `block` is one of.
    pub fn blocks_of(&self, block: usize) -> &Blocks {
        if block < self.normal.count {
            &self.normal
        } else {
            &self.long
        }
    }
}

fn pool(number: u64, size: u32) -> DatasetRange {
    DatasetRange::new(first_dataset_of_pool(number, size), size)
}

/// Returns how many blocks it takes to balance the order of the batches. In the exclusive schedule,
/// the order changes only from round to round, and in the concurrent one it hardly matters.
fn blocks_per_cycle(design: &Design, batches: &[BatchPlan]) -> usize {
    match design.schedule {
        Schedule::Interleaved => cycle_length(batches.len()),
        Schedule::Exclusive | Schedule::Concurrent => 1,
    }
}

/// Plans whole cycles of blocks, and enough of them to justify the time that a round takes to set up.
/// If even one cycle would take over an eighth of the budget, the cycle is spread over several rounds.
fn normal_blocks(design: &Design, roster: &Roster<'_>, budget: Duration) -> Blocks {
    let batches = design.batches(roster);
    let block_time = block_wall_time(&batches).max(Duration::from_nanos(1));
    let blocks_in = |time: Duration| time.div_duration_f64(block_time) as usize;
    let cycle = blocks_per_cycle(design, &batches);
    let count = if blocks_in(budget / 8) < cycle {
        blocks_in(budget / 8).max(1)
    } else {
        let time = (budget / TARGET_ROUNDS).max(design.min_round_time);
        ((blocks_in(time).min(MAX_BLOCKS) + cycle / 2) / cycle).max(1) * cycle
    };
    Blocks { batches, count }
}

/// Plans the blocks that make a round long. There are none if nobody needs any.
///
/// Such large batches are noisy, but they are too few to move the median of the round.
pub fn long_blocks(design: &Design, roster: &Roster<'_>, budget: Duration) -> Blocks {
    let Blocks {
        mut batches,
        count: normal_count,
    } = normal_blocks(design, roster, budget);
    let count = blocks_per_cycle(design, &batches).min(normal_count);
    let benchmark_budget = roster.case().limits.budget();
    if lengthen_for_long_round(&mut batches, normal_count, count, benchmark_budget) {
        Blocks { batches, count }
    } else {
        Blocks::default()
    }
}
