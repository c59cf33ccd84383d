//! Tracks which user code a worker is running, and turns a panic there into a [`Fault`].

use super::fault::Fault;
use super::meter::Sampler;
use super::position::Position;
use crate::model::Role;
use std::time::Duration;
use std::{any::Any, cell::Cell, io, panic};

/// The services that a worker needs from the process that it runs in.
pub(crate) trait Host {
    /// Stores `position` where the supervisor can read it even if this process dies.
    fn publish_position(&self, position: Position);

    /// Returns the source location of the first panic since the previous call of this method.
    fn take_panic_site(&self) -> Option<String>;

    /// Returns the number of files that the process has open, if that is known.
    fn open_files(&self) -> Option<u32>;

    /// Returns the total time for which the current thread has waited for a core, if that is known.
    fn core_wait(&self) -> Option<Duration> {
        None
    }

    /// Returns what the current thread and its process have done so far, if that is known.
    fn activity(&self) -> Option<Activity> {
        None
    }

    /// Makes a meter that samples the stacks of one batch.
    fn sampler(&self) -> io::Result<Box<dyn Sampler>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// What a thread and its process have done since they started.
#[derive(Clone, Copy, Default)]
pub(crate) struct Activity {
    pub thread_cpu_time: Duration,
    pub process_cpu_time: Duration,
    /// How often any thread of the process has given up its core to wait for something.
    pub blocking_count: u64,
}

/// The host of a worker that runs in the supervisor's own process. It provides nothing.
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

/// Holds a worker's current [`Position`], and publishes each change through the [`Host`].
pub(crate) struct PositionTracker {
    position: Cell<Position>,
    pub host: Box<dyn Host>,
}

impl PositionTracker {
    pub fn new(host: Box<dyn Host>) -> Self {
        Self {
            position: Cell::new(Position::STARTUP),
            host,
        }
    }

    pub fn set(&self, position: Position) {
        self.position.set(position);
        self.host.publish_position(position);
    }

    /// Changes the role, and keeps the rest of the position.
    pub fn set_role(&self, role: Role) {
        self.set(Position {
            role,
            ..self.position.get()
        });
    }

    /// Runs `work`. If that panics or raises a fault, returns a fault at the current position.
    pub fn catch_fault<T>(&self, work: impl FnOnce() -> T) -> Result<T, Box<Fault>> {
        // Discard the site of any earlier panic that user code caught by itself.
        self.host.take_panic_site();
        panic::catch_unwind(panic::AssertUnwindSafe(work))
            .map_err(|panic| self.fault_from_panic(panic))
    }

    fn fault_from_panic(&self, panic: Box<dyn Any + Send>) -> Box<Fault> {
        let mut fault = Box::new(Fault::of_panic(&*panic, self.host.take_panic_site()));
        fault.position = self.position.get();
        fault
    }
}
