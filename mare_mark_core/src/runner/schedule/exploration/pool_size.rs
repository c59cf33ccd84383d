//! Chooses how many datasets a round cycles through.
//!
//! A pool should be large, so that the branch predictor cannot learn its inputs. It is limited by the
//! memory that it fills, the time that it takes to prepare, and the files that it holds open.

use crate::model::ExperimentDesign;
use crate::runner::schedule::participants::StepError;
use crate::runner::schedule::workers::{MAX_POOL_DATASETS, RoundWorkers};
use crate::runner::wire::OpenedPool;
use std::time::Duration;

/// The most bytes of input in a pool. This much still fits in the cache of one core.
const MAX_POOL_BYTES: u64 = 256 * 1024;
/// One worker may spend the case's budget divided by this on preparing a round's pool.
const POOL_TIME_DIVISOR: u32 = 250;
const MAX_POOL_FILES: u32 = 64;
/// The most datasets that are generated to find the cost of one.
const MAX_SAMPLE_DATASETS: u64 = 16;

/// Returns the size of the pool for a case whose whole budget is `budget`.
///
/// `probe` are workers with one dataset, and `is_validated` says whether they have validated it. The
/// first of them may be left with a larger pool.
pub fn choose_pool_size(
    probe: &mut RoundWorkers<'_>,
    budget: Duration,
    is_validated: bool,
) -> Result<u32, StepError> {
    let case = probe.case;
    match (case.protocol.design, case.plan.pool) {
        (ExperimentDesign::FixedDataset, _) => return Ok(1),
        (_, Some(datasets)) => return Ok(datasets),
        _ if case.plan.generator.is_none() => return Ok(1),
        _ => {}
    }
    let allowed_ns = (budget / POOL_TIME_DIVISOR).as_nanos() as u64;
    let worker = &mut probe.all[0];
    let first = worker.pool();
    let files_per_dataset = first.open_files;
    let mut dataset_ns = first.generate_ns + first.prepare_ns + worker.last_check().wall_ns;
    if limit_by_memory(first) > 1 && dataset_ns < allowed_ns {
        // The first dataset's time is mostly page faults, so a few more show what one really takes.
        let affordable = limit_by_memory(first).min(allowed_ns / dataset_ns.max(1));
        let sample_size = match files_per_dataset {
            0 => affordable.min(MAX_SAMPLE_DATASETS),
            _ => 1,
        };
        worker.resize_pool(sample_size as u32)?;
        let mut sample_ns = worker.pool().prepare_ns;
        if is_validated {
            worker.check(false)?;
            sample_ns += worker.last_check().wall_ns;
        }
        dataset_ns = worker.pool().generate_ns + sample_ns / sample_size;
    }
    let limit_by_files = MAX_POOL_FILES.checked_div(files_per_dataset);
    let limit = limit_by_memory(worker.pool())
        .min(allowed_ns / dataset_ns.max(1))
        .min(limit_by_files.unwrap_or(MAX_POOL_DATASETS).into());
    // Times vary between runs. Rounding down to a power of two usually gives the same size anyway.
    Ok(1 << limit.max(1).ilog2())
}

/// Returns how many datasets like the first of `pool` fit in the memory allowed. If the size of an
/// input is unknown, it is assumed to have been written at one byte per nanosecond.
fn limit_by_memory(pool: &OpenedPool) -> u64 {
    MAX_POOL_BYTES / pool.input_size.unwrap_or(pool.generate_ns).max(1)
}
