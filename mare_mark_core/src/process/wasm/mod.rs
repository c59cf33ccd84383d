//! What `crate::process` is in WebAssembly, where a program cannot start another.
//!
//! It has the names that the rest of the crate uses from that module. `launcher` makes workers inside
//! this process, and `panics` finds out which benchmark a panic belongs to before the program ends.
//! `earlier_events` serves the Criterion drop-in. The other files stand in for what only an operating system can do.

#[path = "../command.rs"]
mod command;
mod earlier_events;
pub(crate) mod for_command;
mod launcher;
mod panics;
pub(crate) mod platform;
#[path = "../program.rs"]
mod program;
mod run_program;

pub use command::ExternalCommand;
pub(crate) use earlier_events::put_events_aside;
pub(crate) use for_command::holds_bytes;
pub(crate) use launcher::{
    CapturedOutput, LocalWorker, ProcessLauncher, WorkerSettings, offer_cases,
};
pub(crate) use panics::{WorkerState, on_fatal_fault};
pub(crate) use platform::id;

/// Whether benchmarks run in worker processes.
pub(crate) const HAS_PROCESSES: bool = false;
