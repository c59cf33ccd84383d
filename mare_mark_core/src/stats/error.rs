//! The reasons why a statistic cannot be computed.

use std::fmt;

/// The most resamples that a bootstrap may ask for.
pub(super) const MAX_RESAMPLES: usize = 1_000_000;

/// Why a statistic cannot be computed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum StatsError {
    /// There are no values.
    Empty,
    /// A value is NaN or infinite.
    NonFinite {
        /// The value's position, counted from 0.
        index: usize,
    },
    /// A ratio was asked of a pair with a value that is zero or negative.
    NotPositive {
        /// The pair's position, counted from 0.
        index: usize,
    },
    /// Paired samples differ in length.
    Mismatched {
        /// The baseline's length.
        baseline: usize,
        /// The candidate's length.
        candidate: usize,
    },
    /// The confidence is not strictly between 0 and 1.
    Confidence(f64),
    /// The number of resamples is out of range.
    Resamples(usize),
}

impl fmt::Display for StatsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("the sample is empty"),
            Self::NonFinite { index } => write!(f, "value {index} of the sample is not finite"),
            Self::NotPositive { index } => write!(
                f,
                "pair {index} has a value that is not positive, so it has no ratio"
            ),
            Self::Mismatched {
                baseline,
                candidate,
            } => write!(
                f,
                "cannot pair {baseline} baseline values with {candidate} candidate values"
            ),
            Self::Confidence(confidence) => {
                write!(
                    f,
                    "the confidence must lie between 0 and 1, not {confidence}"
                )
            }
            Self::Resamples(count) => write!(
                f,
                "the number of resamples must be from 1 to {MAX_RESAMPLES}, not {count}"
            ),
        }
    }
}

impl std::error::Error for StatsError {}
