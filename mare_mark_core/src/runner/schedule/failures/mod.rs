//! What is done about a failure once measuring is over: shrinking its input, recording it with a
//! command that repeats it, and running that command.

#[cfg(target_family = "wasm")]
mod fatal;
mod recipe;
mod replay;
mod report;
mod shrink;
mod single_job;

#[cfg(target_family = "wasm")]
pub(crate) use fatal::{FatalFault, summary_of_unfinished};
pub(crate) use replay::{ReplayError, replay};
pub(super) use report::{Exclusions, report_failure};
