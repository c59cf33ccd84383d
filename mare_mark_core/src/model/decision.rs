//! The verdict of a comparison, and the policy that says which outliers it leaves out.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The verdict on one participant of a comparison, relative to the other.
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
    /// The evidence is not strong enough for any other verdict.
    Inconclusive,
    /// The two participants did not do the same work, so their times cannot be compared.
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

/// Which observations are left out of results and plots as outliers. The record always keeps them
/// all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutlierPolicy {
    /// Counts outliers, but leaves none out.
    #[default]
    ReportOnly,
    /// Leaves out values that lie more than 1.5 interquartile ranges beyond a quartile.
    #[serde(alias = "tukey")]
    TukeyFence,
    /// Leaves out values that lie more than 3 median absolute deviations from the median.
    #[serde(alias = "mad")]
    MadTrim,
}
