//! Computes a confidence interval for a median by the bootstrap, from a seed.

use super::error::{MAX_RESAMPLES, StatsError};
use super::sample::{Interval, Sorted};
use crate::generator::Rng;
use distrs::Normal;

/// Returns the median of `values` and its percentile bootstrap interval, at a `confidence` such as
/// 0.99.
///
/// The same values and seed give the same interval. The method assumes independent values, and its
/// interval is too narrow for fewer than about ten. The cost is one sort, plus a constant for each
/// resample.
///
/// # Errors
///
/// Fails if there are no values or one is not finite, if `confidence` is not between 0 and 1, or if
/// `resamples` is not from 1 to 1,000,000.
pub fn bootstrap_median(
    values: &[f64],
    confidence: f64,
    resamples: usize,
    seed: u64,
) -> Result<Interval, StatsError> {
    if !(confidence > 0.0 && confidence < 1.0) {
        return Err(StatsError::Confidence(confidence));
    }
    if !(1..=MAX_RESAMPLES).contains(&resamples) {
        return Err(StatsError::Resamples(resamples));
    }
    let sorted = Sorted::new(values)?;
    let mut rng = Rng::new(seed);
    let medians: Vec<f64> = (0..resamples)
        .map(|_| resampled_median(sorted.values(), &mut rng))
        .collect();
    let medians = Sorted::new(&medians)?;
    let (estimate, tail) = (sorted.quantile(0.5), (1.0 - confidence) / 2.0);
    Ok(Interval {
        estimate,
        low: medians.quantile(tail).min(estimate),
        high: medians.quantile(1.0 - tail).max(estimate),
    })
}

/// Draws the median of a resample from its exact distribution, without making the resample.
///
/// Resampling picks n uniformly random positions in the sorted values, and only the middle one or
/// two of them decide the median. The n + 1 gaps around such positions are proportional to
/// independent exponential variables, and a sum of k of those has the distribution Gamma(k). So it
/// is enough to draw the total of the gaps before the middle, the total after it, and any gap
/// between the middle two.
fn resampled_median(sorted: &[f64], rng: &mut Rng) -> f64 {
    let count = sorted.len();
    let gaps_per_half = count.div_ceil(2) as f64;
    let (before, after) = (gamma(gaps_per_half, rng), gamma(gaps_per_half, rng));
    let between = if count.is_multiple_of(2) {
        gamma(1.0, rng)
    } else {
        0.0
    };
    let value_after = |gaps: f64| {
        sorted[((gaps / (before + between + after) * count as f64) as usize).min(count - 1)]
    };
    value_after(before).midpoint(value_after(before + between))
}

/// Draws from the gamma distribution with a `shape` of 1 or more, by Marsaglia and Tsang's method.
fn gamma(shape: f64, rng: &mut Rng) -> f64 {
    let d = shape - 1.0 / 3.0;
    loop {
        let x = normal(rng);
        let root = 1.0 + x / (9.0 * d).sqrt();
        let cube = root * root * root;
        if cube > 0.0 && rng.next_f64().ln() < x * x / 2.0 + d * (1.0 - cube + cube.ln()) {
            return d * cube;
        }
    }
}

/// Draws from the standard normal distribution.
pub(super) fn normal(rng: &mut Rng) -> f64 {
    Normal::ppf(rng.range(f64::MIN_POSITIVE..1.0), 0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::median;

    #[test]
    fn the_shortcut_has_the_distribution_of_real_resampling() {
        const DRAWS: usize = 10_000;
        let mut rng = Rng::new(1);
        for count in [1, 2, 3, 4, 7, 10] {
            let values: Vec<f64> = (0..count).map(|value| value as f64).collect();
            let mut difference = vec![0i32; 2 * count];
            for _ in 0..DRAWS {
                let resample: Vec<f64> = (0..count).map(|_| values[rng.range(0..count)]).collect();
                difference[(2.0 * median(&resample).unwrap()) as usize] += 1;
                difference[(2.0 * resampled_median(&values, &mut rng)) as usize] -= 1;
            }
            assert!(
                difference.iter().all(|difference| difference.abs() < 220),
                "{count}: {difference:?}"
            );
        }
    }

    /// The median of n evenly spread values has a standard error of √n / 2 ranks. A 99 % interval
    /// reaches 2.576 standard errors each way, which is 911 ranks here.
    #[test]
    fn a_large_sample_gets_the_interval_of_theory() {
        let values: Vec<f64> = (0..=500_000).map(f64::from).collect();
        let interval = bootstrap_median(&values, 0.99, 20_000, 7).unwrap();
        assert_eq!(interval.estimate, 250_000.0);
        assert!(
            (interval.low - 249_089.0).abs() < 40.0 && (interval.high - 250_911.0).abs() < 40.0,
            "{interval:?}"
        );
    }

    #[test]
    fn the_seed_decides_the_interval() {
        let values: Vec<f64> = (0..1_000).map(f64::from).collect();
        let [a, b, c] = [1, 1, 2].map(|seed| bootstrap_median(&values, 0.95, 200, seed).unwrap());
        assert!(a == b && a != c);
    }

    #[test]
    fn unusable_settings_are_named() {
        assert_eq!(bootstrap_median(&[], 0.9, 10, 0), Err(StatsError::Empty));
        assert_eq!(
            bootstrap_median(&[1.0], 95.0, 10, 0),
            Err(StatsError::Confidence(95.0))
        );
        assert_eq!(
            bootstrap_median(&[1.0], 0.9, 0, 0),
            Err(StatsError::Resamples(0))
        );
        assert_eq!(
            bootstrap_median(&[1.0], 0.9, usize::MAX, 0),
            Err(StatsError::Resamples(usize::MAX))
        );
    }
}
