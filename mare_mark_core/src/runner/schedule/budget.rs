//! The wall-clock time that one case may use at one scale.

use crate::runner::clock::Clock;
use crate::runner::connection::SetupTime;
use std::time::Duration;

/// Once setup is limited, it may still take this many times the budget without being charged.
const FREE_SETUP_FACTOR: u32 = 2;

/// A span of time that is being used up. Slow setup in the user's `main` does not use it up.
pub(super) struct Budget<'a> {
    clock: &'a dyn Clock,
    started_at: Duration,
    total: Duration,
    /// How far past its total the work may go.
    extra: Duration,
    /// What [`charge_at_most`](Self::charge_at_most) has given back.
    uncharged: Duration,
    setup_time: SetupTime,
    /// The value of `setup_time` past which setup is charged like any other work.
    max_free_setup: Duration,
}

impl<'a> Budget<'a> {
    /// Starts a budget of `total` now.
    pub fn start(clock: &'a dyn Clock, total: Duration) -> Self {
        Self {
            clock,
            started_at: clock.now(),
            total,
            extra: Duration::ZERO,
            uncharged: Duration::ZERO,
            setup_time: SetupTime::default(),
            max_free_setup: Duration::MAX,
        }
    }

    /// Starts again, and from now on does not charge what is added to `setup_time`.
    pub fn exclude_setup(&mut self, setup_time: SetupTime) {
        self.setup_time = setup_time;
        self.restart();
    }

    /// Reads the clock, less the setup that is not charged.
    fn now(&self) -> Duration {
        let free_setup = self.setup_time.get().min(self.max_free_setup);
        self.clock.now().saturating_sub(free_setup)
    }

    /// Limits the further setup that is free, so that setup which is repeated in every round cannot
    /// make a case take many times its budget.
    pub fn limit_free_setup(&mut self) {
        let allowance = self.total.saturating_mul(FREE_SETUP_FACTOR);
        let limit = self.setup_time.get().saturating_add(allowance);
        self.max_free_setup = self.max_free_setup.min(limit);
    }

    /// Lets work go on for `extra` past the total. Rounds are still sized for the total alone.
    pub fn allow_extra(&mut self, extra: Duration) {
        self.extra = extra;
    }

    pub fn total(&self) -> Duration {
        self.total
    }

    pub fn spent(&self) -> Duration {
        self.now().saturating_sub(self.started_at)
    }

    /// Returns whether work that takes `cost` would still end within the budget and its extra time.
    pub fn has_room_for(&self, cost: Duration) -> bool {
        self.spent() + cost <= self.total.saturating_add(self.extra)
    }

    /// Gives back everything that was spent after [`spent`](Self::spent) returned `earlier`.
    pub fn refund_since(&mut self, earlier: Duration) {
        self.started_at += self.spent().saturating_sub(earlier);
    }

    /// Gives back what was spent beyond `limit`.
    pub fn charge_at_most(&mut self, limit: Duration) {
        self.uncharged += self.spent().saturating_sub(limit);
        self.refund_since(limit);
    }

    pub fn uncharged(&self) -> Duration {
        self.uncharged
    }

    /// Makes the whole budget available again.
    pub fn restart(&mut self) {
        self.max_free_setup = Duration::MAX;
        self.started_at = self.now();
    }
}
