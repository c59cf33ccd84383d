//! Finds the outliers of a sample.

use super::error::StatsError;
use super::sample::Sorted;
use crate::model::OutlierPolicy;

/// The fences of a sample under an outlier policy, which are the bounds beyond which a value is an
/// outlier. A value exactly on a fence is not an outlier.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct OutlierView {
    /// The policy by which the fences were computed.
    pub policy: OutlierPolicy,
    /// A value below this is an outlier.
    pub low_fence: f64,
    /// A value above this is an outlier.
    pub high_fence: f64,
    /// How many of the sample's values are outliers.
    pub count: usize,
}

impl OutlierView {
    /// Returns whether `value` lies outside the fences.
    pub fn is_outlier(&self, value: f64) -> bool {
        !(self.low_fence..=self.high_fence).contains(&value)
    }

    /// Returns whether results and plots should include `value`. Under
    /// [`OutlierPolicy::ReportOnly`], they always do.
    pub fn keeps(&self, value: f64) -> bool {
        self.policy == OutlierPolicy::ReportOnly || !self.is_outlier(value)
    }
}

/// Computes the fences of `values`, and counts the outliers. [`OutlierPolicy::ReportOnly`] uses
/// Tukey's fences.
///
/// # Errors
///
/// Fails if there are no values, or if one is not finite.
pub fn outliers(values: &[f64], policy: OutlierPolicy) -> Result<OutlierView, StatsError> {
    let sorted = Sorted::new(values)?;
    let [q1, median, q3] = [0.25, 0.5, 0.75].map(|share| sorted.quantile(share));
    let (low, high, margin) = match policy {
        OutlierPolicy::ReportOnly | OutlierPolicy::TukeyFence => (q1, q3, 1.5 * (q3 - q1)),
        OutlierPolicy::MadTrim => (median, median, 3.0 * sorted.mad()),
    };
    let view = OutlierView {
        policy,
        low_fence: low - margin,
        high_fence: high + margin,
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
