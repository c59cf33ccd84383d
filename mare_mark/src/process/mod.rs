//! Other processes: starting and watching workers, being one, and running external commands.

mod backtrace;
mod capture;
mod command;
mod connection;
mod launcher;
mod marks;
pub(crate) mod platform;
mod venue;
mod worker;

pub(crate) use capture::Printed;
pub use command::ExternalCommand;
pub(crate) use launcher::{ProcessLauncher, WorkerSettings};
pub(crate) use worker::Channel;

/// A worker's first argument. Its second is the file of its marks. Kept builds rely on both.
const WORKER_ARGUMENT: &str = "--mare-mark-worker";
