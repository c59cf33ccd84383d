//! Checks and sorts a sample and computes its quantiles. Also defines [`Interval`], the form of an
//! estimate.

use super::error::StatsError;

/// An estimate, and the range that the true value is likely to lie in.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The best single value.
    pub estimate: f64,
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
}

impl Interval {
    /// Converts the interval to another scale. `convert` must be an increasing function, such as
    /// `f64::exp`.
    #[must_use]
    pub fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        Self {
            estimate: convert(self.estimate),
            low: convert(self.low),
            high: convert(self.high),
        }
    }
}

/// Returns the middle value, or the value halfway between the middle two. Returns `None` if there
/// are no values or one is not finite.
pub fn median(values: &[f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// Returns the value that a `share` of the sample lies below, interpolated linearly between
/// neighbours.
///
/// Returns `None` if there are no values, if one is not finite, or if `share` is outside
/// `0.0..=1.0`.
///
/// ```
/// assert_eq!(mare_mark::stats::quantile(&[30.0, 10.0, 20.0], 0.25), Some(15.0));
/// ```
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let sorted = Sorted::new(values).ok()?;
    (0.0..=1.0).contains(&share).then(|| sorted.quantile(share))
}

/// Checks that there is at least one value, and that all are finite.
pub(super) fn check_usable(values: &[f64]) -> Result<(), StatsError> {
    match values.iter().position(|value| !value.is_finite()) {
        Some(index) => Err(StatsError::NonFinite { index }),
        None if values.is_empty() => Err(StatsError::Empty),
        None => Ok(()),
    }
}

/// A sample of at least one value, in ascending order.
pub(super) struct Sorted(Vec<f64>);

impl Sorted {
    #[inline(never)]
    pub(super) fn new(values: &[f64]) -> Result<Self, StatsError> {
        check_usable(values)?;
        Ok(Self::sort(values.to_vec()))
    }

    #[inline(never)]
    fn sort(mut values: Vec<f64>) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }

    pub(super) fn values(&self) -> &[f64] {
        &self.0
    }

    /// Returns the quantile at `share`, from 0 to 1, interpolated linearly.
    #[inline(never)]
    pub(super) fn quantile(&self, share: f64) -> f64 {
        let position = share * (self.0.len() - 1) as f64;
        let (below, above) = (
            self.0[position.floor() as usize],
            self.0[position.ceil() as usize],
        );
        let fraction = position.fract();
        if below == above {
            below
        } else {
            (below * (1.0 - fraction) + above * fraction).clamp(below, above)
        }
    }

    /// Returns the median absolute deviation, which is the median distance from the median.
    pub(super) fn mad(&self) -> f64 {
        let median = self.quantile(0.5);
        Self::sort(self.0.iter().map(|value| (value - median).abs()).collect()).quantile(0.5)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_agree_with_numpy() {
        let values = [
            12.1, 9.8, 11.4, 10.3, 35.0, 10.9, 9.1, 11.8, 10.0, 12.6, 8.7, 10.6,
        ];
        for (share, expected) in [
            (0.0, 8.7),
            (0.1, 9.17),
            (0.25, 9.95),
            (0.5, 10.75),
            (0.99, 32.536),
            (1.0, 35.0),
        ] {
            assert!(
                (quantile(&values, share).unwrap() - expected).abs() < 1e-12,
                "{share}"
            );
        }
    }

    #[test]
    fn extreme_values_do_not_overflow() {
        assert_eq!(median(&[f64::MIN, f64::MAX]), Some(0.0));
        assert_eq!(median(&[f64::MAX, f64::MAX]), Some(f64::MAX));
    }

    #[test]
    fn unusable_input_has_no_quantile() {
        assert_eq!(
            [
                median(&[]),
                median(&[1.0, f64::NAN]),
                median(&[f64::INFINITY])
            ],
            [None; 3]
        );
        assert_eq!(
            [-0.1, 1.1, f64::NAN].map(|share| quantile(&[1.0], share)),
            [None; 3]
        );
    }
}
