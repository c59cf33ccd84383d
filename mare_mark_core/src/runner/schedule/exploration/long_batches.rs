//! Makes sure that both builds get long batches if one of them needs those.
//!
//! A fixed cost or an interruption can make a batch of a few calls look so slow that no longer one is
//! tried. Its time would then be compared with one that does not have the fixed cost.

use crate::runner::schedule::batches::{BatchPlan, CountEffect, MAX_SHARED_COST_FACTOR};
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Roster, StepError};
use crate::runner::schedule::side_worker::start_side_worker;

/// The count grows by this factor in each step, which limits how long a slow batch can take.
const GROWTH: u64 = 4;

/// Tries the count of each plan that needs long batches in the other build, if that build seems too
/// slow for it. The other build takes the count unless it really is far slower.
pub fn try_long_batches<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    plans: &mut [BatchPlan],
    pool_size: u32,
) -> Result<(), StepError> {
    for builds in plans.chunk_by_mut(BatchPlan::is_same_implementation) {
        let needs_long = |it: &&BatchPlan| it.count_effect == CountEffect::NeedsLongBatches;
        let Some(&long) = builds.iter().find(needs_long) else {
            continue;
        };
        let may_grow = |it: &BatchPlan| {
            it.iterations < long.iterations
                && it.batch_ns() <= MAX_SHARED_COST_FACTOR * long.batch_ns()
        };
        for plan in builds {
            if plan.count_effect != CountEffect::None || plan.can_afford(&long) || !may_grow(plan) {
                continue;
            }
            let mut worker = start_side_worker(io, roster, plan.participant, pool_size, false)?;
            let mut longer = BatchPlan {
                count_effect: CountEffect::NeedsLongBatches,
                ..*plan
            };
            while may_grow(&longer) {
                longer.iterations = (longer.iterations * GROWTH).min(long.iterations);
                longer.update_estimates(worker.time(longer.participant, longer.request(0))?);
            }
            worker.shutdown()?;
            if longer.iterations == long.iterations {
                *plan = longer;
            }
        }
    }
    Ok(())
}
