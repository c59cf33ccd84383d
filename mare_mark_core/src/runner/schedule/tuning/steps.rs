//! The steps of one tuning round: choosing its datasets, sizing the pool, and timing its candidates.

use super::voters::Voters;
use crate::model::{ExperimentDesign, Phase};
use crate::runner::schedule::batches::{
    Samples, block_wall_time, calibrate, lengthen_for_long_round, record_calibrations, run_blocks,
    share_iterations,
};
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::exploration::choose_pool_size;
use crate::runner::schedule::participants::{Roster, StepError};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::validation::report_unrepeatable_generator;
use crate::runner::schedule::workers::{DatasetRange, first_dataset_of_pool};
use crate::tune::{Datasets, Round};
use std::time::Duration;

/// A tuning round has few blocks to spread the cost of its pool over, so the pool is sized as if the
/// budget were divided by this.
const POOL_BUDGET_DIVISOR: u32 = 4;

/// In a long round, this many of the last blocks have large batches: one block for each order of two
/// candidates.
const LONG_BLOCKS: usize = 2;

/// What a round measured.
#[derive(Default)]
pub struct TimedRound {
    pub samples: Samples,
    /// The time that calibration aimed to make each batch take.
    pub batch_target_ns: f64,
    /// About how much longer the round took because it was long.
    pub extra_time: Duration,
}

/// Returns the datasets of the pool with this number. If the round must use reserved datasets, and
/// there are more of them than a pool holds, successive pools take them in turn.
pub fn datasets_of_round(
    case: &ScaledCase<'_>,
    round: &Round<'_>,
    pool_size: u32,
    pool_number: u64,
) -> DatasetRange {
    let design = case.protocol.design;
    let size = match design {
        ExperimentDesign::MultipleDatasets => round.blocks as u32,
        _ => pool_size,
    };
    match &round.datasets {
        _ if case.plan.generator.is_none() => DatasetRange::new(0, 1),
        Datasets::Fresh { first } if design == ExperimentDesign::FixedDataset => {
            DatasetRange::new(*first, 1)
        }
        Datasets::Fresh { first } => {
            DatasetRange::new(first + first_dataset_of_pool(pool_number, size), size)
        }
        Datasets::Reserved(reserved) => {
            let size = u64::from(size);
            let pools = (reserved.end - reserved.start).div_ceil(size);
            let first = reserved.start + pool_number % pools * size;
            DatasetRange::new(first, size.min(reserved.end - first) as u32)
        }
    }
}

/// Validates the first dataset that the round may use, and returns the size of a pool at its scale.
pub fn probe_pool_size<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &mut Roster<'a>,
    voters: &mut Voters,
    round: &Round<'_>,
) -> Result<u32, StepError> {
    let case = *roster.case();
    let probe = DatasetRange::probe(datasets_of_round(&case, round, 1, 0).first);
    let mut workers = voters.spawn_validated(io, roster, probe)?;
    report_unrepeatable_generator(&workers, io.sink)?;
    let participants = workers.all[0].assignment().participants.len() as u32;
    let budget = (case.limits.budget() / POOL_BUDGET_DIVISOR).saturating_mul(participants);
    let pool_size = choose_pool_size(&mut workers, budget, true)?;
    workers.shutdown()?;
    // The round's candidates are trusted now, so timing them needs fewer references.
    voters.choose_references(roster);
    Ok(pool_size)
}

/// Validates the roster's candidates on `datasets`, and times them in the round's number of blocks.
pub fn time_candidates<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &mut Roster<'a>,
    voters: &mut Voters,
    round: &Round<'_>,
    datasets: DatasetRange,
) -> Result<TimedRound, StepError> {
    let mut workers = voters.spawn_validated(io, roster, datasets)?;
    // Every round calibrates, which also takes its new process through its page faults. Warm-ups are
    // not lengthened: candidates run the same code on the same data, and the round is too short for it.
    let overhead = workers.all[0].measure_overhead()?;
    let (case, mut batches) = (workers.case, Vec::new());
    for &candidate in roster.measured() {
        batches.push(calibrate(&mut workers, candidate, None, overhead)?);
    }
    share_iterations(
        &mut batches,
        case.protocol.batch,
        workers.datasets.count.into(),
    );
    record_calibrations(&case, workers.datasets.first, &batches, overhead, io.sink)?;
    let phase = if round.confirmatory {
        Phase::Confirmatory
    } else {
        Phase::Exploratory
    };
    let normal_blocks = round.blocks.saturating_sub(LONG_BLOCKS);
    let mut last_batches = batches.clone();
    lengthen_for_long_round(
        &mut last_batches,
        normal_blocks,
        LONG_BLOCKS,
        case.limits.budget(),
    );
    let extra_per_block = block_wall_time(&last_batches).saturating_sub(block_wall_time(&batches));
    let mut timed = TimedRound {
        samples: Samples::default(),
        batch_target_ns: batches.first().map_or(0.0, |plan| plan.target_ns),
        extra_time: extra_per_block * LONG_BLOCKS as u32,
    };
    let mut run = |plans: &_, blocks| {
        let (counter, samples) = (&mut io.blocks, &mut timed.samples);
        run_blocks(
            &mut workers,
            plans,
            blocks,
            phase,
            counter,
            samples,
            io.sink,
        )
    };
    if timed.extra_time.as_secs_f64() < round.extra_seconds {
        run(&batches, 0..normal_blocks)?;
        run(&last_batches, normal_blocks..round.blocks)?;
    } else {
        run(&batches, 0..round.blocks)?;
        timed.extra_time = Duration::ZERO;
    }
    workers.shutdown()?;
    Ok(timed)
}
