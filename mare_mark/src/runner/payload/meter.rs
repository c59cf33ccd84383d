//! What is started and stopped around the timed calls.

use crate::runner::clock::{Clock, nanos};
use std::cell::{Cell, RefCell};
use std::num::NonZeroU64;
use std::time::Duration;

/// Measures something about the stretches of a batch that are on the clock.
pub trait Meter {
    /// A stretch begins.
    fn start(&self);

    /// It ends, having made `calls` calls; none for a stretch of setup.
    fn stop(&self, calls: u64);

    /// It ends, and the payload says how long it took.
    fn stop_with(&self, calls: u64, elapsed: Duration);
}

/// Measures nothing.
impl Meter for () {
    fn start(&self) {}

    fn stop(&self, _: u64) {}

    fn stop_with(&self, _: u64, _: Duration) {}
}

/// Adds up time and calls.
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

    /// The nanoseconds and the calls since they were last taken.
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

/// Keeps each call's time. Included setup goes to the call after it.
pub(crate) struct LapMeter<'c> {
    watch: Stopwatch<'c>,
    laps: RefCell<Vec<u64>>,
}

impl<'c> LapMeter<'c> {
    pub fn new(clock: &'c dyn Clock, calls: usize) -> Self {
        Self {
            watch: Stopwatch::new(clock),
            laps: RefCell::new(Vec::with_capacity(calls)),
        }
    }

    fn lap(&self, calls: u64) {
        if let Some(calls) = NonZeroU64::new(calls) {
            self.laps.borrow_mut().push(self.watch.take().0 / calls);
        }
    }

    pub fn into_laps(self) -> Vec<u64> {
        self.laps.into_inner()
    }
}

impl Meter for LapMeter<'_> {
    fn start(&self) {
        self.watch.start();
    }

    fn stop(&self, calls: u64) {
        self.watch.stop(calls);
        self.lap(calls);
    }

    fn stop_with(&self, calls: u64, elapsed: Duration) {
        self.watch.stop_with(calls, elapsed);
        self.lap(calls);
    }
}

/// Calls a hook just before another meter starts and stops, so that queued work lands on the right side of it.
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
