//! The descriptive statistics of one sample.

use super::error::StatsError;
use super::sample::Sorted;

/// The location and spread of a sample.
///
/// ```
/// let summary = mare_mark::stats::Summary::new(&[4.0, 1.0, 3.0, 2.0, 100.0])?;
/// assert_eq!((summary.q1, summary.median, summary.q3), (2.0, 3.0, 4.0));
/// assert_eq!((summary.mad, summary.mean), (1.0, 22.0));
/// # Ok::<(), mare_mark::stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many values there are.
    pub count: usize,
    /// The smallest value.
    pub min: f64,
    /// The largest value.
    pub max: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// The median.
    pub median: f64,
    /// The median absolute deviation from the median, unscaled.
    pub mad: f64,
    /// The lower quartile, interpolated linearly.
    pub q1: f64,
    /// The upper quartile, interpolated linearly.
    pub q3: f64,
    /// The distance between the quartiles.
    pub iqr: f64,
    /// The sample standard deviation (divided by `count - 1`), or 0 for a single value.
    pub std_dev: f64,
}

impl Summary {
    /// Summarises `values`.
    ///
    /// # Errors
    ///
    /// Fails if there are no values, or if one is not finite.
    pub fn new(values: &[f64]) -> Result<Self, StatsError> {
        let sorted = Sorted::new(values)?;
        let [min, q1, median, q3, max] =
            [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| sorted.quantile(share));
        let count = values.len();
        let mean = mean(values);
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let std_dev = (squares / (count - 1).max(1) as f64).sqrt();
        Ok(Self {
            count,
            min,
            max,
            mean,
            median,
            mad: sorted.mad(),
            q1,
            q3,
            iqr: q3 - q1,
            std_dev,
        })
    }
}

/// Returns the arithmetic mean. It sums the distances from one of the values, so that the mean of
/// identical values is exactly that value.
pub(super) fn mean(values: &[f64]) -> f64 {
    let origin = values[values.len() / 2];
    origin + values.iter().map(|value| value - origin).sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_agrees_with_scipy() {
        let summary = Summary::new(&[
            12.1, 9.8, 11.4, 10.3, 35.0, 10.9, 9.1, 11.8, 10.0, 12.6, 8.7, 10.6,
        ])
        .unwrap();
        assert_eq!((summary.count, summary.min, summary.max), (12, 8.7, 35.0));
        let actual = [summary.mean, summary.std_dev, summary.mad, summary.iqr];
        for (actual, expected) in
            actual
                .into_iter()
                .zip([12.691666666666665, 7.123770494661241, 1.0, 1.925])
        {
            assert!((actual - expected).abs() < 1e-12, "{actual} {expected}");
        }
    }

    #[test]
    fn identical_values_have_no_spread() {
        for count in [1, 3, 10] {
            let summary = Summary::new(&vec![0.1; count]).unwrap();
            assert_eq!(
                [summary.mean, summary.std_dev, summary.mad, summary.iqr],
                [0.1, 0.0, 0.0, 0.0]
            );
        }
    }

    #[test]
    fn unusable_input_is_named() {
        assert_eq!(Summary::new(&[]), Err(StatsError::Empty));
        assert_eq!(
            Summary::new(&[1.0, f64::NAN]),
            Err(StatsError::NonFinite { index: 1 })
        );
    }
}
