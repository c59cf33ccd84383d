//! Turns one log ratio of times per round into a confidence interval and a verdict.
//!
//! A run may stop as soon as its verdict is clear. Each time that it examines the interval is
//! called a look. Every look is another chance to be wrong, so the looks are fixed in advance and
//! share one error rate.

use super::sample::{Interval, Sorted};
use super::summary::mean;
use crate::model::Decision;
use distrs::StudentsT;

/// The share of runs in which the interval may miss the true value at one or more looks.
const ERROR_RATE: f64 = 0.01;

/// The round counts at which a run may stop early. Each is about 1.6 times the last.
const INTERIM_LOOKS: [usize; 9] = [5, 8, 13, 21, 34, 55, 89, 144, 233];

/// The error rate of one interim look. The nine add up to more than half of [`ERROR_RATE`], but they
/// examine the same rounds and so mostly err together. `simulation.rs` tests the rate of them all.
/// Stored records are analysed with this value, so it must not change.
const INTERIM_ERROR_RATE: f64 = ERROR_RATE / 12.0;

/// The highest correlation between consecutive rounds that is allowed for. It widens an interval
/// three times.
const MAX_CORRELATION: f64 = 0.8;

/// The kind of look at the interval, which decides its share of the 1 % error rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    /// A look to see whether the run can stop early, at a round count that [`is_look`] allows.
    Interim,
    /// The one look that is taken when the budget has ended. It has half of the error rate.
    Final,
}

impl Look {
    fn error_rate(self) -> f64 {
        match self {
            Self::Interim => INTERIM_ERROR_RATE,
            Self::Final => ERROR_RATE / 2.0,
        }
    }
}

/// Returns whether an interim look is allowed after this many rounds.
pub(crate) fn is_look(rounds: usize) -> bool {
    INTERIM_LOOKS.contains(&rounds)
}

/// Returns the mean without the lowest and the highest eighth of the values. Of three or more
/// values, it leaves out at least one at each end.
///
/// Returns `None` if there are no values or one is not finite.
pub(crate) fn trimmed_mean(values: &[f64]) -> Option<f64> {
    Some(mean(trimmed(&Sorted::new(values).ok()?)))
}

/// Returns the [`trimmed_mean`] of `values`, with an interval whose confidence is 99 % over all
/// looks together. `values` has one value per round, in time order.
///
/// The interval is Yuen's t interval on the winsorised values, and is widened when consecutive
/// rounds are correlated. With fewer than five rounds it is a plain t interval on all the values,
/// so an outlying round widens it. Returns `None` with fewer than two values, or if a value is not
/// finite.
pub(crate) fn across_rounds(values: &[f64], look: Look) -> Option<Interval> {
    let sorted = Sorted::new(values).ok().filter(|_| values.len() >= 2)?;
    let estimate = mean(trimmed(&sorted));
    // Trimming a sample of three or four values would leave almost no degrees of freedom.
    let kept = if values.len() < 5 {
        sorted.values()
    } else {
        trimmed(&sorted)
    };

    let winsorised: Vec<f64> = values
        .iter()
        .map(|value| value.clamp(kept[0], kept[kept.len() - 1]))
        .collect();
    let centre = mean(&winsorised);
    let squares: f64 = winsorised
        .iter()
        .map(|value| (value - centre).powi(2))
        .sum();
    let products: f64 = winsorised
        .windows(2)
        .map(|pair| (pair[0] - centre) * (pair[1] - centre))
        .sum();
    let inflation = if squares > 0.0 {
        variance_inflation(products / squares, values.len())
    } else {
        1.0
    };

    let degrees_of_freedom = (kept.len() - 1) as f64;
    let standard_error = (inflation * squares / (kept.len() as f64 * degrees_of_freedom)).sqrt();
    let half_width =
        StudentsT::ppf(1.0 - look.error_rate() / 2.0, degrees_of_freedom) * standard_error;
    Some(Interval {
        estimate,
        low: mean(kept) - half_width,
        high: mean(kept) + half_width,
    })
}

/// Returns the verdict on an interval for ln(candidate time / baseline time), given the smallest
/// change that matters.
///
/// `Faster` and `Slower` need an estimate beyond the threshold, and a whole interval beyond half of
/// the threshold. `Equivalent` needs the whole interval within the threshold. Anything else is
/// `Inconclusive`.
pub(crate) fn decide(log_ratio: &Interval, threshold_pct: f64) -> Decision {
    let Interval {
        estimate,
        low,
        high,
    } = log_ratio.map(|log| log.exp_m1() * 100.0);
    if estimate > threshold_pct && low > threshold_pct / 2.0 {
        Decision::Slower
    } else if estimate < -threshold_pct && high < -threshold_pct / 2.0 {
        Decision::Faster
    } else if low >= -threshold_pct && high <= threshold_pct {
        Decision::Equivalent
    } else {
        Decision::Inconclusive
    }
}

/// Returns the values that remain after trimming an eighth from each end. In simulation, trimming a
/// fifth instead made the interval on ten normally distributed rounds 19 % wider.
fn trimmed(sorted: &Sorted) -> &[f64] {
    let values = sorted.values();
    let cut = if values.len() < 3 {
        0
    } else {
        (values.len() / 8).max(1)
    };
    &values[cut..values.len() - cut]
}

