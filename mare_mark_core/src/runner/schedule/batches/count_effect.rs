//! Grows a batch until its time per call no longer depends on how many calls it has.
//!
//! A function that times itself may include a fixed cost, such as starting threads, or may round the
//! count that it is given. An ordinary function may be slower on the first call of each batch, for
//! example if that call has to wake a thread. In each case a short batch gives a wrong time.
//!
//! The test compares several short batches with one long batch that has as many calls as all of them
//! together. Both sides are totals over the same number of calls, so rare slow calls and interruptions
//! affect them alike.

use super::growth::slows_with_each_call;
use super::long_loop::fit_to_long_loop;
use super::plan::{BatchPlan, CountEffect};
use super::repeated_ratios::{LARGE_RATIO, are_above};
use crate::runner::schedule::participants::StepError;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchRequest;
use crate::stats;

/// Short and long batches agree if their times are within this factor of each other.
const TOLERANCE: f64 = 1.03;
/// The same for a batch that is already long. Testing it is expensive, and so is lengthening it.
const LONG_BATCH_TOLERANCE: f64 = 1.1;
/// Two ratios are the same if they differ by less than this fraction.
const MAX_REPEAT_ERROR: f64 = 0.005;
/// The long batch takes about this long, but has from 2 to 16 times the calls of a short one.
const LONG_BATCH_NS: f64 = 1_000_000.0;
/// A batch is tested only if it takes less than a benchmark's budget divided by this.
const TESTED_BUDGET_DIVISOR: u32 = 100;
/// A batch stops growing once it takes a benchmark's budget divided by this.
const GROWN_BUDGET_DIVISOR: u32 = 20;
/// If the time per call still depends on the count at this many calls, the count is being ignored.
const MAX_GROWN_ITERATIONS: u64 = 1 << 30;

/// Raises `plan.iterations` until longer batches give the same time per call, and sets
/// `plan.count_effect` to what was found.
pub fn remove_count_effect(
    workers: &mut RoundWorkers<'_>,
    plan: &mut BatchPlan,
) -> Result<(), StepError> {
    let (budget, original) = (workers.case.limits.budget(), *plan);
    if slows_with_each_call(workers, plan)? {
        plan.count_effect = CountEffect::SlowsWithEachCall;
        return Ok(());
    }
    fit_to_long_loop(workers, plan)?;
    if plan.interleaving_penalty.is_some() || plan.wall_time() > budget / TESTED_BUDGET_DIVISOR {
        return Ok(());
    }
    while let Some(difference) = consistent_difference(workers, plan)? {
        plan.count_effect = CountEffect::NeedsLongBatches;
        plan.iterations *= if difference > LARGE_RATIO { 8 } else { 4 };
        if plan.iterations > MAX_GROWN_ITERATIONS {
            let calls = original.iterations as f64;
            *plan = BatchPlan {
                iterations: 1,
                call_ns: original.call_ns * calls,
                call_wall_ns: original.call_wall_ns * calls,
                count_effect: CountEffect::IgnoresCount,
                ..original
            };
            break;
        }
        let time = workers.time(plan.participant, plan.request(0))?;
        plan.update_estimates(time);
        if plan.wall_time() > budget / GROWN_BUDGET_DIVISOR {
            break;
        }
    }
    Ok(())
}

/// Returns the factor by which short and long batches differ, or `None` if they agree.
///
/// Short batches can also be the faster ones, for example if a queue empties between them or a timer
/// rounds its count down. A small difference of that kind is usually noise, so it is believed only if
/// it is the same every time.
fn consistent_difference(
    workers: &mut RoundWorkers<'_>,
    plan: &BatchPlan,
) -> Result<Option<f64>, StepError> {
    let is_long = plan.wall_time().as_nanos() as f64 > LONG_BATCH_NS;
    let tolerance = if is_long {
        LONG_BATCH_TOLERANCE
    } else {
        TOLERANCE
    };
    let (mut slower, mut faster) = (Vec::new(), Vec::new());
    loop {
        let ratio = short_over_long(workers, plan)?;
        slower.push(ratio);
        faster.push(ratio.recip());
        let is_repeated = (faster.iter()).all(|it| (it / faster[0] - 1.0).abs() < MAX_REPEAT_ERROR);
        match (
            are_above(&slower, tolerance),
            are_above(&faster, if is_repeated { tolerance } else { LARGE_RATIO }),
        ) {
            (Some(true), _) => return Ok(stats::median(&slower)),
            (_, Some(true)) => return Ok(stats::median(&faster)),
            (Some(false), Some(false)) => return Ok(None),
            _ => {}
        }
    }
}

/// Makes the same calls in several short batches and in one long one, and returns the ratio of the
/// two total times. Every batch has the warm-up that a short one will have in the rounds.
fn short_over_long(workers: &mut RoundWorkers<'_>, plan: &BatchPlan) -> Result<f64, StepError> {
    let batches = ((LONG_BATCH_NS / plan.wall_time().as_nanos() as f64) as u64).clamp(2, 16);
    let pool_size = u64::from(workers.datasets.count);
    let mut time_ns = |first_call: u64, iterations| {
        let request = BatchRequest {
            warmup: plan.iterations / 4,
            iterations,
            ..plan.request((first_call % pool_size) as usize)
        };
        Ok::<_, StepError>(workers.time(plan.participant, request)?.ns as f64)
    };
    let long_ns = time_ns(0, batches * plan.iterations)?;
    let mut short_ns = 0.0;
    for batch in 0..batches {
        short_ns += time_ns(batch * plan.iterations, plan.iterations)?;
    }
    Ok(short_ns.max(1.0) / long_ns.max(1.0))
}
