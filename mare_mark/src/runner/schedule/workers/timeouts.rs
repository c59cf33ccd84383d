//! Decides how long to wait for a worker before it counts as hung.
//!
//! The current build gets the timeout that the user set. A baseline gets less, based on how quickly
//! the current build has replied. A baseline that hangs, as the build before a fix often does, then
//! costs seconds instead of the whole timeout.

use crate::runner::clock::Clock;
use crate::runner::schedule::participants::CURRENT_BUILD;
use std::cell::Cell;
use std::time::Duration;

/// A baseline may take this many times as long as the current build's slowest reply.
const BASELINE_TIMEOUT_FACTOR: u32 = 1_000;
const MIN_BASELINE_TIMEOUT: Duration = Duration::from_secs(10);
const MIN_START_TIMEOUT: Duration = Duration::from_secs(10);

/// Returns how long a worker may take to start. A short `timeout` is meant for the user's code, and
/// must not cut off the loading of the executable.
pub fn start_timeout(timeout: Duration) -> Duration {
    timeout.max(MIN_START_TIMEOUT)
}

/// The timeouts of one case, which all of its workers share.
pub struct Timeouts<'a> {
    clock: &'a dyn Clock,
    user_timeout: Duration,
    slowest_current_reply: Cell<Duration>,
}

impl<'a> Timeouts<'a> {
    pub fn new(clock: &'a dyn Clock, user_timeout: Duration) -> Self {
        Self {
            clock,
            user_timeout,
            slowest_current_reply: Cell::new(Duration::ZERO),
        }
    }

    /// Runs `request`, which asks a worker of `build` for something, and gives it the timeout to use.
    pub fn run<T, E>(
        &self,
        build: usize,
        request: impl FnOnce(Duration) -> Result<T, E>,
    ) -> Result<T, E> {
        let (asked_at, slowest) = (self.clock.now(), self.slowest_current_reply.get());
        if build != CURRENT_BUILD {
            let timeout = slowest.saturating_mul(BASELINE_TIMEOUT_FACTOR);
            return request(timeout.max(MIN_BASELINE_TIMEOUT).min(self.user_timeout));
        }
        let reply = request(self.user_timeout)?;
        let waited = self.clock.now().saturating_sub(asked_at);
        self.slowest_current_reply.set(slowest.max(waited));
        Ok(reply)
    }
}
