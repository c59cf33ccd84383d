//! The core on which the workers of a round take their turns.
//!
//! Two cores of a shared machine have different neighbours, so a pair of batches says much more when both ran on one.
//! The supervisor stays there, and a worker waits there for each request. It then gets all its cores back before it
//! does anything, so that threads which a payload starts are not held, as they would be by pinning.

use super::platform::Tether;
use std::cell::Cell;

/// Lives as long as any worker that meets there.
pub(super) struct Venue {
    pub core: Option<u32>,
    tether: Cell<Option<Tether>>,
}

impl Venue {
    /// At the `pinned` core, or else where the system has put the supervisor, which is a core that was free.
    pub fn new(pinned: Option<usize>) -> Self {
        Self {
            core: pinned
                .and_then(|core| core.try_into().ok())
                .or_else(Tether::here),
            tether: Cell::new(None),
        }
    }

    /// Lets the supervisor go, since a process that it starts would inherit its tether.
    pub fn leave(&self) {
        self.tether.set(None);
    }

    pub fn attend(&self) {
        self.leave();
        self.tether.set(self.core.and_then(Tether::to));
    }
}
