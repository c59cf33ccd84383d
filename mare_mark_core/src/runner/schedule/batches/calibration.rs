//! The calibration step: finds how many calls make up each participant's batch, by timing batches of
//! growing size.

use super::plan::{BatchPlan, CountEffect, MAX_ITERATIONS, THREADED_BATCH_NS};
use crate::event::Sink;
use crate::model::{Calibration, Event, NoticeKind};
use crate::runner::schedule::participants::{Participant, StepError, record_notice};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::{BatchRequest, Overhead};
use std::io;

/// The usual target for a batch. It is short enough that two neighbouring batches see the machine in
/// the same state, and long enough that reading the clock is negligible. On a shared machine whose
/// speed changed from one millisecond to the next, 300 µs gave intervals about three times as wide.
const BATCH_NS: f64 = 60_000.0;
/// The target if only one participant is measured. It has no neighbour to stay close to, and a longer
/// batch behaves more like a plain loop. For example, in batches of one call the operating system kept
/// a spawned thread on its parent's core, and the call read a third of its time in a loop.
const SINGLE_PARTICIPANT_BATCH_NS: f64 = 500_000.0;
/// A batch lasts for at least this many steps of a coarse clock, so that rounding changes its time by
/// no more than 1 %.
const MIN_CLOCK_STEPS: f64 = 100.0;
/// A batch that had to stay shorter than this many steps gets a warning.
const MIN_TRUSTED_CLOCK_STEPS: f64 = 20.0;
/// A batch may spend this many times its target on setup that is off the clock.
const MAX_SETUP_FACTOR: f64 = 16.0;
const MAX_CALIBRATION_STEPS: u32 = 16;
/// A chunk that takes this many times as long as reading the clock gains nothing from more calls.
const CHUNK_CLOCK_FACTOR: f64 = 400.0;
/// The most time that a chunk may take, with its setup. Filling memory takes time, so this also limits
/// the memory that the chunk's inputs and outputs hold.
const MAX_CHUNK_WALL_NS: f64 = 1_000_000.0;
/// A smaller chunk is chosen only if the larger one is slower per call by this factor.
const SMALLER_CHUNK_GAIN: f64 = 1.1;
/// How often each chunk size is timed. The fastest time counts.
const CHUNK_REPEATS: usize = 3;

/// Plans the batches of one participant. `current_build_plan` is the plan of the same implementation
/// in the current build, if this participant is in a baseline.
pub fn calibrate(
    workers: &mut RoundWorkers<'_>,
    participant: Participant,
    current_build_plan: Option<&BatchPlan>,
    overhead: Overhead,
) -> Result<BatchPlan, StepError> {
    let prepared = workers.prepared(participant);
    let mut plan = BatchPlan {
        participant,
        iterations: 1,
        warmup: 0,
        chunk: prepared.max_live_inputs.map(|_| 1),
        call_ns: 0.0,
        call_wall_ns: 0.0,
        fastest_call_ns: f64::INFINITY,
        are_stalls_known: false,
        count_effect: CountEffect::None,
        target_ns: target_batch_ns(workers).max(MIN_CLOCK_STEPS * clock_step_ns(overhead)),
        setup_ns: prepared.setup_ns,
        calibration_steps: 0,
        interleaving_penalty: None,
    };
    fit_iterations(workers, &mut plan, overhead)?;
    let current_build_chunk = current_build_plan.and_then(|it| it.chunk);
    let chunk = choose_chunk(workers, &plan, current_build_chunk, overhead)?;
    if chunk != plan.chunk {
        (plan.chunk, plan.fastest_call_ns) = (chunk, f64::INFINITY);
        fit_iterations(workers, &mut plan, overhead)?;
    }
    Ok(plan)
}

/// Records the plans of the current build's participants, which were calibrated on the pool that
/// starts at `first_dataset`.
pub fn record_calibrations(
    case: &ScaledCase<'_>,
    first_dataset: u64,
    plans: &[BatchPlan],
    overhead: Overhead,
    sink: &mut dyn Sink,
) -> io::Result<()> {
    for plan in plans.iter().filter(|plan| plan.participant.is_current()) {
        sink.emit(&Event::Calibration(Calibration {
            case: case.plan.id.clone(),
            implementation: case.name(plan.participant.implementation).to_owned(),
            scale: Some(case.scale_text().to_owned()),
            dataset_id: first_dataset,
            batch_iterations: plan.iterations,
            elapsed_us: plan.call_ns * plan.iterations as f64 / 1e3,
            target_elapsed_us: plan.target_ns / 1e3,
            retries: plan.calibration_steps,
            warmup_iterations: plan.warmup,
            chunk: plan.chunk,
            floor_ns: Some(overhead.loop_ns),
            clock_ns: Some(overhead.clock_ns),
            interleaving_penalty: plan.interleaving_penalty,
            setup_ns: plan.setup_ns,
        }))?;
        if let Some(step_ns) = overhead.clock_step_ns
            && plan.call_ns * (plan.iterations as f64) < MIN_TRUSTED_CLOCK_STEPS * step_ns
        {
            let message = format!(
                "the clock advances in steps of {} µs, which is too coarse for the few calls \
                 that can be timed together; do more work in each call, or less in its setup",
                step_ns / 1e3
            );
            let kind = NoticeKind::ClockDominates;
            record_notice(sink, case, Some(plan.participant), kind, &message)?;
        }
    }
    Ok(())
}

/// Returns the step of a coarse clock, and zero for any other.
fn clock_step_ns(overhead: Overhead) -> f64 {
    overhead.clock_step_ns.unwrap_or(0.0)
}

