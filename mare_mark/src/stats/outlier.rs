//! Telling outliers from the bulk of a sample.

use super::sample::{Sorted, StatsError};
use crate::model::OutlierPolicy;

/// A sample's fences under an outlier policy. A value on a fence is inside it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct OutlierView {
    /// The policy that drew the fences.
    pub policy: OutlierPolicy,
    /// What lies below this is an outlier.
    pub low_fence: f64,
    /// What lies above this is an outlier.
    pub high_fence: f64,
    /// How many of the sample's values are outliers.
    pub count: usize,
}

impl OutlierView {
    /// Whether `value` lies outside the fences.
    pub fn is_outlier(&self, value: f64) -> bool {
        !(self.low_fence..=self.high_fence).contains(&value)
    }

    /// Whether a derived view includes `value`. Under [`OutlierPolicy::ReportOnly`] it always does.
    pub fn keeps(&self, value: f64) -> bool {
        self.policy == OutlierPolicy::ReportOnly || !self.is_outlier(value)
    }
}

/// Draws the fences of `values`. [`OutlierPolicy::ReportOnly`] counts by Tukey's.
///
/// # Errors
///
/// If there are no values, or one is not finite.
pub fn outliers(values: &[f64], policy: OutlierPolicy) -> Result<OutlierView, StatsError> {
    let sorted = Sorted::new(values)?;
    let [q1, median, q3] = [0.25, 0.5, 0.75].map(|share| sorted.quantile(share));
    let (low, high, reach) = match policy {
        OutlierPolicy::ReportOnly | OutlierPolicy::TukeyFence => (q1, q3, 1.5 * (q3 - q1)),
        OutlierPolicy::MadTrim => (median, median, 3.0 * sorted.mad()),
    };
    let view = OutlierView {
        policy,
        low_fence: low - reach,
        high_fence: high + reach,
        count: 0,
    };
    Ok(OutlierView {
        count: values
            .iter()
            .filter(|&&value| view.is_outlier(value))
            .count(),
        ..view
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_policy_has_its_fences_and_only_two_set_values_aside() {
        for (policy, fences, keeps) in [
            (OutlierPolicy::ReportOnly, (-1.0, 7.0), true),
            (OutlierPolicy::TukeyFence, (-1.0, 7.0), false),
            (OutlierPolicy::MadTrim, (0.0, 6.0), false),
        ] {
            let view = outliers(&[4.0, 1.0, 3.0, 2.0, 100.0], policy).unwrap();
            assert_eq!(((view.low_fence, view.high_fence), view.count), (fences, 1));
            assert_eq!((view.is_outlier(100.0), view.keeps(100.0)), (true, keeps));
            assert!(view.keeps(fences.0) && view.keeps(fences.1));
        }
    }

    #[test]
    fn identical_values_are_all_kept() {
        assert_eq!(
            outliers(&[0.1; 4], OutlierPolicy::MadTrim).unwrap().count,
            0
        );
    }
}
