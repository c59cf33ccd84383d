//! Says which datasets the workers of a round generate.

use crate::runner::wire::Shrinking;

/// The most datasets in a pool whose size the user did not set.
pub const MAX_POOL_DATASETS: u32 = 1_024;

/// The datasets of one round. The index of a dataset decides its seed.
#[derive(Clone)]
pub struct DatasetRange {
    pub first: u64,
    pub count: u32,
    /// Whether this is a probe: the first round of a case, in which each worker also generates its
    /// dataset twice to check that the generator is deterministic.
    pub is_probe: bool,
    /// Replaces the range's only dataset with a shrunk version of it, as in a worker's job.
    pub shrinking: Option<(Shrinking, Vec<usize>)>,
}

impl DatasetRange {
    pub fn new(first: u64, count: u32) -> Self {
        Self {
            first,
            count,
            is_probe: false,
            shrinking: None,
        }
    }

    /// Returns a probe of the single dataset `index`.
    pub fn probe(index: u64) -> Self {
        Self {
            is_probe: true,
            ..Self::new(index, 1)
        }
    }
}

/// Returns the index of the first dataset in the pool with this number. Pools start at fixed
/// distances, so the inputs of a pool do not depend on the size that exploration happened to choose.
pub fn first_dataset_of_pool(pool_number: u64, pool_size: u32) -> u64 {
    pool_number * u64::from(pool_size.max(MAX_POOL_DATASETS))
}
