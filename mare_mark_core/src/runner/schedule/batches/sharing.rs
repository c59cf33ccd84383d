//! Gives participants that are compared with each other the same number of calls in a batch.
//!
//! With equal counts, the batches of a block run on the same datasets and pay the same fixed costs.

use super::plan::{BatchPlan, CountEffect};
use crate::model::{BatchPolicy, CompactSort};

/// The most that a batch is multiplied by for another schedule.
const MAX_LENGTHENING: u64 = 1_024;

/// Groups the plans as `policy` says, and gives each group the smallest count in it. Each warm-up
/// starts as a quarter of its batch.
///
/// Where the time per call depends on the count, only the two builds of that implementation share
/// one. See [`share_count_between_builds`].
pub fn share_iterations(plans: &mut [BatchPlan], policy: BatchPolicy, pool_size: u64) {
    for builds in plans.chunk_by_mut(BatchPlan::is_same_implementation) {
        share_count_between_builds(builds);
    }
    share_count_between_growing(plans);
    let mut by_iterations: Vec<usize> = (0..plans.len()).collect();
    by_iterations.retain(|&index| plans[index].count_effect == CountEffect::None);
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
    match_builds(plans);
}

/// Gives a baseline the batches of the current build, unless one of them is far slower.
fn match_builds(plans: &mut [BatchPlan]) {
    for builds in plans.chunk_by_mut(BatchPlan::should_match) {
        let (iterations, warmup) = (builds[0].iterations, builds[0].warmup);
        for plan in builds {
            (plan.iterations, plan.warmup) = (iterations, warmup);
        }
    }
}

/// If the time per call of an implementation depends on the count in either build, gives both builds
/// that count, so that the comparison does not depend on it. If both builds have such a count, the
/// larger is used. A build for which the count would be far too slow keeps its own.
fn share_count_between_builds(builds: &mut [BatchPlan]) {
    let dependent = builds
        .iter()
        .filter(|it| it.count_effect != CountEffect::None);
    let Some(&longest) = dependent.max_by_key(|it| it.iterations) else {
        return;
    };
    if longest.count_effect == CountEffect::IgnoresCount {
        return;
    }
    for plan in builds {
        let takes_count = match plan.count_effect {
            CountEffect::IgnoresCount => false,
            CountEffect::None => plan.can_afford(&longest),
            CountEffect::NeedsLongBatches | CountEffect::SlowsWithEachCall => true,
        };
        if takes_count {
            plan.count_effect = longest.count_effect;
            plan.iterations = longest.iterations;
            plan.warmup = plan.iterations / 4;
        }
    }
}

/// Gives all participants whose calls keep getting slower the smallest of their counts. Their times
/// can be compared only after the same number of calls.
fn share_count_between_growing(plans: &mut [BatchPlan]) {
    let is_growing = |plan: &BatchPlan| plan.count_effect == CountEffect::SlowsWithEachCall;
    let growing = plans.iter().filter(|it| is_growing(it));
    if let Some(fewest) = growing.map(|it| it.iterations).min() {
        for plan in plans.iter_mut().filter(|it| is_growing(it)) {
            (plan.iterations, plan.warmup) = (fewest, fewest / 4);
        }
    }
}

/// Lengthens each batch to at least a quarter of its warm-up. That adds little to the time of a
/// block, and a few calls timed after a long warm-up would be needlessly noisy. Plans that share a
/// count still share one afterwards.
pub fn grow_batches_with_warmups(plans: &mut [BatchPlan], policy: BatchPolicy, pool_size: u64) {
    let before = plans.to_vec();
    for plan in plans
        .iter_mut()
        .filter(|it| it.count_effect == CountEffect::None)
    {
        let group = before.iter().filter(|other| {
            other.iterations == plan.iterations
                && (policy == BatchPolicy::SharedSize || other.has_similar_cost(plan))
        });
        if let Some(shortest) = group.min_by_key(|other| other.warmup) {
            let wanted = round_to_whole_passes(shortest.warmup / 4, pool_size, shortest.chunk);
            plan.iterations = plan.iterations.max(wanted);
        }
    }
    match_builds(plans);
}

