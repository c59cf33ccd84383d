//! The clock that the schedule and the workers read. Tests replace it with a scripted one.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// A clock that advances in steps of at least this is coarse. Operating systems have finer ones, but a
/// WebAssembly runner may round its clock to as much as a millisecond.
const MIN_COARSE_STEP: Duration = Duration::from_micros(1);
/// The search for a clock's step ends after this many steps, or this many readings.
const STEPS_TO_SEE: u32 = 16;
const MAX_READINGS: u32 = 10_000_000;

/// A monotonic clock. With a scripted clock, a run's times and decisions are the same every time.
pub trait Clock {
    /// Returns the time since some fixed moment.
    fn now(&self) -> Duration;

    /// Returns the least time between two different readings, if that is long enough to matter.
    fn coarse_step(&self) -> Option<Duration> {
        None
    }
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

    fn coarse_step(&self) -> Option<Duration> {
        static STEP: LazyLock<Option<Duration>> =
            LazyLock::new(|| measure_coarse_step(&SystemClock::new()));
        *STEP
    }
}

/// Reads `clock` again and again, and returns the smallest step that it makes if that is coarse.
fn measure_coarse_step(clock: &dyn Clock) -> Option<Duration> {
    let (mut last, mut smallest, mut steps) = (clock.now(), Duration::MAX, 0);
    for _ in 0..MAX_READINGS {
        let now = clock.now();
        if now > last {
            (smallest, last, steps) = (smallest.min(now - last), now, steps + 1);
            if smallest < MIN_COARSE_STEP || steps == STEPS_TO_SEE {
                break;
            }
        }
    }
    (steps > 0 && smallest >= MIN_COARSE_STEP).then_some(smallest)
}

/// Converts a duration to whole nanoseconds, the unit of times in messages and in the record.
pub(crate) fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    /// A clock that takes 30 ns to read, and rounds down to a multiple of `step_ns`.
    struct Rounded {
        ns: Cell<u64>,
        step_ns: u64,
    }

    impl Clock for Rounded {
        fn now(&self) -> Duration {
            self.ns.set(self.ns.get() + 30);
            Duration::from_nanos(self.ns.get() / self.step_ns * self.step_ns)
        }
    }

    #[test]
    fn only_a_step_of_a_microsecond_or_more_is_coarse() {
        let found = [1, 100, 5_000, 1_000_000].map(|step_ns| {
            let ns = Cell::new(0);
            measure_coarse_step(&Rounded { ns, step_ns }).map(nanos)
        });
        assert_eq!(found, [None, None, Some(5_000), Some(1_000_000)]);
    }
}
