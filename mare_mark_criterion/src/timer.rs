//! Reads a Criterion `Measurement` around some calls, and reports the time to mare_mark.

use crate::measurement::Measurement;
use mare_mark::__bridge::Meter;
use std::time::Duration;

/// Times sections of a batch with the user's measurement, and tells mare_mark's meter where each
/// starts and what it took.
pub(crate) struct Timer<'t, M> {
    pub measurement: &'t M,
    /// The nanoseconds in one unit of the measurement.
    pub ns_per_unit: f64,
    pub meter: &'t dyn Meter,
}

impl<M: Measurement> Timer<'_, M> {
    #[inline(always)]
    pub fn start(&self) -> M::Intermediate {
        self.meter.start();
        self.measurement.start()
    }

    #[inline(always)]
    pub fn stop(&self, started: M::Intermediate, calls: u64) {
        self.stop_with(&self.measurement.end(started), calls);
    }

    /// Starts a section that the benchmark times itself. End it with
    /// [`stop_with`](Self::stop_with).
    pub fn start_custom(&self) {
        self.meter.start();
    }

    /// Ends a timed section, and reports `value` as the time of its `calls`.
    pub fn stop_with(&self, value: &M::Value, calls: u64) {
        let ns = self.measurement.to_f64(value) * self.ns_per_unit;
        assert!(
            ns >= 0.0 && ns.is_finite(),
            "the measurement came to {ns} ns, which is no time"
        );
        self.meter
            .stop_with(calls, Duration::from_nanos(ns.round() as u64));
    }
}
