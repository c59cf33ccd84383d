//! Placing the values of an axis along a stretch of the canvas, and choosing its ticks.

use crate::model::CompactSort;
use crate::plot::{Axis, Spacing, Unit, label};

/// An axis with its extent settled. Places run from 0 to 1.
pub(super) struct Ruler<'p> {
    axis: &'p Axis,
    /// The ends, in logs on a logarithmic axis.
    low: f64,
    high: f64,
}

impl<'p> Ruler<'p> {
    /// Covers all of `values`, and of `range_ends` as much as does not dwarf them.
    pub fn new(axis: &'p Axis, values: &[f64], range_ends: &[f64]) -> Self {
        let mut ruler = Self {
            axis,
            low: 0.0,
            high: 1.0,
        };
        if let Spacing::Categories(names) = &axis.spacing {
            return Self {
                axis,
                low: -0.5,
                high: names.len().max(1) as f64 - 0.5,
            };
        }
        let linear = |values: &[f64]| {
            values
                .iter()
                .filter_map(|v| ruler.linear(*v))
                .collect::<Vec<_>>()
        };
        let (values, range_ends) = (linear(values), linear(range_ends));
        let Some(&first) = values.first() else {
            return ruler;
        };
        let extent = |all: &[f64], from| {
            all.iter()
                .fold(from, |(l, h): (f64, f64), v| (l.min(*v), h.max(*v)))
        };
        let (least, most) = extent(&values, (first, first));
        let magnitude = if ruler.is_log() {
            1.0
        } else {
            least.abs().max(most.abs())
        };
        let reach = ((most - least) / 2.0).max(magnitude / 2.0);
        let (low, high) = extent(&range_ends, (least, most));
        let (low, high) = (low.max(least - reach), high.min(most + reach));
        let margin = if high - low > magnitude * 1e-5 {
            (high - low) * 0.05
        } else {
            magnitude.max(1e-3) * 0.05
        };
        ruler.low = if low == 0.0 && !ruler.is_log() {
            0.0
        } else {
            low - margin
        };
        ruler.high = high + margin;
        ruler
    }

    fn is_log(&self) -> bool {
        self.axis.spacing == Spacing::Log
    }

    fn linear(&self, value: f64) -> Option<f64> {
        Some(if self.is_log() { value.ln() } else { value }).filter(|value| value.abs() < 1e300)
    }

    /// Where `value` lies, if it is on the axis.
    pub fn place(&self, value: f64) -> Option<f64> {
        Some((self.linear(value)? - self.low) / (self.high - self.low))
            .filter(|place| (0.0..=1.0).contains(place))
    }

    /// Where `value` lies, or the end that it is beyond.
    pub fn nearest(&self, value: f64) -> f64 {
        let is_above = value
            > if self.is_log() {
                self.high.exp()
            } else {
                self.high
            };
        self.place(value).unwrap_or(f64::from(is_above))
    }

    /// How much of the axis one category takes.
    pub fn step(&self) -> f64 {
        (self.high - self.low).max(1.0).recip()
    }

    /// About `wanted` places, in rising order, with their labels; or every category or given tick.
    pub fn ticks(&self, wanted: usize) -> Vec<(f64, String)> {
        let labelled: Vec<(f64, String)> = match &self.axis.spacing {
            Spacing::Categories(names) => names
                .iter()
                .zip(0..)
                .map(|(name, at)| (f64::from(at), name.clone()))
                .collect(),
            _ if !self.axis.ticks.is_empty() => self.axis.ticks.clone(),
            _ => {
                let (low, high) = if self.is_log() {
                    (self.low.exp(), self.high.exp())
                } else {
                    (self.low, self.high)
                };
                let is_wide = self.is_log() && high > low * 5.0;
                let unit = self.axis.unit;
                let values = if is_wide {
                    powers(low, high, unit, wanted)
                } else {
                    multiples(low, high, unit, wanted)
                };
                let text = |value| match unit {
                    Unit::Ratio if !is_wide && high < 3.0 => label::percent(value, 4),
                    _ => label::quantity(value, unit, 7),
                };
                values
                    .into_iter()
                    .map(|value| (value, text(value)))
                    .collect()
            }
        };
        let mut ticks: Vec<_> = labelled
            .into_iter()
            .filter_map(|(at, text)| Some((self.place(at)?, text)))
            .collect();
        ticks.compact_sort_by(|a, b| a.0.total_cmp(&b.0));
        ticks
    }
}

/// The multiples of a round step from `low` to `high`.
fn multiples(low: f64, high: f64, unit: Unit, wanted: usize) -> Vec<f64> {
    let rough = (high - low) / wanted as f64;
    let decade = 10f64.powf(rough.log10().floor());
    let step = match unit {
        Unit::Bytes if rough >= 1.0 => rough.log2().ceil().exp2(),
        _ => {
            decade
                * [1.0, 2.0, 5.0]
                    .into_iter()
                    .find(|step| step * decade * 1.2 >= rough)
                    .unwrap_or(10.0)
        }
    };
    let first = (low / step).ceil();
    (0..=2 * wanted)
        .map(|at| (first + at as f64) * step)
        .filter(|value| *value <= high)
        .collect()
}

/// Round numbers at about equal ratios from `low` to `high`.
fn powers(low: f64, high: f64, unit: Unit, wanted: usize) -> Vec<f64> {
    let base: f64 = if unit == Unit::Bytes { 2.0 } else { 10.0 };
    let span = (high / low).log(base).min(2_000.0);
    let leads: &[f64] = match span / wanted as f64 {
        _ if unit == Unit::Bytes => &[1.0],
        ..0.4 => &[1.0, 2.0, 5.0],
        ..0.6 => &[1.0, 3.0],
        _ => &[1.0],
    };
    let (first, stride) = (
        low.log(base).floor() as i32,
        (span / (wanted + 1) as f64).ceil().max(1.0) as i32,
    );
    let exponents = (0..=span as i32 + 1)
        .map(|at| first.saturating_add(at))
        .filter(|exponent| exponent % stride == 0);
    exponents
        .flat_map(|exponent| leads.iter().map(move |lead| lead * base.powi(exponent)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, values: &[f64]) -> Vec<String> {
        Ruler::new(axis, values, &[])
            .ticks(5)
            .into_iter()
            .map(|(_, text)| text)
            .collect()
    }

    #[test]
    fn ticks_are_round_in_the_unit_shown() {
        assert_eq!(
            labels(&Axis::log("", Unit::Nanoseconds), &[90.0, 2e5]),
            ["100 ns", "1 µs", "10 µs", "100 µs"]
        );
        assert_eq!(
            labels(&Axis::linear("", Unit::Bytes), &[0.0, 3_000.0]),
            ["0", "1 KiB", "2 KiB", "3 KiB"]
        );
        assert_eq!(
            labels(&Axis::log("", Unit::Ratio), &[0.9, 1.1]),
            ["−10%", "−5%", "0%", "+5%", "+10%"]
        );
    }

    #[test]
    fn a_wild_interval_does_not_flatten_the_estimates() {
        let axis = Axis::log("", Unit::Ratio);
        let ruler = Ruler::new(&axis, &[1.0, 1.5], &[1e-20, 1e20]);
        assert!(ruler.nearest(1.5) - ruler.nearest(1.0) > 0.2);
        assert_eq!(
            [
                ruler.nearest(0.0),
                ruler.nearest(1e-20),
                ruler.nearest(1e20)
            ],
            [0.0, 0.0, 1.0]
        );
    }
}
