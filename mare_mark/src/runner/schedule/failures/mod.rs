//! What is done about a failure once measuring is over: shrinking its input, recording it with a
//! command that repeats it, and running that command.

mod recipe;
mod replay;
mod report;
mod shrink;
mod single_job;

pub(crate) use replay::{ReplayError, replay};
pub(super) use report::{Exclusions, report_failure};
