//! Chooses the values that an axis labels, and formats their labels.

use super::axis_range::AxisRange;
use crate::model::CompactSort;
use crate::plot::ir::{Spacing, Unit};
use crate::plot::label;

/// Returns the ticks of an axis in rising order, each as a fraction of the axis and a label.
///
/// These are the axis's categories or its own ticks, if it has any. Otherwise they are about
/// `wanted` round numbers.
pub(super) fn ticks(range: &AxisRange<'_>, wanted: usize) -> Vec<(f64, String)> {
    let axis = range.axis;
    let mut ticks = Vec::new();
    let mut add = |value: f64, text: String| {
        if let Some(fraction) = range.fraction(value) {
            ticks.push((fraction, text));
        }
    };
    if let Spacing::Categories(names) = &axis.spacing {
        for (index, name) in names.iter().enumerate() {
            add(index as f64, name.clone());
        }
    } else if !axis.ticks.is_empty() {
        for (value, text) in &axis.ticks {
            add(*value, text.clone());
        }
    } else {
        let (low, high) = range.ends();
        let is_wide = range.is_log() && high > low * 5.0;
        let values = if is_wide {
            logarithmic_values(low, high, axis.unit, wanted)
        } else {
            linear_values(low, high, axis.unit, wanted)
        };
        for value in values {
            let text = match axis.unit {
                Unit::Ratio if !is_wide && high < 3.0 => label::percent(value, 4),
                unit => label::quantity(value, unit, 7),
            };
            add(value, text);
        }
    }
    ticks.compact_sort_by(|a, b| a.0.total_cmp(&b.0));
    ticks
}

/// Returns the multiples of a round step from `low` to `high`.
fn linear_values(low: f64, high: f64, unit: Unit, wanted: usize) -> Vec<f64> {
    let rough_step = (high - low) / wanted as f64;
    let step = if unit == Unit::Bytes && rough_step >= 1.0 {
        rough_step.log2().ceil().exp2()
    } else {
        let decade = 10f64.powf(rough_step.log10().floor());
        let is_enough = |factor: &f64| factor * decade * 1.2 >= rough_step;
        decade * [1.0, 2.0, 5.0].into_iter().find(is_enough).unwrap_or(10.0)
    };
    let first = (low / step).ceil();
    let mut values = Vec::new();
    for index in 0..=2 * wanted {
        let value = (first + index as f64) * step;
        if value <= high {
            values.push(value);
        }
    }
    values
}

/// Returns round numbers at about equal ratios. They cover `low` to `high`, and may go beyond.
fn logarithmic_values(low: f64, high: f64, unit: Unit, wanted: usize) -> Vec<f64> {
    let base: f64 = if unit == Unit::Bytes { 2.0 } else { 10.0 };
    let power_count = (high / low).log(base).min(2_000.0);
    let factors: &[f64] = match power_count / wanted as f64 {
        _ if unit == Unit::Bytes => &[1.0],
        ..0.4 => &[1.0, 2.0, 5.0],
        ..0.6 => &[1.0, 3.0],
        _ => &[1.0],
    };
    let first_exponent = low.log(base).floor() as i32;
    let stride = (power_count / (wanted + 1) as f64).ceil().max(1.0) as i32;
    let mut values = Vec::new();
    for offset in 0..=power_count as i32 + 1 {
        let exponent = first_exponent.saturating_add(offset);
        if exponent % stride == 0 {
            for factor in factors {
                values.push(factor * base.powi(exponent));
            }
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plot::ir::Axis;

    fn labels(axis: &Axis, values: &[f64]) -> Vec<String> {
        let ticks = ticks(&AxisRange::new(axis, values, &[]), 5);
        ticks.into_iter().map(|(_, text)| text).collect()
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
}
