//! Finds out whether each call of a participant is slower than the one before, as it is if every call
//! adds to a collection that the next one has to search.
//!
//! Such a benchmark has no steady state, and a long run of it would take far longer than planned. It
//! can still be compared, if both builds make the same few calls in each fresh process.

use super::plan::BatchPlan;
use crate::runner::schedule::participants::StepError;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchRequest;

/// The calls made so far are tripled this many times, and a call must get slower each time. A queue
/// that fills makes it slower only once.
const STEPS: u32 = 3;
const MIN_GROWTH_PER_STEP: f64 = 1.5;
/// A participant is tested only if repeating its calls so far would take less than a benchmark's
/// budget divided by this. Each step takes several times as long as the one before.
const TESTED_BUDGET_DIVISOR: u32 = 500;

/// Returns whether the calls of a participant that has just been calibrated keep getting slower.
pub fn slows_with_each_call(
    workers: &mut RoundWorkers<'_>,
    plan: &BatchPlan,
) -> Result<bool, StepError> {
    let repeat_ns = workers.calls_made(plan.participant) as f64 * plan.call_wall_ns;
    if repeat_ns > (workers.case.limits.budget() / TESTED_BUDGET_DIVISOR).as_nanos() as f64 {
        return Ok(false);
    }
    let mut earlier_ns = plan.call_ns;
    for _ in 0..STEPS {
        let request = BatchRequest {
            warmup: 2 * workers.calls_made(plan.participant),
            ..plan.request(0)
        };
        let ns = workers.time(plan.participant, request)?.ns as f64 / plan.iterations as f64;
        if ns <= MIN_GROWTH_PER_STEP * earlier_ns {
            return Ok(false);
        }
        earlier_ns = ns;
    }
    Ok(true)
}
