//! The values with which a step reports that some participants cannot continue.

use super::participant::Participant;
use crate::model::{OutcomeKind, Role, Validation, ValidationStatus};
use crate::runner::payload::Fault;
use crate::runner::schedule::error::RunError;
use crate::runner::wire::Job;
use crate::runner::worker::truncate_for_record;
use std::io;

/// The reason why a step did not finish.
pub enum StepError {
    /// Some participants must be removed. The step can then run again, in fresh workers.
    Dropouts(Vec<Dropout>),
    /// The step changed who the results are compared with, and must run again in fresh workers.
    ReferencesChanged,
    /// The whole run must end.
    Run(RunError),
}

impl StepError {
    /// Returns `Ok` if there are no dropouts, and otherwise the error that reports them.
    pub fn unless_empty(dropouts: Vec<Dropout>) -> Result<(), Self> {
        if dropouts.is_empty() {
            Ok(())
        } else {
            Err(Self::Dropouts(dropouts))
        }
    }
}

impl From<io::Error> for StepError {
    fn from(error: io::Error) -> Self {
        Self::Run(RunError::Io(error))
    }
}

/// Something that happened in one worker, and that removes some of the participants it served.
pub struct Dropout {
    /// The build that the worker belongs to.
    pub build: usize,
    /// Every participant of the worker. The cause says which of them are removed.
    pub served: Vec<Participant>,
    pub cause: DropoutCause,
}

impl Dropout {
    pub fn is_failure(&self) -> bool {
        matches!(self.cause, DropoutCause::Failure(_))
    }
}

pub enum DropoutCause {
    /// User code gave a wrong result, crashed, hung, or declared the input unsupported.
    Failure(Box<Failure>),
    /// A baseline made other inputs than the current build, so their times cannot be compared.
    /// The text explains that to the user.
    DifferentInputs(&'static str),
    /// A closure of the Criterion drop-in has several timed loops. Nobody is removed, but its next
    /// workers must repeat the closure.
    SeveralLoops,
}

/// A failure as it was first seen, before its input is shrunk.
pub struct Failure {
    /// What went wrong, and in whose code.
    pub validation: Validation,
    /// For a panic or a crash, where it happened. Two faults at one site count as the same failure.
    pub site: Option<String>,
    /// What the worker had been given to do.
    pub job: Job,
    /// How many calls of the culprit the worker had been asked for, apart from validation.
    pub calls: u64,
}

impl Failure {
    pub fn is_hang(&self) -> bool {
        self.validation.actual_kind == Some(OutcomeKind::Timeout)
    }
}

/// Describes a fault of a worker that was doing `job` as a validation that names the culprit.
/// The case, the scale and the build are left empty.
pub fn validation_of_fault(fault: &Fault, job: &Job) -> Validation {
    let name = job.implementations.get(fault.position.participant as usize);
    // A worker numbers the oracle after the job's implementations.
    let culprit = match (fault.position.role, name) {
        (role @ (Role::Startup | Role::Generator), _) | (role, Some(_)) => role,
        (_, None) if job.oracle => Role::Oracle,
        (_, None) => Role::Startup,
    };
    let status = if fault.kind == OutcomeKind::Unsupported && culprit != Role::Oracle {
        ValidationStatus::Unsupported
    } else {
        ValidationStatus::InfrastructureFailure
    };
    let reason = match culprit {
        Role::Implementation | Role::Oracle => fault.cause.clone(),
        Role::Startup => format!("at start-up: {}", fault.cause),
        other => format!("in its {other}: {}", fault.cause),
    };
    Validation {
        implementation: name.cloned().unwrap_or_default(),
        status,
        reason: Some(truncate_for_record(reason)),
        culprit,
        dataset_id: job.first_dataset + u64::from(fault.position.dataset),
        step_id: Some(fault.position.step).filter(|&step| step > 0),
        actual_kind: Some(fault.kind),
        stdout: fault.stdout.clone(),
        stderr: fault.stderr.clone(),
        exit_code: fault.exit_code,
        ..Validation::default()
    }
}
