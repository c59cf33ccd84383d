//! Blocks a thread until any of several descriptors is ready, without using the processor.

use super::sys;
use std::ffi::{c_int, c_short};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Instant;

/// The events that one wait ends on. They may belong to any number of processes.
///
/// Each source of events has a `register` method that adds it to a set. The source must stay alive
/// until the wait is over.
#[derive(Default)]
pub(crate) struct WaitSet {
    descriptors: Vec<libc::pollfd>,
    deadline: Option<Instant>,
}

impl WaitSet {
    /// Ends the wait at `deadline`, unless an earlier deadline is set.
    pub fn add_deadline(&mut self, deadline: Instant) {
        self.deadline = Some(self.deadline.map_or(deadline, |set| set.min(deadline)));
    }

    /// Ends the wait when `descriptor` has data, or when its other end is closed.
    pub(super) fn add_readable(&mut self, descriptor: BorrowedFd<'_>) {
        self.add(descriptor, libc::POLLIN);
    }

    /// Ends the wait when `descriptor` has room for data, or when its other end is closed.
    pub(super) fn add_writable(&mut self, descriptor: BorrowedFd<'_>) {
        self.add(descriptor, libc::POLLOUT);
    }

    fn add(&mut self, descriptor: BorrowedFd<'_>, events: c_short) {
        self.descriptors.push(libc::pollfd {
            fd: descriptor.as_raw_fd(),
            events,
            revents: 0,
        });
    }

    /// Blocks until a source is ready or the deadline has passed. It may also return early, so the
    /// caller must check its sources and wait again if none is ready.
    pub fn wait(mut self) {
        let timeout_ms = self.deadline.map_or(-1, |deadline| {
            let left = deadline.saturating_duration_since(Instant::now());
            // Rounding down would make the caller spin through the last millisecond.
            c_int::try_from(left.as_nanos().div_ceil(1_000_000)).unwrap_or(c_int::MAX)
        });
        // The call fails when a signal arrives, or briefly when the kernel is short of memory.
        let _ = sys::poll(&mut self.descriptors, timeout_ms);
    }
}
