//! The supervisor's handles on workers: starting those of a round, and sending them requests.

mod datasets;
mod round;
mod round_workers;
mod spawner;
mod timeouts;
mod worker;

pub(super) use datasets::{DatasetRange, MAX_POOL_DATASETS, first_dataset_of_pool};
pub(super) use round::Round;
pub(super) use round_workers::RoundWorkers;
pub(super) use spawner::Spawner;
pub(super) use timeouts::start_timeout;
