//! Describes a failure of the user's code: a panic, a crash, a hang, or one that the code reported.

use super::position::Position;
use crate::model::OutcomeKind;
use serde::{Deserialize, Serialize};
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

    /// Unwinds to the nearest [`catch_fault`](super::PositionTracker::catch_fault). Unlike a panic,
    /// this prints nothing.
    pub fn raise(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }
}
