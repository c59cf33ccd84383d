//! Lengthens the warm-up of a participant that the others slow down, for example by evicting its data
//! from the caches.
//!
//! The participants take turns. In its turn, one runs a normal batch, then many calls alone, and then
//! a second batch. If the first batch is slower than the second, the others slowed it down. The ratio
//! of the two is called its *penalty*.

use super::plan::{BatchPlan, CountEffect, MAX_ITERATIONS};
use super::repeated_ratios::{LARGE_RATIO, are_above};
use super::sharing::grow_batches_with_warmups;
use crate::runner::schedule::budget::Budget;
use crate::runner::schedule::participants::StepError;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchRequest;
use crate::stats;

/// A ratio up to this counts as no penalty.
const TOLERANCE: f64 = 1.03;
/// The smallest penalty that rules interleaving out.
pub const MIN_REPORTED_PENALTY: f64 = 1.05;

/// After this many passes over the pool, the caches are as warm as they get. More passes only teach
/// the inputs to the branch predictor: 55 passes halved the time to sort 16 words, by an amount that
/// differed in every process.
const MAX_POOL_PASSES: u64 = 2;

/// Lengthens each plan's warm-up until its participant is no slower among the others than alone, or
/// until the budget allows no more. A penalty that remains is stored in the plan.
pub fn lengthen_warmups(
    workers: &mut RoundWorkers<'_>,
    plans: &mut [BatchPlan],
    budget: &Budget<'_>,
) -> Result<(), StepError> {
    let deadline = budget.spent() + budget.total() / 3;
    let pool_size = workers.datasets.count as usize;
    let limits = WarmupLimits::new(workers);
    let is_interleaved = plans.len() > 1 && workers.case.plan.threads.is_none();

    // For each plan that is still being tested, this has the ratios seen with its present warm-up.
    let mut open_tests: Vec<Option<Vec<f64>>> = Vec::new();
    for plan in &*plans {
        let may_grow = is_interleaved && limits.takes_turns(plan) && plan.warmup < limits.max_calls;
        open_tests.push(may_grow.then(Vec::new));
    }
    let mut start = 0;
    while open_tests.iter().any(Option::is_some) && budget.spent() < deadline {
        for (plan, test) in plans.iter_mut().zip(&mut open_tests) {
            if !limits.takes_turns(plan) {
                continue;
            }
            // A participant whose test is over still runs, because it may slow the others down.
            start = (start + plan.iterations as usize) % pool_size;
            let request = plan.request(start);
            let among_others_ns = workers.time(plan.participant, request)?.ns.max(1);
            let Some(ratios) = test else { continue };
            let after_running_alone = BatchRequest {
                warmup: limits.calls_alone(plan),
                ..request
            };
            let alone_ns = workers
                .time(plan.participant, after_running_alone)?
                .ns
                .max(1);
            ratios.push(among_others_ns as f64 / alone_ns as f64);

            let Some(has_penalty) = are_above(ratios, TOLERANCE) else {
                continue;
            };
            // The penalty stays in the plan until a test with a longer warm-up finds it gone.
            plan.interleaving_penalty =
                stats::median(ratios).filter(|&ratio| has_penalty && ratio > MIN_REPORTED_PENALTY);
            let longer = limits.longer_warmup(plan);
            *test = None;
            if has_penalty && longer > plan.warmup {
                plan.warmup = longer;
                *test = Some(Vec::new());
            }
        }
    }
    share_warmups_between_builds(plans);
    grow_batches_with_warmups(plans, workers.case.protocol.batch, pool_size as u64);
    Ok(())
}

/// The bounds on warm-ups, and on the runs alone that test them.
struct WarmupLimits {
    /// The budget of one benchmark.
    budget_ns: f64,
    pool_size: u64,
    /// The most calls in a warm-up or a run alone.
    max_calls: u64,
}

impl WarmupLimits {
    fn new(workers: &RoundWorkers<'_>) -> Self {
        let pool_size = u64::from(workers.datasets.count);
        Self {
            budget_ns: workers.case.limits.budget().as_nanos() as f64,
            pool_size,
            // A function with a single input may work through data of its own, of unknown size.
            max_calls: match pool_size {
                ..=1 => 16 * MAX_ITERATIONS,
                _ => MAX_POOL_PASSES * pool_size,
            },
        }
    }

    fn max_warmup_ns(&self) -> f64 {
        self.budget_ns / 100.0
    }

    /// A call that is longer than the longest warm-up warms the caches by itself, and is not tested.
    /// Neither is a participant whose count was chosen for other reasons than its speed.
    fn takes_turns(&self, plan: &BatchPlan) -> bool {
        plan.call_wall_ns <= self.max_warmup_ns() && plan.count_effect == CountEffect::None
    }

    /// Returns how many calls a participant makes alone before its second batch.
    fn calls_alone(&self, plan: &BatchPlan) -> u64 {
        let wanted = (8 * plan.warmup).max(MAX_POOL_PASSES * self.pool_size);
        let affordable_ns = (wanted as f64 * plan.call_wall_ns)
            .clamp(self.budget_ns / 400.0, self.budget_ns / 50.0);
        ((affordable_ns / plan.call_wall_ns) as u64).clamp(2, self.max_calls)
    }

    /// Returns the next warm-up to try. It is no longer than the present one if that is at a limit.
    fn longer_warmup(&self, plan: &BatchPlan) -> u64 {
        let is_large = plan.interleaving_penalty > Some(LARGE_RATIO);
        let factor = if is_large { 8 } else { 4 };
        (factor * plan.warmup)
            .max(1)
            .min((self.max_warmup_ns() / plan.call_wall_ns) as u64)
            .min(self.max_calls)
    }
}

/// Gives both builds of an implementation the longer of their warm-ups, so that they do the same.
fn share_warmups_between_builds(plans: &mut [BatchPlan]) {
    for pair in plans.chunk_by_mut(BatchPlan::should_match) {
        let longest = pair.iter().map(|plan| plan.warmup).max().unwrap_or(0);
        pair.iter_mut().for_each(|plan| plan.warmup = longest);
    }
}
