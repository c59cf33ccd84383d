//! Runs the steps of exploration in order.

use super::alone::AloneFindings;
use super::concurrency::should_run_concurrently;
use super::design::Design;
use super::long_batches::try_long_batches;
use super::pool_size::choose_pool_size;
use super::together::{CallTimes, add_call_times, try_together};
use crate::model::{CompactSort, Memory, Phase, Schedule, ValidationCoverage};
use crate::runner::schedule::batches::{
    BatchPlan, CountEffect, Samples, block_wall_time, lengthen_warmups, run_blocks,
    share_iterations,
};
use crate::runner::schedule::budget::Budget;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Participant, Roster, StepError};
use crate::runner::schedule::validation::{
    report_unrepeatable_generator, validate, validate_with_fingerprints,
};
use crate::runner::schedule::workers::{DatasetRange, RoundWorkers};
use std::time::Duration;

/// How many blocks are recorded as exploratory, if they are cheap.
const EXPLORATORY_BLOCKS: usize = 2;
/// If a block takes longer than the budget divided by this, a round has only one. Interleaving then
/// gains almost nothing, and finding out whether it is safe would be expensive.
const MAX_INTERLEAVED_BLOCK_DIVISOR: u32 = 8;

/// Validates every participant on the first dataset, and times nothing. `cargo test` does this.
pub fn validate_first_dataset<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
) -> Result<(), StepError> {
    let mut round = io.spawner.begin_round(roster, DatasetRange::probe(0));
    while let Some(mut worker) = io.spawn_next(&mut round)? {
        validate(&mut worker, io.sink)?;
        report_unrepeatable_generator(&worker, io.sink)?;
        worker.shutdown()?;
    }
    Ok(())
}

/// Validates the first pool, counts allocations, sizes the pool, the batches and the warm-ups, and
/// chooses the schedule.
pub fn explore<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    budget: &Budget<'_>,
) -> Result<Design, StepError> {
    let case = roster.case();
    let alone = run_each_worker_alone(io, roster, budget)?;
    let datasets = DatasetRange::new(0, alone.pool_size);
    if alone.findings.results_differ_between_builds() {
        // A result may differ in every process, as an address does. A second set of fingerprints in
        // the record lets the analysis tell that from a change in the code.
        let mut round = io.spawner.begin_round(roster, datasets.clone());
        while let Some(mut worker) = io.spawn_next(&mut round)? {
            validate_with_fingerprints(&mut worker, io.sink)?;
            worker.shutdown()?;
        }
    }
    let mut plans: Vec<BatchPlan> = alone
        .findings
        .participants
        .iter()
        .map(|it| it.plan)
        .collect();
    plans.compact_sort_by_key(|plan| plan.participant);
    let mut batches = plans.clone();
    try_long_batches(io, roster, &mut batches, alone.pool_size)?;
    let mut design = Design {
        schedule: Schedule::Interleaved,
        batches,
        overhead: alone.findings.overhead.unwrap_or_default(),
        pool_size: alone.pool_size,
        validation_need: alone.findings.validation_need(case),
        min_round_time: alone.setup_time,
        memory: alone.memory,
    };
    share_iterations(
        &mut design.batches,
        case.protocol.batch,
        alone.pool_size.into(),
    );

    let requested = case.requested_schedule();
    let is_block_short = block_wall_time(&plans) <= budget.total() / MAX_INTERLEAVED_BLOCK_DIVISOR;
    let is_concurrent = should_run_concurrently(case, &plans);
    let tries_together =
        (is_block_short || is_concurrent) && alone.findings.may_be_alive_together();
    let together = match (alone.only_worker, requested) {
        (Some(worker), Some(Schedule::Exclusive)) => worker.shutdown().map(|()| None)?,
        (Some(worker), _) => Some(worker),
        (None, Some(Schedule::Interleaved)) => Some(io.spawn(roster, datasets)?),
        (None, None) if tries_together => {
            // Times are no reason to give up a schedule that the user chose, but a failure is.
            let is_chosen = is_concurrent && case.prefers_concurrency();
            let compares_times = is_block_short && !is_chosen;
            let timed = if compares_times { &plans[..] } else { &[] };
            try_together(io, roster, &design, timed, alone.call_times)?
        }
        (None, _) => None,
    };
    let can_be_together = match together {
        Some(workers) if is_concurrent => {
            design.make_concurrent();
            workers.shutdown().map(|()| true)?
        }
        Some(workers) => prepare_interleaving(io, workers, &mut design.batches, budget)?,
        None => {
            // Nothing has shown that the shared setups leave each other's files alone.
            let launcher = io.spawner.launcher();
            if tries_together || launcher.may_have_written_files() {
                launcher.stop_sharing_setups();
            }
            false
        }
    };
    if !can_be_together && requested != Some(Schedule::Interleaved) {
        design.make_exclusive();
    }
    alone.findings.record_notices(case, io.sink)?;
    design.record(roster, io.sink)?;
    Ok(design)
}

