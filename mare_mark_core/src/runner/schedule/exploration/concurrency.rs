//! Decides whether the two builds of a benchmark can run at once, on one core.

use crate::runner::schedule::batches::{BatchPlan, block_wall_time};
use crate::runner::schedule::scaled_case::ScaledCase;

/// The shortest batch that gains from running at once. On a shared machine, that divided the spread of
/// the ratio by two to four for calls of 40 ms, and changed nothing for calls of 4 ms.
pub const MIN_CONCURRENT_BATCH_NS: f64 = 8_000_000.0;
/// The slower build runs the end of its batch alone, so the two must take about equally long. A larger
/// difference is easy to find in turns.
const MAX_COST_FACTOR: f64 = 1.5;
/// A call takes twice as long on a shared core, so it must be well within the timeout.
const MIN_TIMEOUT_FACTOR: u32 = 4;

/// Returns whether the concurrent schedule is possible for `plans`, and either wanted or useful.
///
/// It compares only two builds of one implementation. Different implementations would lose different
/// amounts by sharing the caches.
pub fn should_run_concurrently(case: &ScaledCase<'_>, plans: &[BatchPlan]) -> bool {
    let [current, baseline] = plans else {
        return false;
    };
    let is_suitable = |plan: &BatchPlan| {
        plan.are_stalls_known
            && plan.allows_long_runs()
            && plan.interleaving_penalty.is_none()
            && plan.wall_time() < case.limits.timeout() / MIN_TIMEOUT_FACTOR
    };
    let (shorter_ns, longer_ns) = (
        current.call_ns.min(baseline.call_ns),
        current.call_ns.max(baseline.call_ns),
    );
    let is_useful = shorter_ns >= MIN_CONCURRENT_BATCH_NS
        && longer_ns <= MAX_COST_FACTOR * shorter_ns
        && block_wall_time(plans) <= case.limits.budget();
    // The other build's turns on the core can be taken out of a time, but not out of another amount.
    case.plan.unit.is_none()
        && case.requested_schedule().is_none()
        && current.is_same_implementation(baseline)
        && plans.iter().all(is_suitable)
        && (is_useful || case.prefers_concurrency())
}