/// Makes each batch a multiple of itself that takes about `target_ns`, and removes a warm-up that
/// only interleaving needed. Builds that have the same count keep the same count, even if a busy
/// machine has put their estimates far apart.
pub fn lengthen_batches(plans: &mut [BatchPlan], target_ns: f64) {
    let share_count =
        |a: &BatchPlan, b: &BatchPlan| a.is_same_implementation(b) && a.iterations == b.iterations;
    for builds in plans.chunk_by_mut(share_count) {
        let longest_ns = builds.iter().map(BatchPlan::batch_ns).fold(1.0, f64::max);
        let factor = ((target_ns / longest_ns) as u64).clamp(1, MAX_LENGTHENING);
        // With equal estimates, both builds also make the same calls while they settle.
        let slowest = |ns: fn(&BatchPlan) -> f64| builds.iter().map(ns).fold(0.0, f64::max);
        let (call_ns, call_wall_ns) = (slowest(|it| it.call_ns), slowest(|it| it.call_wall_ns));
        for plan in builds {
            if plan.allows_long_runs() {
                plan.iterations *= factor;
            }
            (plan.call_ns, plan.call_wall_ns) = (call_ns, call_wall_ns);
            // A queue may empty a little between two batches, and the warm-up fills it again.
            let is_fast_at_first = plan.interleaving_penalty.is_some_and(|it| it < 1.0);
            plan.warmup = if is_fast_at_first {
                plan.iterations / 4
            } else {
                0
            };
            plan.target_ns = plan.target_ns.max(target_ns);
            plan.interleaving_penalty = None;
        }
    }
}

/// Lengthens each warm-up to as many calls as its batch has, or to as many as take `max_ns` if that is
/// fewer. A participant whose count was chosen for other reasons than its speed keeps its warm-up.
pub fn warm_up_like_batches(plans: &mut [BatchPlan], max_ns: f64) {
    for plan in plans {
        if plan.count_effect == CountEffect::None {
            let affordable = (max_ns / plan.call_cost_ns()) as u64;
            plan.warmup = plan.warmup.max(affordable.min(plan.iterations));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::schedule::participants::Participant;

    fn plan(build: usize, iterations: u64, call_ns: f64) -> BatchPlan {
        BatchPlan {
            participant: Participant::current(0).in_build(build),
            iterations,
            warmup: 0,
            chunk: None,
            call_ns,
            call_wall_ns: call_ns,
            fastest_call_ns: call_ns,
            are_stalls_known: false,
            count_effect: CountEffect::None,
            target_ns: 60_000.0,
            setup_ns: None,
            calibration_steps: 1,
            interleaving_penalty: None,
        }
    }

    #[test]
    fn builds_are_lengthened_alike_if_they_share_a_count() {
        let counts = |mut plans: [BatchPlan; 2]| {
            lengthen_batches(&mut plans, 1e6);
            plans.map(|it| it.iterations)
        };
        assert_eq!(counts([plan(0, 1, 2e4), plan(1, 1, 5e5)]), [2, 2]);
        assert_eq!(counts([plan(0, 5, 2e4), plan(1, 1, 5e5)]), [50, 2]);
    }

    #[test]
    fn a_warm_up_is_as_long_as_its_batch_unless_that_is_slow() {
        let mut growing = plan(0, 10, 1e3);
        growing.count_effect = CountEffect::SlowsWithEachCall;
        let mut plans = [plan(0, 20, 4e4), plan(0, 20, 2e5), plan(0, 1, 2e6), growing];
        warm_up_like_batches(&mut plans, 1e6);
        assert_eq!(plans.map(|it| it.warmup), [20, 5, 0, 0]);
    }
}
