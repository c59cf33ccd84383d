//! What is measured. Any clock will do; a measurement of something other than time is refused.

use crate::Throughput;
use std::time::{Duration, Instant};

/// A quantity that can be read before and after some calls.
pub trait Measurement {
    /// What is read before.
    type Intermediate;
    /// What the calls came to.
    type Value;

    /// Called before the calls.
    fn start(&self) -> Self::Intermediate;

    /// Called after them.
    fn end(&self, i: Self::Intermediate) -> Self::Value;

    /// The sum of two values.
    fn add(&self, v1: &Self::Value, v2: &Self::Value) -> Self::Value;

    /// The value of no calls.
    fn zero(&self) -> Self::Value;

    /// A value as a number, in the unit that the [`formatter`](Self::formatter) expects.
    fn to_f64(&self, value: &Self::Value) -> f64;

    /// What knows the unit.
    fn formatter(&self) -> &dyn ValueFormatter;
}

/// Gives the numbers of a [`Measurement`] their unit.
pub trait ValueFormatter {
    /// A value with its unit.
    fn format_value(&self, value: f64) -> String {
        let mut scaled = [value];
        let unit = self.scale_values(value, &mut scaled);
        format!("{:.4} {unit}", scaled[0])
    }

    /// The rate at which `throughput` is done in `value`, with its unit.
    fn format_throughput(&self, throughput: &Throughput, value: f64) -> String {
        let mut scaled = [value];
        let unit = self.scale_throughputs(value, throughput, &mut scaled);
        format!("{:.4} {unit}", scaled[0])
    }

    /// Converts `values` to a unit that suits `typical_value`, and names it.
    fn scale_values(&self, typical_value: f64, values: &mut [f64]) -> &'static str;

    /// Converts `values` to rates, and names their unit.
    fn scale_throughputs(
        &self,
        typical_value: f64,
        throughput: &Throughput,
        values: &mut [f64],
    ) -> &'static str;

    /// Converts `values` to one fixed unit, and names it. This is the only method that a run calls, and the unit must
    /// be one of time: `ps`, `ns`, `us`, `µs`, `ms` or `s`.
    fn scale_for_machines(&self, values: &mut [f64]) -> &'static str;
}

/// Time on the monotonic clock.
#[derive(Debug)]
pub struct WallTime;

impl Measurement for WallTime {
    type Intermediate = Instant;
    type Value = Duration;

    fn start(&self) -> Instant {
        Instant::now()
    }

    fn end(&self, started: Instant) -> Duration {
        started.elapsed()
    }

    fn add(&self, v1: &Duration, v2: &Duration) -> Duration {
        v1.saturating_add(*v2)
    }

    fn zero(&self) -> Duration {
        Duration::ZERO
    }

    fn to_f64(&self, value: &Duration) -> f64 {
        value.as_nanos() as f64
    }

    fn formatter(&self) -> &dyn ValueFormatter {
        &Nanoseconds
    }
}

/// The units of time, each with its nanoseconds.
const UNITS: [(&str, f64); 5] = [
    ("ps", 1e-3),
    ("ns", 1.0),
    ("µs", 1e3),
    ("ms", 1e6),
    ("s", 1e9),
];

struct Nanoseconds;

impl ValueFormatter for Nanoseconds {
    fn scale_values(&self, typical_value: f64, values: &mut [f64]) -> &'static str {
        let (unit, ns) = UNITS
            .into_iter()
            .rfind(|unit| unit.1 <= typical_value)
            .unwrap_or(UNITS[0]);
        values.iter_mut().for_each(|value| *value /= ns);
        unit
    }

    fn scale_throughputs(
        &self,
        _: f64,
        throughput: &Throughput,
        values: &mut [f64],
    ) -> &'static str {
        let work = throughput.work();
        let (amount, unit) = work
            .elements
            .map_or((work.bytes.unwrap_or(0.0), "B/s"), |count| {
                (count, "elem/s")
            });
        values
            .iter_mut()
            .for_each(|value| *value = amount * 1e9 / *value);
        unit
    }

    fn scale_for_machines(&self, _: &mut [f64]) -> &'static str {
        "ns"
    }
}

/// A measurement of something other than time.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "its `Measurement` is in `{0}`, and only time can be measured; use `WallTime` or another clock"
)]
pub(crate) struct NotTime(&'static str);

/// How many nanoseconds the number 1 stands for.
pub(crate) fn nanoseconds(formatter: &dyn ValueFormatter) -> Result<f64, NotTime> {
    let mut one = [1.0];
    let named = formatter.scale_for_machines(&mut one);
    let symbol = match named.trim() {
        "us" | "\u{3bc}s" => "µs",
        other => other,
    };
    UNITS
        .iter()
        .find(|unit| unit.0 == symbol)
        .map(|unit| unit.1 * one[0])
        .ok_or(NotTime(named))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wall_time_has_units_for_a_wrapper_to_borrow() {
        let formatter = WallTime.formatter();
        assert_eq!(formatter.format_value(1_500.0), "1.5000 µs");
        assert_eq!(
            formatter.format_throughput(&Throughput::Bits(16), 1e9),
            "2.0000 B/s"
        );
        assert_eq!(nanoseconds(formatter), Ok(1.0));
    }
}
