//! Describes the death or the timeout of a worker or an external command as a `Fault`.

use super::platform;
use crate::model::OutcomeKind;
use crate::runner::connection::WorkerError;
use crate::runner::payload::Fault;
use std::process::ExitStatus;
use std::time::Duration;

/// The fault of a process that could not be started or used, for the reason given by `cause`.
pub(super) fn aborted(cause: String) -> Fault {
    Fault::new(OutcomeKind::Aborted, cause)
}

/// The same, as the error of a worker.
pub(super) fn worker_aborted(cause: String) -> WorkerError {
    WorkerError::Failed(Box::new(aborted(cause)))
}

/// The fault of a process that ended too early, or with a failing status.
pub(super) fn ended(status: ExitStatus) -> Fault {
    let mut fault = aborted(match platform::crash_cause(status) {
        Some(cause) => format!("killed by {cause}"),
        None => format!("exited with code {}", status.code().unwrap_or_default()),
    });
    fault.exit_code = status.code();
    fault
}

/// The fault of a process that took longer than `timeout`.
pub(super) fn timed_out(timeout: Duration) -> Fault {
    let seconds = timeout.as_millis() as f64 / 1e3;
    let cause = format!("did not finish within {seconds} s");
    let mut fault = Fault::new(OutcomeKind::Timeout, cause);
    // Shrinking compares sites to recognise the same failure, and it may lower the timeout. So the
    // site must not mention the number of seconds.
    fault.site = "timeout".to_owned();
    fault
}
