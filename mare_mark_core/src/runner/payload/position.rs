//! Identifies the user code that a worker is running, so that a failure can be attributed to it.

use crate::model::Role;
use serde::{Deserialize, Serialize};

/// Which of the user's functions a worker is running, and on which input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Position {
    /// The kind of function, such as a generator or an implementation.
    pub role: Role,
    /// An index into the job's implementations. The oracle comes after them.
    pub participant: u32,
    /// An index into the pool.
    pub dataset: u32,
    /// The index of the call in a validated sequence.
    pub step: u32,
}

impl Position {
    /// The position of a worker that has not started on a job yet.
    pub const STARTUP: Self = Self::new(Role::Startup, 0, 0);

    /// Returns the position at the first step.
    pub const fn new(role: Role, participant: usize, dataset: usize) -> Self {
        Self {
            role,
            participant: participant as u32,
            dataset: dataset as u32,
            step: 0,
        }
    }
}