fn target_batch_ns(workers: &RoundWorkers<'_>) -> f64 {
    if workers.case.plan.threads.is_some() {
        THREADED_BATCH_NS
    } else if workers.is_compared {
        BATCH_NS
    } else {
        SINGLE_PARTICIPANT_BATCH_NS
    }
}

/// Changes `plan.iterations` until a batch takes its target time, or its setup would take too long.
/// The plan's estimates of a call's time are updated from the last batch.
fn fit_iterations(
    workers: &mut RoundWorkers<'_>,
    plan: &mut BatchPlan,
    overhead: Overhead,
) -> Result<(), StepError> {
    let target_ns = plan.target_ns;
    // A coarse clock cannot time a batch that is left too short, so that is avoided whatever the budget.
    let max_repeated_ns = (workers.case.limits.budget().as_nanos() as u64 / 20)
        .max((10.0 * MIN_CLOCK_STEPS * clock_step_ns(overhead)) as u64);
    // A long batch of the fastest calls needs more than the usual limit.
    let max_iterations = MAX_ITERATIONS.max(target_ns as u64);
    let mut single_call_batch_ns = None;
    for _ in 0..MAX_CALIBRATION_STEPS {
        let request = plan.request(0);
        let mut time = workers.time(plan.participant, request)?;
        // A batch near the target is timed twice if that is cheap, so that an interruption or a
        // rare slow call does not end calibration early.
        if time.wall_ns < max_repeated_ns && time.wall_ns as f64 > target_ns / 2.0 {
            let again = workers.time(plan.participant, request)?;
            time = std::cmp::min_by_key(time, again, |time| time.wall_ns);
        }
        let iterations = plan.iterations as f64;
        plan.update_estimates(time);
        plan.calibration_steps += 1;

        // Ignore the fixed cost of a batch, since fewer calls would not reduce it. It is estimated
        // by the first batch, if that had one call.
        let first_ns = if plan.iterations == 1 {
            time.wall_ns
        } else {
            0
        };
        let fixed_ns = *single_call_batch_ns.get_or_insert(first_ns);
        let variable_ns = time.wall_ns.saturating_sub(fixed_ns) as f64;
        // If that first batch was slow, only a small step can show safely whether the cost really is
        // fixed or comes with every call.
        let is_cost_unknown = fixed_ns as f64 > target_ns && plan.iterations < 4;
        let growth = (target_ns / (time.ns as f64).max(1.0))
            .min(MAX_SETUP_FACTOR * target_ns / variable_ns.max(1.0))
            .min(if is_cost_unknown { 2.0 } else { 32.0 });

        let next = ((iterations * growth).round() as u64).clamp(1, max_iterations);
        let is_settled = growth < 1.5 || next == plan.iterations;
        let has_fallen = next < plan.iterations / 2;
        plan.iterations = next;
        if is_settled && !(has_fallen && was_interrupted(workers, plan)?) {
            break;
        }
    }
    Ok(())
}

/// Returns whether the batch that the plan's estimates come from was interrupted, by timing one more.
/// Such a batch would leave one build with far fewer calls than the other.
fn was_interrupted(workers: &mut RoundWorkers<'_>, plan: &BatchPlan) -> Result<bool, StepError> {
    let mut again = *plan;
    again.update_estimates(workers.time(plan.participant, plan.request(0))?);
    Ok(again.call_ns < plan.call_ns / 2.0 || again.call_wall_ns < plan.call_wall_ns / 2.0)
}

/// Chooses how many calls hold their inputs and outputs at once, or `None` if they hold nothing.
///
/// A chunk should be large enough that reading the clock is negligible. A smaller one is chosen if it
/// is clearly faster, as happens when a large chunk does not fit in a cache or makes the allocator
/// return memory. A baseline takes `current_build_chunk` if it can, so that both builds do the same.
fn choose_chunk(
    workers: &mut RoundWorkers<'_>,
    plan: &BatchPlan,
    current_build_chunk: Option<u64>,
    overhead: Overhead,
) -> Result<Option<u64>, StepError> {
    let Some(max_live_inputs) = workers.prepared(plan.participant).max_live_inputs else {
        return Ok(None);
    };
    let call_without_clock_ns = (plan.call_ns - overhead.clock_ns).max(0.1);
    let clock_error_ns = overhead.clock_ns.max(clock_step_ns(overhead));
    let useful = (CHUNK_CLOCK_FACTOR * clock_error_ns / call_without_clock_ns)
        .min(MAX_CHUNK_WALL_NS / plan.call_wall_ns) as u64;
    let largest = useful.min(max_live_inputs).min(plan.iterations).max(1);
    if current_build_chunk.is_some_and(|chunk| chunk <= max_live_inputs.min(4 * largest)) {
        return Ok(current_build_chunk);
    }
    if largest == 1 {
        return Ok(Some(1));
    }

    // Each entry is a chunk size and the least nanoseconds per call seen with it.
    let mut sizes = vec![(1 << largest.ilog2(), f64::INFINITY)];
    while let Some(&(chunk @ 2.., _)) = sizes.last() {
        sizes.push(((chunk / 4).max(1), f64::INFINITY));
    }
    let iterations = plan.iterations.div_ceil(2);
    for _ in 0..CHUNK_REPEATS {
        for (chunk, call_ns) in &mut sizes {
            let request = BatchRequest {
                chunk: Some(*chunk),
                warmup: *chunk,
                iterations,
                ..BatchRequest::default()
            };
            let time = workers.time(plan.participant, request)?;
            *call_ns = call_ns.min(time.ns as f64 / iterations as f64);
        }
    }
    let (mut best_chunk, mut best_ns) = sizes[0];
    for (chunk, call_ns) in sizes {
        if call_ns * SMALLER_CHUNK_GAIN < best_ns {
            (best_chunk, best_ns) = (chunk, call_ns);
        }
    }
    Ok(Some(best_chunk))
}
