//! The wall-clock time that one case may use at one scale.

use crate::runner::clock::Clock;
use std::time::Duration;

/// A span of time that is being used up.
pub(super) struct Budget<'a> {
    clock: &'a dyn Clock,
    started_at: Duration,
    total: Duration,
    /// How far past its total the work may go.
    extra: Duration,
}

impl<'a> Budget<'a> {
    /// Starts a budget of `total` now.
    pub fn start(clock: &'a dyn Clock, total: Duration) -> Self {
        Self {
            clock,
            started_at: clock.now(),
            total,
            extra: Duration::ZERO,
        }
    }

    /// Lets work go on for `extra` past the total. Rounds are still sized for the total alone.
    pub fn allow_extra(&mut self, extra: Duration) {
        self.extra = extra;
    }

    pub fn total(&self) -> Duration {
        self.total
    }

    pub fn spent(&self) -> Duration {
        self.clock.now().saturating_sub(self.started_at)
    }

    /// Returns whether work that takes `cost` would still end within the budget and its extra time.
    pub fn has_room_for(&self, cost: Duration) -> bool {
        self.spent() + cost <= self.total.saturating_add(self.extra)
    }

    /// Gives back everything that was spent after [`spent`](Self::spent) returned `earlier`.
    pub fn refund_since(&mut self, earlier: Duration) {
        self.started_at += self.spent().saturating_sub(earlier);
    }

    /// Makes the whole budget available again.
    pub fn restart(&mut self) {
        self.started_at = self.clock.now();
    }
}
