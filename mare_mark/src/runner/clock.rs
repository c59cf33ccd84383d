//! The clock that the schedule and the workers read. Tests replace it with a scripted one.

use std::time::{Duration, Instant};

/// A monotonic clock. With a scripted clock, a run's times and decisions are the same every time.
pub trait Clock {
    /// Returns the time since some fixed moment.
    fn now(&self) -> Duration;
}

/// The operating system's monotonic clock.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SystemClock(Instant);

impl SystemClock {
    pub fn new() -> Self {
        Self(Instant::now())
    }
}

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }
}

/// Converts a duration to whole nanoseconds, the unit of times in messages and in the record.
pub(crate) fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}
