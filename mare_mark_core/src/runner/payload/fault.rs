//! Describes a failure of the user's code: a panic, a crash, a hang, or one that the code reported.

use super::position::Position;
use crate::model::OutcomeKind;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::panic;

/// The reason why user code did not return a result. It is part of the worker protocol.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fault {
    pub kind: OutcomeKind,
    /// The message for the user.
    pub cause: String,
    /// The part of the cause that does not depend on the input, such as the location of a panic.
    /// Shrinking compares it to tell whether a smaller input fails in the same way.
    pub site: String,
    /// The code that was running.
    #[serde(rename = "at")]
    pub position: Position,
    /// The exit code of the process that failed, if it exited.
    pub exit_code: Option<i32>,
    pub stdout: Option<String>,
    pub stderr: Option<String>,
}

impl Fault {
    /// Makes a fault whose site is its whole cause. Whoever catches it sets its position.
    pub fn new(kind: OutcomeKind, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self {
            kind,
            site: cause.clone(),
            cause,
            position: Position::STARTUP,
            exit_code: None,
            stdout: None,
            stderr: None,
        }
    }

    /// Describes a panic that has this payload. `location` is its place in the source, if that is known.
    pub fn of_panic(payload: &(dyn Any + Send), location: Option<String>) -> Self {
        if let Some(raised) = payload.downcast_ref::<Self>() {
            return raised.clone();
        }
        let message = match payload.downcast_ref::<String>() {
            Some(message) => Some(message.as_str()),
            None => payload.downcast_ref::<&str>().copied(),
        };
        let site = match location {
            Some(location) => format!("panicked at {location}"),
            None => "panicked".to_owned(),
        };
        let mut fault = Self::new(OutcomeKind::Aborted, site);
        if let Some(message) = message {
            fault.cause = format!("{}: {message}", fault.site);
        }
        fault
    }

    /// Unwinds to the nearest [`catch_fault`](super::PositionTracker::catch_fault). Unlike a panic,
    /// this prints nothing.
    pub fn raise(self) -> ! {
        if cfg!(panic = "abort") {
            // Nothing can be caught, so the panic hook is the only code that can report the fault.
            panic::panic_any(self)
        }
        panic::resume_unwind(Box::new(self))
    }
}
