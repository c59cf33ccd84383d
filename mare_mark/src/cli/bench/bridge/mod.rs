//! What the Criterion drop-in needs in order to run its benchmarks on this crate's supervisor.
//!
//! Criterion's benchmarks cannot be stored and looked up, because they borrow from a `main` that
//! declares them one by one. So the executable describes them itself, as isolated cases, and passes
//! those to [`supervise`]. Each worker runs the same `main` with an [`InlineWorker`], which serves
//! its one benchmark from within the call that declares it.

mod inline_worker;
mod manifest;
mod supervise;

pub use inline_worker::{InlineWorker, Work};
pub use supervise::{Invocation, Profiling, SupervisorOutcome, supervise};

/// The most benchmarks that an executable may declare.
pub const MAX_BENCHMARKS: usize = crate::model::MAX_BENCHMARKS;
