//! Runs one participant in an uninterrupted loop until it reaches its steady state: caches are warm,
//! queues have filled, and the operating system has placed its threads.

use super::plan::BatchPlan;
use crate::runner::schedule::participants::StepError;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchRequest;
use crate::stats;
use std::time::Duration;

/// The least time per call used in a ratio, which keeps it finite for a function that reports no time.
pub const MIN_CALL_NS: f64 = 1e-3;
/// The most batches that are timed at the end of a loop.
const MAX_TIMED_BATCHES: u128 = 5;
/// A participant settles in this many requests if its calls take as long as its plan expects.
const SETTLING_PARTS: u64 = 4;
const MAX_SETTLING_REQUESTS: usize = 256;

/// Calls a participant for about `time`, and discards the time. Nothing runs if a single call takes
/// longer than that.
///
/// It goes on until that time has really passed. The first calls may be much faster than the plan
/// expects, as they are while a queue is filling.
pub fn settle(
    workers: &mut RoundWorkers<'_>,
    plan: &BatchPlan,
    time: Duration,
) -> Result<(), StepError> {
    let request = BatchRequest {
        warmup: 0,
        iterations: calls_in(plan, time).div_ceil(SETTLING_PARTS),
        ..plan.request(0)
    };
    let mut spent = Duration::ZERO;
    for _ in 0..MAX_SETTLING_REQUESTS {
        if request.iterations == 0 || spent > time.mul_f64(0.9) {
            break;
        }
        let took = workers.time(plan.participant, request)?;
        spent += Duration::from_nanos(took.ns.max(took.wall_ns));
    }
    Ok(())
}

/// Runs a participant for about `time`, and returns the median nanoseconds per call of a few batches at
/// the end. It always times at least one batch.
pub fn steady_call_ns(
    workers: &mut RoundWorkers<'_>,
    plan: &BatchPlan,
    time: Duration,
) -> Result<f64, StepError> {
    let batches =
        ((time / 2).as_nanos() / plan.wall_time().as_nanos().max(1)).clamp(1, MAX_TIMED_BATCHES);
    let untimed = time.saturating_sub(plan.wall_time() * batches as u32);
    let mut call_times = Vec::new();
    for batch in 0..batches as u64 {
        let start = batch * plan.iterations % u64::from(workers.datasets.count);
        let mut request = plan.request(start as usize);
        if batch == 0 {
            request.warmup += calls_in(plan, untimed);
        }
        call_times
            .push(workers.time(plan.participant, request)?.ns as f64 / plan.iterations as f64);
    }
    Ok(stats::median(&call_times).unwrap_or(0.0).max(MIN_CALL_NS))
}

/// Returns about how many calls take `time`.
fn calls_in(plan: &BatchPlan, time: Duration) -> u64 {
    if !plan.allows_long_runs() {
        return 0;
    }
    (time.as_nanos() as f64 / plan.call_cost_ns().max(0.1)) as u64
}
