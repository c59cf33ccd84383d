//! Keeping track of whose code runs, so that a failure is blamed on the right one.

use crate::model::{OutcomeKind, Role};
use serde::{Deserialize, Serialize};
use std::{any::Any, cell::Cell, panic};

/// Whose code a worker is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Position {
    pub role: Role,
    /// An index into the job's implementations; the oracle comes after them.
    pub participant: u32,
    /// An index into the pool.
    pub dataset: u32,
    /// Which call of a sequence.
    pub step: u32,
}

impl Position {
    pub const STARTUP: Self = Self {
        role: Role::Startup,
        participant: 0,
        dataset: 0,
        step: 0,
    };
}

/// What a worker needs from the process that it runs in.
pub(crate) trait Host {
    /// Leaves `position` where the supervisor finds it even if the process dies.
    fn publish_position(&self, position: Position);

    /// Where the first panic since the last call happened.
    fn take_panic_site(&self) -> Option<String>;

    /// How many files the process has open.
    fn open_files(&self) -> Option<u32>;
}

/// The host of a worker that shares its caller's process.
pub(crate) struct NoHost;

impl Host for NoHost {
    fn publish_position(&self, _: Position) {}

    fn take_panic_site(&self) -> Option<String> {
        None
    }

    fn open_files(&self) -> Option<u32> {
        None
    }
}

/// A worker's current [`Position`].
pub(crate) struct PositionTracker {
    at: Cell<Position>,
    pub host: Box<dyn Host>,
}

impl PositionTracker {
    pub fn new(host: Box<dyn Host>) -> Self {
        Self {
            at: Cell::new(Position::STARTUP),
            host,
        }
    }

    pub fn set(&self, position: Position) {
        self.at.set(position);
        self.host.publish_position(position);
    }

    /// Changes the role alone.
    pub fn set_role(&self, role: Role) {
        self.set(Position {
            role,
            ..self.at.get()
        });
    }

    /// Runs `work`, and turns a panic into a fault at the position where it happened.
    pub fn catch_fault<T>(&self, work: impl FnOnce() -> T) -> Result<T, Box<Fault>> {
        // Forget any panic that user code caught for itself.
        self.host.take_panic_site();
        panic::catch_unwind(panic::AssertUnwindSafe(work)).map_err(|payload| self.fault(payload))
    }

    fn fault(&self, payload: Box<dyn Any + Send>) -> Box<Fault> {
        let mut fault = payload.downcast::<Fault>().unwrap_or_else(|payload| {
            let text = payload
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(payload.downcast_ref::<&str>().copied());
            let site = self
                .host
                .take_panic_site()
                .map_or("panicked".to_owned(), |site| format!("panicked at {site}"));
            let cause = text.map_or(site.clone(), |text| format!("{site}: {text}"));
            Box::new(Fault {
                site,
                ..Fault::new(OutcomeKind::Aborted, cause)
            })
        });
        fault.position = self.at.get();
        fault
    }
}

/// Why user code did not come back with a result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fault {
    pub kind: OutcomeKind,
    pub cause: String,
    /// The part of the cause that another input would share if it failed in the same way.
    pub site: String,
    #[serde(rename = "at")]
    pub position: Position,
    pub exit_code: Option<i32>,
    pub stdout: Option<String>,
    pub stderr: Option<String>,
}

impl Fault {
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

    /// Unwinds to the nearest [`PositionTracker::catch_fault`], without the noise of a panic.
    pub fn raise(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }
}
