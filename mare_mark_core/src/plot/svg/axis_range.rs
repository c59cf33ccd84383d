//! Chooses the range of values that an axis covers, and places values within it.

use crate::plot::ir::{Axis, Spacing};

/// An axis and the range of values that it covers. A *fraction* is a position along the axis, from
/// 0 at its low end to 1 at its high end.
pub(super) struct AxisRange<'p> {
    pub axis: &'p Axis,
    /// The two ends. On a logarithmic axis, they are logarithms.
    low: f64,
    high: f64,
}

impl<'p> AxisRange<'p> {
    /// Chooses a range that covers all of `values`. It also covers `interval_ends`, but only so far
    /// that a very wide interval does not squeeze the values together.
    pub fn new(axis: &'p Axis, values: &[f64], interval_ends: &[f64]) -> Self {
        let mut range = Self {
            axis,
            low: 0.0,
            high: 1.0,
        };
        if let Spacing::Categories(names) = &axis.spacing {
            range.low = -0.5;
            range.high = names.len().max(1) as f64 - 0.5;
            return range;
        }
        let Some(first) = values.iter().find_map(|&value| range.transform(value)) else {
            return range;
        };
        let (min, max) = range.widen((first, first), values);
        let magnitude = if range.is_log() {
            1.0
        } else {
            min.abs().max(max.abs())
        };
        let max_extension = ((max - min) / 2.0).max(magnitude / 2.0);
        let (low, high) = range.widen((min, max), interval_ends);
        let (low, high) = (low.max(min - max_extension), high.min(max + max_extension));
        let margin = if high - low > magnitude * 1e-5 {
            (high - low) * 0.05
        } else {
            magnitude.max(1e-3) * 0.05
        };
        let starts_at_zero = low == 0.0 && !range.is_log();
        range.low = if starts_at_zero { 0.0 } else { low - margin };
        range.high = high + margin;
        range
    }

    /// Widens a range of transformed values to include each of `values` that the axis can show.
    fn widen(&self, (mut low, mut high): (f64, f64), values: &[f64]) -> (f64, f64) {
        for &value in values {
            if let Some(value) = self.transform(value) {
                (low, high) = (low.min(value), high.max(value));
            }
        }
        (low, high)
    }

    pub fn is_log(&self) -> bool {
        matches!(self.axis.spacing, Spacing::Log)
    }

    /// Returns the logarithm of `value` on a logarithmic axis, and `value` itself on any other.
    /// Returns `None` if that is not a number, or is too large to compute with.
    fn transform(&self, value: f64) -> Option<f64> {
        let value = if self.is_log() { value.ln() } else { value };
        (value.abs() < 1e300).then_some(value)
    }

    /// Returns the values at the low and the high end.
    pub fn ends(&self) -> (f64, f64) {
        if self.is_log() {
            (self.low.exp(), self.high.exp())
        } else {
            (self.low, self.high)
        }
    }

    /// Returns the position of `value`, or `None` if it is not on the axis.
    #[inline(never)]
    pub fn fraction(&self, value: f64) -> Option<f64> {
        let fraction = (self.transform(value)? - self.low) / (self.high - self.low);
        (0.0..=1.0).contains(&fraction).then_some(fraction)
    }

    /// Returns the position of `value`, or the nearest end if it is not on the axis.
    #[inline(never)]
    pub fn clamped_fraction(&self, value: f64) -> f64 {
        let is_above = value > self.ends().1;
        self.fraction(value).unwrap_or(f64::from(is_above))
    }

    /// Returns the share of the axis that one category takes.
    pub fn category_share(&self) -> f64 {
        (self.high - self.low).max(1.0).recip()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plot::ir::Unit;

    #[test]
    fn a_very_wide_interval_does_not_squeeze_the_estimates_together() {
        let axis = Axis::log("", Unit::Ratio);
        let range = AxisRange::new(&axis, &[1.0, 1.5], &[1e-20, 1e20]);
        assert!(range.clamped_fraction(1.5) - range.clamped_fraction(1.0) > 0.2);
        assert_eq!(
            [0.0, 1e-20, 1e20].map(|value| range.clamped_fraction(value)),
            [0.0, 0.0, 1.0]
        );
    }
}