/// What exploration found while one worker was alive at a time.
struct AloneResult<'a> {
    findings: AloneFindings,
    pool_size: u32,
    /// The time that all workers together took to start and to validate their pools.
    setup_time: Duration,
    /// Each participant's time. It is measured only if the case has several workers.
    call_times: CallTimes,
    /// What becomes [`Design::memory`].
    memory: Option<Vec<(Participant, Memory)>>,
    /// If the case needs only one worker, that worker is kept alive for the steps that follow.
    only_worker: Option<RoundWorkers<'a>>,
}

/// Runs a probe to size the pool, and then measures each worker alone on a pool of that size. If the
/// pool has a single dataset, the workers of the probe are measured.
fn run_each_worker_alone<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    budget: &Budget<'_>,
) -> Result<AloneResult<'a>, StepError> {
    let case = roster.case();
    let validates = case.protocol.coverage != ValidationCoverage::ConfirmatoryOnly;
    let mut result = AloneResult {
        findings: AloneFindings::default(),
        pool_size: 0,
        setup_time: Duration::ZERO,
        call_times: CallTimes::new(),
        memory: None,
        only_worker: None,
    };
    let mut round = io.spawner.begin_round(roster, DatasetRange::probe(0));
    let has_one_worker = round.waiting() == 1;
    loop {
        let started = budget.spent();
        let Some(mut worker) = io.spawn_next(&mut round)? else {
            return Ok(result);
        };
        let is_peak_reset = worker.all[0].reset_peak_memory();
        if validates {
            validate_with_fingerprints(&mut worker, io.sink)?;
        }
        if is_peak_reset && let Some(reading) = worker.all[0].peak_memory() {
            let readings = result.memory.get_or_insert_default();
            if validates && let Some(participant) = worker.all[0].sole_participant() {
                readings.push((participant, reading));
            }
        }
        let setup_time = budget.spent().saturating_sub(started);
        if result.pool_size == 0 {
            report_unrepeatable_generator(&worker, io.sink)?;
            result.pool_size = choose_pool_size(&mut worker, budget.total(), validates)?;
            if result.pool_size > 1 || worker.all[0].assignment().job.datasets > 1 {
                worker.shutdown()?;
                round = io
                    .spawner
                    .begin_round(roster, DatasetRange::new(0, result.pool_size));
                continue;
            }
        }
        result.setup_time += setup_time;
        result.findings.add(&mut worker, io.sink)?;
        if has_one_worker {
            result.only_worker = Some(worker);
            continue;
        }
        // A slow call is not made again, because the workers will not be tried together.
        let max_batch_time = budget.total() / MAX_INTERLEAVED_BLOCK_DIVISOR;
        if case.requested_schedule().is_none() {
            let plans = result.findings.participants.iter().map(|it| &it.plan);
            let mut plans = plans.filter(|plan| {
                plan.wall_time() <= max_batch_time
                    && plan.count_effect != CountEffect::SlowsWithEachCall
            });
            add_call_times(&mut worker, &mut plans, &mut result.call_times)?;
        }
        worker.shutdown()?;
    }
}

/// Sizes the warm-ups for interleaving, and ends the workers. Returns whether every participant then
/// takes as long between the others' batches as it does alone.
fn prepare_interleaving(
    io: &mut CaseIo<'_, '_>,
    mut workers: RoundWorkers<'_>,
    batches: &mut [BatchPlan],
    budget: &Budget<'_>,
) -> Result<bool, StepError> {
    lengthen_warmups(&mut workers, batches, budget)?;
    if block_wall_time(batches) < budget.total() / 50 {
        run_blocks(
            &mut workers,
            batches,
            0..EXPLORATORY_BLOCKS,
            Phase::Exploratory,
            &mut io.blocks,
            &mut Samples::default(),
            io.sink,
        )?;
    }
    workers.shutdown()?;
    Ok(batches
        .iter()
        .all(|plan| plan.interleaving_penalty.is_none()))
}
