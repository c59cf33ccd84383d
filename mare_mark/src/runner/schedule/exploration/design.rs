//! Runs the steps of exploration in order, and returns the design for the rounds that follow.

use super::allocations::count_allocations;
use super::pool_size::choose_pool_size;
use crate::model::{Phase, ValidationCoverage, ValidationStatus};
use crate::runner::schedule::batches::{
    BatchPlan, Samples, block_wall_time, calibrate_batches, lengthen_warmups, record_calibrations,
    run_blocks,
};
use crate::runner::schedule::budget::Budget;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{CURRENT_BUILD, Participant, Roster, StepError};
use crate::runner::schedule::validation::{
    report_unrepeatable_generator, validate, validate_with_fingerprints,
};
use crate::runner::schedule::workers::{DatasetRange, RoundWorkers};
use std::time::Duration;

/// How many blocks are recorded as exploratory, if they are cheap.
const EXPLORATORY_BLOCKS: usize = 2;

/// What exploration decided about the rounds of a case.
pub struct Design {
    batches: Vec<BatchPlan>,
    pub pool_size: u32,
    /// Whether each round validates its pool before it is timed.
    pub validates_each_round: bool,
    /// How long it took to start a round's workers and validate their pool.
    pub round_setup_time: Duration,
}

impl Design {
    /// Returns the batch plans of the participants that are still measured.
    pub fn batches(&self, roster: &Roster<'_>) -> Vec<BatchPlan> {
        let mut plans = self.batches.clone();
        plans.retain(|plan| roster.measured().contains(&plan.participant));
        plans
    }
}

/// Validates every participant on the first dataset, and times nothing. `cargo test` does this.
pub fn validate_first_dataset<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
) -> Result<(), StepError> {
    let mut workers = io.spawn(roster, DatasetRange::probe(0))?;
    validate(&mut workers, io.sink)?;
    report_unrepeatable_generator(&workers, io.sink)?;
    workers.shutdown()
}

/// Validates the first pool, counts allocations, and sizes the pool, the batches and the warm-ups.
pub fn explore<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    budget: &Budget<'_>,
) -> Result<Design, StepError> {
    let validates = roster.case().protocol.coverage != ValidationCoverage::ConfirmatoryOnly;
    let start_round = |io: &mut CaseIo<'a, '_>, datasets| {
        let mut workers = io.spawn(roster, datasets)?;
        if validates {
            validate_with_fingerprints(&mut workers, io.sink)?;
        }
        Ok::<_, StepError>(workers)
    };

    let mut setup_started = budget.spent();
    let mut workers = start_round(io, DatasetRange::probe(0))?;
    report_unrepeatable_generator(&workers, io.sink)?;
    let pool_size = choose_pool_size(&mut workers, budget.total(), validates)?;
    if pool_size > 1 || workers.all[0].assignment().job.datasets > 1 {
        workers.shutdown()?;
        setup_started = budget.spent();
        workers = start_round(io, DatasetRange::new(0, pool_size))?;
    }
    let round_setup_time = budget.spent().saturating_sub(setup_started);
    if results_differ_between_builds(&workers) {
        // A result may differ in every process, as an address does. A second set of fingerprints in
        // the record lets the analysis tell that from a change in the code.
        start_round(io, DatasetRange::new(0, pool_size))?.shutdown()?;
    }
    let validates_each_round = is_worth_validating_again(&workers);

    count_allocations(&mut workers, io.sink)?;
    let overhead = workers.all[0].measure_overhead()?;
    let mut batches = calibrate_batches(&mut workers, overhead)?;
    lengthen_warmups(&mut workers, &mut batches, budget)?;
    record_calibrations(&workers, &batches, overhead, io.sink)?;
    if block_wall_time(&batches) < budget.total() / 50 {
        run_blocks(
            &mut workers,
            &batches,
            0..EXPLORATORY_BLOCKS,
            Phase::Exploratory,
            &mut io.blocks,
            &mut Samples::default(),
            io.sink,
        )?;
    }
    workers.shutdown()?;
    Ok(Design {
        batches,
        pool_size,
        validates_each_round,
        round_setup_time,
    })
}

/// Later rounds are validated too, unless that is very slow and cannot find anything new. It can
/// find something new if each round has new inputs and there is a way to check the results.
fn is_worth_validating_again(workers: &RoundWorkers<'_>) -> bool {
    let has_checked_results = workers.all.iter().any(|worker| {
        let mut validations = worker.last_check().validations.iter();
        validations.any(|found| found.status != ValidationStatus::Skipped)
    });
    let mut measured = workers.measured.iter();
    (workers.case.plan.generator.is_some() && has_checked_results)
        || !measured.any(|&participant| workers.call_exceeds_budget(participant))
}

/// Returns whether the results of some implementation have one fingerprint in the current build and
/// another in the baseline.
fn results_differ_between_builds(workers: &RoundWorkers<'_>) -> bool {
    let fingerprint = |participant: Participant| {
        let name = workers.case.name(participant.implementation);
        let validations = &workers.worker_of(participant).last_check().validations;
        let mut own = validations.iter().filter(|it| it.implementation == name);
        own.find_map(|it| it.result_fingerprint.as_ref())
    };
    workers.measured.iter().any(|&participant| {
        let both = fingerprint(participant).zip(fingerprint(participant.in_build(CURRENT_BUILD)));
        both.is_some_and(|(own, current)| own != current)
    })
}
