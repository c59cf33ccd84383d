//! Decides how long to wait for a worker before it counts as hung.
//!
//! The current build gets the timeout that the user set. A baseline gets less, based on how quickly
//! the current build has replied. A baseline that hangs, as the build before a fix often does, then
//! costs seconds instead of the whole timeout. So does a worker that waits for a lock that another
//! holds, when workers are first tried together.

use crate::runner::clock::Clock;
use crate::runner::schedule::participants::CURRENT_BUILD;
use std::cell::Cell;
use std::time::Duration;

/// A baseline may take this many times as long as the current build's slowest reply.
const BASELINE_TIMEOUT_FACTOR: u32 = 1_000;
const MIN_BASELINE_TIMEOUT: Duration = Duration::from_secs(10);
/// While workers are tried together, each may take this many times as long as the slowest reply so far.
const TOGETHER_TIMEOUT_FACTOR: u32 = 10;
const MIN_TOGETHER_TIMEOUT: Duration = Duration::from_secs(2);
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
    slowest_reply: Cell<Duration>,
    is_trying_together: Cell<bool>,
}

impl<'a> Timeouts<'a> {
    pub fn new(clock: &'a dyn Clock, user_timeout: Duration) -> Self {
        Self {
            clock,
            user_timeout,
            slowest_current_reply: Cell::new(Duration::ZERO),
            slowest_reply: Cell::new(Duration::ZERO),
            is_trying_together: Cell::new(false),
        }
    }

    pub fn set_trying_together(&self, is_trying: bool) {
        self.is_trying_together.set(is_trying);
    }

    /// Runs `request`, which asks a worker of `build` for something, and gives it the timeout to use.
    pub fn run<T, E>(
        &self,
        build: usize,
        request: impl FnOnce(Duration) -> Result<T, E>,
    ) -> Result<T, E> {
        let asked_at = self.clock.now();
        let reply = request(self.timeout(build).min(self.user_timeout))?;
        let waited = self.clock.now().saturating_sub(asked_at);
        self.slowest_reply.update(|slowest| slowest.max(waited));
        if build == CURRENT_BUILD {
            self.slowest_current_reply
                .update(|slowest| slowest.max(waited));
        }
        Ok(reply)
    }

    fn timeout(&self, build: usize) -> Duration {
        if self.is_trying_together.get() {
            let slowest = self.slowest_reply.get();
            slowest
                .saturating_mul(TOGETHER_TIMEOUT_FACTOR)
                .max(MIN_TOGETHER_TIMEOUT)
        } else if build == CURRENT_BUILD {
            self.user_timeout
        } else {
            let slowest = self.slowest_current_reply.get();
            slowest
                .saturating_mul(BASELINE_TIMEOUT_FACTOR)
                .max(MIN_BASELINE_TIMEOUT)
        }
    }
}