/// Returns the factor by which the variance of a mean grows when each round is correlated with the
/// previous one, as in an AR(1) process.
///
/// The observed correlation r over n rounds is too low by about (1 + 4r) / n, which is added back.
/// A further 1 / n allows for its noise.
fn variance_inflation(observed: f64, rounds: usize) -> f64 {
    let correlation =
        (observed + (2.0 + 4.0 * observed) / rounds as f64).clamp(0.0, MAX_CORRELATION);
    (1.0 + correlation) / (1.0 - correlation)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// High and low values alternate, so that nothing is added for serial correlation.
    const ROUNDS: [f64; 12] = [
        12.1, 9.8, 11.4, 10.3, 35.0, 10.9, 9.1, 11.8, 10.0, 12.6, 8.7, 10.6,
    ];

    fn width(values: &[f64]) -> f64 {
        across_rounds(values, Look::Final)
            .map(|interval| interval.high - interval.low)
            .unwrap()
    }

    /// The expected values are from `scipy.stats.trim_mean`, `mstats.trimmed_mean_ci` and
    /// `t.interval`.
    #[test]
    fn intervals_agree_with_scipy() {
        // Scipy scales the winsorised deviation by the nominal share trimmed; Yuen's form uses the
        // count kept.
        let yuen = |scipy_half_width: f64| {
            scipy_half_width * (1.0 - 2.0 * (1.0 / 12.0 + 0.001)) * (132.0f64 / 90.0).sqrt()
        };
        for (values, look, estimate, centre, half_width) in [
            (
                &ROUNDS[..],
                Look::Final,
                10.86,
                10.86,
                yuen(12.462523437320401 - 10.86),
            ),
            (
                &ROUNDS[..],
                Look::Interim,
                10.86,
                10.86,
                yuen(12.993573071994117 - 10.86),
            ),
            (
                &ROUNDS[..3],
                Look::Final,
                11.4,
                11.1,
                20.690216227222447 - 11.1,
            ),
        ] {
            let interval = across_rounds(values, look).unwrap();
            let errors = [
                interval.estimate - estimate,
                interval.low - centre + half_width,
                interval.high - centre - half_width,
            ];
            assert!(
                errors.iter().all(|error| error.abs() < 1e-4),
                "{interval:?} {errors:?}"
            );
            assert_eq!(trimmed_mean(values), Some(interval.estimate));
        }
    }

    #[test]
    fn quantiles_agree_with_scipy() {
        let expected = [
            (1, 763.94329),
            (2, 34.619362),
            (3, 13.745038),
            (5, 7.146386),
            (10, 4.706483),
            (40, 3.614007),
        ];
        for (freedom, expected) in expected {
            let actual = StudentsT::ppf(1.0 - Look::Interim.error_rate() / 2.0, freedom);
            assert!(
                (actual / expected - 1.0).abs() < 1e-4,
                "{freedom}: {actual}"
            );
        }
    }

    #[test]
    fn the_size_of_one_outlying_round_makes_no_difference() {
        for count in 5..=ROUNDS.len() {
            let mut more_extreme = ROUNDS;
            more_extreme[4] = 1e12;
            assert_eq!(
                across_rounds(&more_extreme[..count], Look::Final),
                across_rounds(&ROUNDS[..count], Look::Final)
            );
        }
    }

    #[test]
    fn an_outlier_among_few_rounds_gives_no_verdict() {
        for values in [
            &[0.0, 3.0][..],
            &[0.0, 3.0, 0.001],
            &[0.0, -3.0, 0.001, 0.0],
        ] {
            assert_eq!(
                decide(&across_rounds(values, Look::Final).unwrap(), 2.0),
                Decision::Inconclusive
            );
        }
    }

    #[test]
    fn a_trend_widens_the_interval() {
        let mut trend = ROUNDS;
        trend.sort_by(f64::total_cmp);
        assert!((width(&trend) / width(&ROUNDS) - 3.0).abs() < 1e-9);
    }

    #[test]
    fn unusable_values_give_no_interval_and_equal_values_an_exact_one() {
        for values in [&[][..], &[1.0], &[1.0, 2.0, f64::NAN]] {
            assert_eq!(across_rounds(values, Look::Final), None);
        }
        assert_eq!(
            [
                trimmed_mean(&[]),
                trimmed_mean(&[1.0]),
                trimmed_mean(&[1.0, 2.0])
            ],
            [None, Some(1.0), Some(1.5)]
        );
        assert_eq!(
            across_rounds(&[0.1; 7], Look::Final),
            Some(Interval {
                estimate: 0.1,
                low: 0.1,
                high: 0.1
            })
        );
    }

    #[test]
    fn a_verdict_needs_both_size_and_certainty() {
        use Decision::{Equivalent, Faster, Inconclusive, Slower};
        for ([low, estimate, high], verdict) in [
            ([1.1, 2.1, 3.1], Slower),
            ([0.9, 2.1, 3.3], Inconclusive),
            ([1.7, 1.9, 2.1], Inconclusive),
            ([1.7, 1.8, 1.9], Equivalent),
            ([-1.9, 0.0, 1.9], Equivalent),
            ([-2.1, 0.0, 1.9], Inconclusive),
            ([-3.3, -2.1, -0.9], Inconclusive),
            ([-3.1, -2.1, -1.1], Faster),
            ([f64::NAN; 3], Inconclusive),
        ] {
            let log_ratio = Interval {
                estimate,
                low,
                high,
            }
            .map(|pct| (pct / 100.0).ln_1p());
            assert_eq!(decide(&log_ratio, 2.0), verdict, "{low} {estimate} {high}");
        }
    }
}
