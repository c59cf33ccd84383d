//! Everything that involves another process: starting and supervising workers, running as a worker,
//! and running external commands.
//!
//! - In the supervisor, `launcher` starts workers and `connection` talks to one of them. `turns`
//!   keeps the others idle meanwhile.
//! - Where workers must run a slow `main` of the user's, `setup_process` runs it once and forks them.
//! - `inspector` reads the executables of the builds, to compare their code.
//! - In a worker, `worker` receives the supervisor's requests and sends the replies.
//! - `command` is the public way to benchmark another program, and `run_program` runs that program.
//! - `platform` holds everything that differs between operating systems.
//!
//! WebAssembly has no processes, and there the folder `wasm` takes the place of this whole module.

mod backtrace;
mod capture;
mod child;
#[cfg(unix)]
mod cleaner;
mod command;
mod connection;
mod emulator;
mod executable;
mod faults;
mod fork_server;
#[cfg_attr(not(inspects_code), path = "no_inspector.rs")]
mod inspector;
mod launcher;
mod live_workers;
mod main_connection;
pub(crate) mod platform;
mod program;
mod progress;
mod run_program;
mod setup_pool;
mod setup_process;
mod shared_core;
mod starter;
#[cfg(unix)]
mod temporary_folder;
mod turns;
mod watchdog;
mod worker;
mod worker_process;

pub(crate) use capture::CapturedOutput;
pub use command::ExternalCommand;
pub use emulator::bench_command;
pub(crate) use executable::holds_bytes;
pub(crate) use launcher::{ProcessLauncher, WorkerSettings};
pub(crate) use std::process::id;
pub(crate) use worker::{Forked, SupervisorConnection};

/// Whether benchmarks run in worker processes.
pub(crate) const HAS_PROCESSES: bool = true;

/// What the `mare-mark` command needs in order to recognise a bench executable, and to run a child
/// process with a time limit.
pub(crate) mod for_command {
    pub use crate::process::child::{Ending, kill_and_wait, wait_until};
    pub use crate::process::executable::holds_bytes;
    pub use crate::process::platform::Interrupts;
    #[cfg(unix)]
    pub use crate::process::platform::kill_process_group;
}
