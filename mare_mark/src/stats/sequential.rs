//! From one log ratio per round to a verdict: the interval, when to look at it, and what it decides.

use super::sample::{Interval, Sorted};
use super::summary::mean;
use crate::model::Decision;
use distrs::StudentsT;

/// The share of runs in which the interval at any of their looks may miss the true value.
const ERROR_RATE: f64 = 0.01;

/// The round counts at which a run may stop early. Each is about 1.6 times the last.
const INTERIM_LOOKS: [usize; 6] = [5, 8, 13, 21, 34, 55];

/// Caps the widening for serial correlation at three times.
const HIGHEST_CORRELATION: f64 = 0.8;

/// Why the evidence is being read. Each reading is a chance to be wrong, so they share the 1 % error rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    /// To see whether the run can stop, where [`is_look`] allows it. These share half of the error rate equally.
    Interim,
    /// Once, because the budget has ended. It has the other half.
    Final,
}

impl Look {
    fn error_rate(self) -> f64 {
        match self {
            Self::Interim => ERROR_RATE / 2.0 / INTERIM_LOOKS.len() as f64,
            Self::Final => ERROR_RATE / 2.0,
        }
    }
}

/// Whether an interim look is declared after this many rounds: 5, 8, 13, 21, 34 or 55.
pub(crate) fn is_look(rounds: usize) -> bool {
    INTERIM_LOOKS.contains(&rounds)
}

/// The mean without the lowest and the highest eighth, and of three or more values without at least one of each.
///
/// `None` if there are no values or one is not finite.
pub(crate) fn trimmed_mean(values: &[f64]) -> Option<f64> {
    Some(mean(middle(&Sorted::new(values).ok()?)))
}

/// The [`trimmed_mean`] of one value per round, in time order, with an interval that holds 99 % across all looks.
///
/// It is Yuen's t interval on the winsorised values, widened when neighbouring rounds are alike. With
/// fewer than five rounds it is a t interval on them all, which a wild round widens. `None` with fewer than two, or if
/// a value is not finite.
pub(crate) fn across_rounds(values: &[f64], look: Look) -> Option<Interval> {
    let sorted = Sorted::new(values).ok().filter(|_| values.len() >= 2)?;
    let estimate = mean(middle(&sorted));
    // Trimming three or four values would leave next to no degrees of freedom.
    let kept = if values.len() < 5 {
        sorted.values()
    } else {
        middle(&sorted)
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

    let freedom = (kept.len() - 1) as f64;
    let standard_error = (inflation * squares / (kept.len() as f64 * freedom)).sqrt();
    let reach = StudentsT::ppf(1.0 - look.error_rate() / 2.0, freedom) * standard_error;
    Some(Interval {
        estimate,
        low: mean(kept) - reach,
        high: mean(kept) + reach,
    })
}

/// The verdict on an interval for ln(candidate time / baseline time), given the smallest change that matters.
///
/// `Faster` or `Slower` needs an estimate past the threshold and an interval clear of half of it. `Equivalent` needs
/// the interval inside the threshold. Anything else is `Inconclusive`.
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

/// What trimming leaves. In simulation, trimming a fifth made the interval on ten normal rounds 19 % wider.
fn middle(sorted: &Sorted) -> &[f64] {
    let values = sorted.values();
    let cut = if values.len() < 3 {
        0
    } else {
        (values.len() / 8).max(1)
    };
    &values[cut..values.len() - cut]
}

/// How many times more a mean varies when each round is correlated with the last, as in an AR(1) process.
///
/// The observed correlation r is too low by about (1 + 4r) / n. A further 1 / n allows for its noise.
fn variance_inflation(observed: f64, rounds: usize) -> f64 {
    let correlation =
        (observed + (2.0 + 4.0 * observed) / rounds as f64).clamp(0.0, HIGHEST_CORRELATION);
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

    /// From `scipy.stats.trim_mean`, `mstats.trimmed_mean_ci` and `t.interval`.
    #[test]
    fn intervals_agree_with_scipy() {
        // Scipy scales the winsorised deviation by the nominal share trimmed; Yuen's form uses the count kept.
        let yuen = |scipy_reach: f64| {
            scipy_reach * (1.0 - 2.0 * (1.0 / 12.0 + 0.001)) * (132.0f64 / 90.0).sqrt()
        };
        for (values, look, estimate, centre, reach) in [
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
                interval.low - centre + reach,
                interval.high - centre - reach,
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
    fn how_wild_one_round_is_makes_no_difference() {
        for count in 5..=ROUNDS.len() {
            let mut wilder = ROUNDS;
            wilder[4] = 1e12;
            assert_eq!(
                across_rounds(&wilder[..count], Look::Final),
                across_rounds(&ROUNDS[..count], Look::Final)
            );
        }
    }

    #[test]
    fn a_wild_round_among_few_gives_no_verdict() {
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
    fn no_interval_is_invented() {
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
