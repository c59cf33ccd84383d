//! Makes all the workers of a round run their batches on the same processor core.
//!
//! On a shared machine each core has different neighbours, so two batches are much more comparable
//! when both ran on one core. The supervisor stays pinned to that core, and each worker pins itself
//! there while it waits for a request. The worker unpins itself before it runs anything, so threads
//! that a payload starts can still use every core.

use super::platform::{self, PinGuard};
use std::cell::Cell;

/// The core that the supervisor and its workers share. It lives as long as any of those workers,
/// and dropping it unpins the supervisor.
pub(super) struct SharedCore {
    /// The core's number, or `None` on a system that cannot pin threads.
    pub number: Option<u32>,
    supervisor_pin: Cell<Option<PinGuard>>,
}

impl SharedCore {
    /// Chooses `requested`, which is the core that the user named with `--pin`. The default is the
    /// core that the supervisor is running on, since the system put it on one that was free.
    pub fn choose(requested: Option<usize>) -> Self {
        Self {
            number: requested
                .and_then(|core| core.try_into().ok())
                .or_else(platform::current_core),
            supervisor_pin: Cell::new(None),
        }
    }

    pub fn pin_supervisor(&self) {
        self.unpin_supervisor();
        self.supervisor_pin
            .set(self.number.and_then(PinGuard::pin_to));
    }

    /// Call this before starting a process, which would otherwise inherit the pinning.
    pub fn unpin_supervisor(&self) {
        self.supervisor_pin.set(None);
    }
}
