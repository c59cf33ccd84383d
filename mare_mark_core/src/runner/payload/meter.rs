//! Meters, which the timed loops start and stop around their calls.

use crate::runner::clock::{Clock, nanos};
use std::cell::{Cell, RefCell};
use std::num::NonZeroU64;
use std::time::Duration;

/// Measures something, such as time or allocations, over the timed intervals of a batch.
pub trait Meter {
    /// Starts an interval.
    fn start(&self);

    /// Ends the interval, in which `calls` calls were made. An interval of setup has no calls.
    fn stop(&self, calls: u64);

    /// Ends the interval, with a duration that the payload measured by itself.
    fn stop_with(&self, calls: u64, elapsed: Duration);
}

/// Call stacks and how many samples had each, as in [`Metrics::stacks`](crate::model::Metrics::stacks).
pub(crate) type Stacks = Vec<(Vec<String>, u64)>;

/// A meter that samples the call stack during its intervals.
pub(crate) trait Sampler: Meter {
    /// Stops sampling for good, and returns the samples.
    fn finish(&self) -> Stacks;
}

/// The unit type is a meter that measures nothing.
impl Meter for () {
    fn start(&self) {}

    fn stop(&self, _: u64) {}

    fn stop_with(&self, _: u64, _: Duration) {}
}

/// A meter that adds up the time and the calls of its intervals.
pub(crate) struct Stopwatch<'c> {
    clock: &'c dyn Clock,
    started: Cell<Duration>,
    elapsed: Cell<Duration>,
    calls: Cell<u64>,
}

impl<'c> Stopwatch<'c> {
    pub fn new(clock: &'c dyn Clock) -> Self {
        Self {
            clock,
            started: Cell::default(),
            elapsed: Cell::default(),
            calls: Cell::default(),
        }
    }

    /// Returns the total nanoseconds and the total calls, and resets both to zero.
    pub fn take(&self) -> (u64, u64) {
        (nanos(self.elapsed.take()), self.calls.take())
    }
}

impl Meter for Stopwatch<'_> {
    fn start(&self) {
        self.started.set(self.clock.now());
    }

    fn stop(&self, calls: u64) {
        self.stop_with(calls, self.clock.now().saturating_sub(self.started.get()));
    }

    fn stop_with(&self, calls: u64, elapsed: Duration) {
        self.elapsed.set(self.elapsed.get().saturating_add(elapsed));
        self.calls.set(self.calls.get() + calls);
    }
}

/// A meter that keeps one time, a *lap*, for each interval that has calls. With one call in each
/// interval, this gives latencies. The time of included setup is added to the next lap.
pub(crate) struct LapMeter<'c> {
    stopwatch: Stopwatch<'c>,
    laps: RefCell<Vec<u64>>,
}

impl<'c> LapMeter<'c> {
    pub fn new(clock: &'c dyn Clock, calls: usize) -> Self {
        Self {
            stopwatch: Stopwatch::new(clock),
            laps: RefCell::new(Vec::with_capacity(calls)),
        }
    }

    /// Records the time per call since the previous lap, unless there were no calls.
    fn finish_lap(&self, calls: u64) {
        if let Some(calls) = NonZeroU64::new(calls) {
            self.laps.borrow_mut().push(self.stopwatch.take().0 / calls);
        }
    }

    /// Returns the laps in nanoseconds.
    pub fn into_laps(self) -> Vec<u64> {
        self.laps.into_inner()
    }
}

impl Meter for LapMeter<'_> {
    fn start(&self) {
        self.stopwatch.start();
    }

    fn stop(&self, calls: u64) {
        self.stopwatch.stop(calls);
        self.finish_lap(calls);
    }

    fn stop_with(&self, calls: u64, elapsed: Duration) {
        self.stopwatch.stop_with(calls, elapsed);
        self.finish_lap(calls);
    }
}

/// A meter that calls the user's `synchronize` hook just before another meter starts or stops. The
/// hook waits for queued work, so that the work counts towards the interval that queued it.
pub(crate) struct Synchronized<'m> {
    pub meter: &'m dyn Meter,
    pub hook: &'m dyn Fn(),
}

impl Meter for Synchronized<'_> {
    fn start(&self) {
        (self.hook)();
        self.meter.start();
    }

    fn stop(&self, calls: u64) {
        (self.hook)();
        self.meter.stop(calls);
    }

    fn stop_with(&self, calls: u64, elapsed: Duration) {
        (self.hook)();
        self.meter.stop_with(calls, elapsed);
    }
}
