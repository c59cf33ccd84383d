//! Exploration: the work before the rounds that count. It validates the first inputs, sizes the
//! experiment and chooses its schedule. Nothing that is timed here enters a verdict.
//!
//! A benchmark's true time is what it takes alone, in a long loop and with no other worker alive. So
//! each worker first runs `alone`. Then they are tried `together`, and are interleaved only if that
//! changes nothing.

mod allocations;
mod alone;
mod concurrency;
mod design;
mod explore;
mod long_batches;
mod pool_size;
mod together;

pub(super) use design::Design;
pub(super) use explore::{explore, validate_first_dataset};
pub(super) use pool_size::choose_pool_size;
