//! What the Criterion drop-in needs in order to run its benchmarks on this crate's supervisor.
//!
//! Criterion's benchmarks cannot be stored and looked up, because they borrow from a `main` that
//! declares them one by one. So the executable describes them itself, as isolated cases, and passes
//! those to [`supervise`]. Each worker runs the same `main` with an [`InlineWorker`], which serves
//! its one benchmark from within the call that declares it. Where `main` is slow, a worker may wait
//! in that call instead, and fork other workers (`waiting`, `copy_on_write`).
//!
//! In WebAssembly, the folder `wasm` takes the place of this module.

mod assigned;
mod borrowed_loop;
mod copy_on_write;
mod in_process;
mod inline_worker;
mod loading;
mod main_options;
mod manifest;
mod supervise;
pub(super) mod waiting;

pub use crate::process::bench_command;
pub use crate::process::for_command::holds_bytes;
pub use crate::process::platform::{HAS_EXIT_HOOKS, StdoutDiversion, at_exit, holds_file_lock};
pub use crate::runner::schedule::ProfileLength;
pub use crate::runner::wire::MainProfile;
pub use assigned::{Assigned, Describer};
pub use borrowed_loop::{RunBatch, Work};
pub use in_process::measure_in_process;
pub use inline_worker::{Action, InlineWorker};
pub use loading::Loading;
pub use main_options::MainOptions;
pub use manifest::Description;
pub use supervise::{
    Invocation, Measured, Profiling, SupervisorOutcome, supervise, target_directory,
};

/// The most benchmarks that an executable may declare.
pub const MAX_BENCHMARKS: usize = crate::model::MAX_BENCHMARKS;
