//! What a comparison can conclude.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The verdict on one side of a comparison, relative to the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    /// It takes less time, by more than the practical threshold.
    Faster,
    /// It takes more time, by more than the practical threshold.
    Slower,
    /// Any difference is within the practical threshold.
    Equivalent,
    /// The evidence does not tell.
    Inconclusive,
    /// The two sides did not answer the same question.
    Incomparable,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Equivalent => "equivalent",
            Self::Inconclusive => "inconclusive",
            Self::Incomparable => "incomparable",
        })
    }
}

/// Which observations derived views set aside. The record always keeps them all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutlierPolicy {
    /// Count outliers, and keep them.
    #[default]
    ReportOnly,
    /// Set aside what lies more than 1.5 interquartile ranges beyond a quartile.
    #[serde(alias = "tukey")]
    TukeyFence,
    /// Set aside what lies more than 3 median absolute deviations from the median.
    #[serde(alias = "mad")]
    MadTrim,
}
