//! Exploration: the work before the rounds that count. It validates the first inputs and sizes the
//! experiment. Nothing that is timed here enters a verdict.

mod allocations;
mod design;
mod pool_size;

pub(super) use design::{Design, explore, validate_first_dataset};
pub(super) use pool_size::choose_pool_size;
