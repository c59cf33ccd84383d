//! Blocks a thread until any of several helper threads has something for it.

use std::thread;
use std::time::Instant;

/// The events that one wait ends on. They may belong to any number of processes.
///
/// Each source of events has a `register` method, which tells the set if the source is ready
/// already. A source that becomes ready later unparks the thread that created it, so that must be
/// the thread that waits.
#[derive(Default)]
pub(crate) struct WaitSet {
    has_ready_source: bool,
    deadline: Option<Instant>,
}

impl WaitSet {
    /// Ends the wait at `deadline`, unless an earlier deadline is set.
    pub fn add_deadline(&mut self, deadline: Instant) {
        self.deadline = Some(self.deadline.map_or(deadline, |set| set.min(deadline)));
    }

    /// Ends the wait at once.
    pub(super) fn add_ready_source(&mut self) {
        self.has_ready_source = true;
    }

    /// Blocks until a source is ready or the deadline has passed. It may also return early, so the
    /// caller must check its sources and wait again if none is ready.
    pub fn wait(self) {
        if self.has_ready_source {
            return;
        }
        match self.deadline {
            Some(deadline) => {
                thread::park_timeout(deadline.saturating_duration_since(Instant::now()));
            }
            None => thread::park(),
        }
    }
}
