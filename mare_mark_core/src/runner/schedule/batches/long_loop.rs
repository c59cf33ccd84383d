//! Runs a participant in a long loop, to find what the short batches of calibration cannot show.
//!
//! A producer that feeds a bounded queue is fast until the queue is full, and then has the pace of the
//! consumer. Code that hands work to other threads takes milliseconds to reach its steady state,
//! because the operating system keeps moving those threads between cores.

use super::plan::{BatchPlan, CountEffect, MAX_ITERATIONS, THREADED_BATCH_NS};
use crate::runner::schedule::participants::StepError;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchTime;

/// The loop takes a benchmark's budget divided by this.
const LOOP_BUDGET_DIVISOR: u32 = 500;
/// A loop is much slower if its calls take this many times as long. A shared machine alone can
/// halve its speed from one moment to the next.
const MUCH_SLOWER_FACTOR: f64 = 4.0;
/// This many loops in a row must be much slower, since an interruption can slow one.
const LOOPS_TO_CONFIRM: usize = 3;
/// The most that the count is multiplied by in one step. It limits how long a loop can take whose
/// calls suddenly get slow.
const MAX_GROWTH: f64 = 4.0;

/// Gives `plan` long batches if its participant uses threads, or is much slower in a long loop. In the
/// second case it also gets an interleaving penalty, because a queue may empty between turns.
pub fn fit_to_long_loop(
    workers: &mut RoundWorkers<'_>,
    plan: &mut BatchPlan,
) -> Result<(), StepError> {
    let loop_ns = (workers.case.limits.budget() / LOOP_BUDGET_DIVISOR).as_nanos() as f64;
    if plan.wall_time().as_nanos() as f64 > loop_ns && !is_much_slower(plan) {
        return Ok(());
    }
    let (mut long, mut slow_loops) = (*plan, 0);
    while slow_loops < LOOPS_TO_CONFIRM {
        let time = workers.time(long.participant, long.request(0))?;
        long.update_estimates(time);
        let fraction_of_loop = longer_ns(time) / loop_ns;
        if fraction_of_loop < 0.5 && long.iterations < MAX_ITERATIONS {
            slow_loops = 0;
        } else if is_much_slower(&long) {
            slow_loops += 1;
        } else {
            if time.uses_threads {
                let calls = long.iterations as f64 * THREADED_BATCH_NS / longer_ns(time);
                *plan = BatchPlan {
                    iterations: (calls as u64).clamp(plan.iterations, MAX_ITERATIONS),
                    count_effect: CountEffect::NeedsLongBatches,
                    ..long
                };
            }
            return Ok(());
        }
        let growth = (1.5 / fraction_of_loop).min(MAX_GROWTH);
        long.iterations = ((long.iterations as f64 * growth) as u64).clamp(2, MAX_ITERATIONS);
    }
    *plan = BatchPlan {
        count_effect: CountEffect::NeedsLongBatches,
        interleaving_penalty: Some(long.fastest_call_ns / long.call_ns),
        ..long
    };
    Ok(())
}

fn is_much_slower(plan: &BatchPlan) -> bool {
    plan.call_ns > MUCH_SLOWER_FACTOR * plan.fastest_call_ns
}

/// A function that times itself may report more time than really passes.
fn longer_ns(time: BatchTime) -> f64 {
    time.ns.max(time.wall_ns) as f64
}
