//! Gives participants that are compared with each other the same number of calls in a batch.
//!
//! With equal counts, the batches of a block run on the same datasets and pay the same fixed costs.

use super::plan::BatchPlan;
use crate::model::{BatchPolicy, CompactSort};

/// Groups the plans as `policy` says, and gives each group the smallest count in it. Each warm-up
/// starts as a quarter of its batch.
pub fn share_iterations(plans: &mut [BatchPlan], policy: BatchPolicy, pool_size: u64) {
    let mut by_iterations: Vec<usize> = (0..plans.len()).collect();
    by_iterations.compact_sort_by_key(|&index| plans[index].iterations);
    // The first plan of each group, which is the one with the fewest iterations.
    let mut groups: Vec<BatchPlan> = Vec::new();
    for index in by_iterations {
        let plan = &mut plans[index];
        let group = groups.iter().find(|first| match policy {
            BatchPolicy::SharedSize => true,
            BatchPolicy::SimilarCost => {
                first.has_similar_cost(plan) && plan.iterations <= 4 * first.iterations
            }
            BatchPolicy::PerImplementation => {
                first.participant.implementation == plan.participant.implementation
                    && first.has_similar_cost(plan)
            }
        });
        if let Some(first) = group {
            plan.iterations = first.iterations;
        } else {
            plan.iterations = round_to_whole_passes(plan.iterations, pool_size, plan.chunk);
            groups.push(*plan);
        }
        plan.warmup = plan.iterations / 4;
    }
}

/// Lengthens each batch to at least a quarter of its warm-up. That adds little to the time of a
/// block, and a few calls timed after a long warm-up would be needlessly noisy. Plans that share a
/// count still share one afterwards.
pub fn grow_batches_with_warmups(plans: &mut [BatchPlan], policy: BatchPolicy, pool_size: u64) {
    let before = plans.to_vec();
    for plan in plans {
        let group = before.iter().filter(|other| {
            other.iterations == plan.iterations
                && (policy == BatchPolicy::SharedSize || other.has_similar_cost(plan))
        });
        if let Some(shortest) = group.min_by_key(|other| other.warmup) {
            let wanted = round_to_whole_passes(shortest.warmup / 4, pool_size, shortest.chunk);
            plan.iterations = plan.iterations.max(wanted);
        }
    }
}

/// Rounds `calls` to a multiple of the pool's size or of the chunk, whichever is the larger of those
/// that fit in `calls`. Whole passes over the pool give every dataset the same weight.
fn round_to_whole_passes(calls: u64, pool_size: u64, chunk: Option<u64>) -> u64 {
    let units = [pool_size, chunk.unwrap_or(1)].into_iter();
    let unit = units.filter(|&unit| unit <= calls).max().unwrap_or(1);
    (calls + unit / 2) / unit * unit
}
