//! Compares two samples whose values were measured in pairs.

use super::bootstrap::bootstrap_median;
use super::error::StatsError;
use super::sample::{Interval, Sorted, check_usable};

/// A baseline sample and a candidate sample, in which the two values at each position were measured
/// together.
///
/// ```
/// let paired = mare_mark::stats::Paired::new(&[10.0, 20.0, 40.0], &[5.0, 10.0, 30.0])?;
/// assert_eq!(paired.deltas(), [-5.0, -10.0, -10.0]);
/// assert_eq!((paired.relative_delta_pct()?, paired.speedup()?), (-50.0, 2.0));
/// # Ok::<(), mare_mark::stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Paired<'a> {
    baseline: &'a [f64],
    candidate: &'a [f64],
}

impl<'a> Paired<'a> {
    /// Pairs two samples by position.
    ///
    /// # Errors
    ///
    /// Fails if their lengths differ, if they are empty, or if a value is not finite.
    pub fn new(baseline: &'a [f64], candidate: &'a [f64]) -> Result<Self, StatsError> {
        if baseline.len() != candidate.len() {
            return Err(StatsError::Mismatched {
                baseline: baseline.len(),
                candidate: candidate.len(),
            });
        }
        check_usable(baseline)?;
        check_usable(candidate)?;
        Ok(Self {
            baseline,
            candidate,
        })
    }

    /// Returns the candidate minus the baseline, for each pair.
    pub fn deltas(&self) -> Vec<f64> {
        self.pairs()
            .map(|(baseline, candidate)| candidate - baseline)
            .collect()
    }

    /// Returns how much larger the candidate is in the median pair, in percent of the baseline.
    ///
    /// # Errors
    ///
    /// Fails if a value is not positive.
    pub fn relative_delta_pct(&self) -> Result<f64, StatsError> {
        Ok((self.median_ratio()? - 1.0) * 100.0)
    }

    /// Returns the baseline divided by the candidate in the median pair. For times, it is above 1
    /// when the candidate is faster.
    ///
    /// # Errors
    ///
    /// Fails if a value is not positive.
    pub fn speedup(&self) -> Result<f64, StatsError> {
        Ok(self.median_ratio()?.recip())
    }

    /// Returns the median of the [`deltas`](Self::deltas), with the interval of
    /// [`bootstrap_median`].
    ///
    /// # Errors
    ///
    /// Fails if `confidence` or `resamples` is out of range.
    pub fn bootstrap(
        &self,
        confidence: f64,
        resamples: usize,
        seed: u64,
    ) -> Result<Interval, StatsError> {
        bootstrap_median(&self.deltas(), confidence, resamples, seed)
    }

    /// Returns the median ratio of candidate to baseline. For an even count, it takes the geometric
    /// mean of the middle two ratios, so that swapping the samples exactly inverts the result.
    fn median_ratio(&self) -> Result<f64, StatsError> {
        if let Some(index) = self
            .pairs()
            .position(|(baseline, candidate)| baseline.min(candidate) <= 0.0)
        {
            return Err(StatsError::NotPositive { index });
        }
        let ratios: Vec<f64> = self
            .pairs()
            .map(|(baseline, candidate)| candidate / baseline)
            .collect();
        let sorted = Sorted::new(&ratios)?;
        Ok((sorted.values()[(ratios.len() - 1) / 2] * sorted.values()[ratios.len() / 2]).sqrt())
    }

    fn pairs(&self) -> impl Iterator<Item = (f64, f64)> {
        self.baseline
            .iter()
            .copied()
            .zip(self.candidate.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairing_removes_what_both_samples_share() {
        let baseline: Vec<f64> = (1..=20).map(|block| f64::from(block) * 100.0).collect();
        let candidate: Vec<f64> = baseline.iter().map(|time| time + 1.0).collect();
        let interval = Paired::new(&baseline, &candidate)
            .unwrap()
            .bootstrap(0.99, 500, 1);
        assert_eq!(
            interval,
            Ok(Interval {
                estimate: 1.0,
                low: 1.0,
                high: 1.0
            })
        );
    }

    #[test]
    fn swapping_the_samples_inverts_the_speedup() {
        let (a, b) = ([1.0, 1.0], [2.0, 8.0]);
        assert_eq!(
            [Paired::new(&a, &b), Paired::new(&b, &a)].map(|p| p.unwrap().speedup()),
            [Ok(0.25), Ok(4.0)]
        );
    }

    #[test]
    fn unusable_input_is_named() {
        let error = |a: &[f64], b: &[f64]| {
            Paired::new(a, b)
                .and_then(|paired| paired.speedup())
                .unwrap_err()
        };
        assert_eq!(error(&[], &[]), StatsError::Empty);
        assert_eq!(
            error(&[1.0], &[]),
            StatsError::Mismatched {
                baseline: 1,
                candidate: 0
            }
        );
        assert_eq!(
            error(&[1.0], &[f64::INFINITY]),
            StatsError::NonFinite { index: 0 }
        );
        assert_eq!(
            error(&[1.0, 0.0], &[1.0, 1.0]),
            StatsError::NotPositive { index: 1 }
        );
    }
}
