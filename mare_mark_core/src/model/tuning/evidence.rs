//! The measurements that support a tuned policy.

use super::escaped::Escaped;
use super::standing::Winner;
use crate::model::decision::Decision;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display, Formatter};

/// A kind of evidence that was held out, so that the search did not see it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HoldoutKind {
    /// Fresh rounds at a scale that was searched.
    Measurements,
    /// Reserved datasets at a scale that was searched.
    Datasets,
    /// A scale that was not searched.
    Shape,
    /// A weighted mix of scales that were not searched.
    Workload,
}

impl Display for HoldoutKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Measurements => "fresh measurements",
            Self::Datasets => "held-out datasets",
            Self::Shape => "held-out shape",
            Self::Workload => "held-out workload",
        })
    }
}

/// A comparison of a chosen candidate with the baseline, on evidence that the search did not see.
/// Only such a comparison supports a claim that tuning gained anything. Its verdict may also go
/// against the candidate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confirmation {
    /// What was held out from the search.
    pub holdout: HoldoutKind,
    /// The scale, or the name of the workload.
    pub at: String,
    /// The candidate that was measured. It is `None` for a workload, which measures the whole
    /// policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidate: Option<String>,
    /// The baseline, which is the first candidate that works.
    pub against: String,
    /// How many rounds were measured.
    pub rounds: usize,
    /// The verdict on the candidate.
    pub decision: Decision,
    /// The candidate's change in time, in percent. A negative change is faster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delta_pct: Option<f64>,
    /// The lower end of the change's 99 % interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub low_pct: Option<f64>,
    /// The upper end of the change's 99 % interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub high_pct: Option<f64>,
}

impl Display for Confirmation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let candidate = Escaped(self.candidate.as_deref().unwrap_or("the policy"));
        let (at, against) = (Escaped(&self.at), Escaped(&self.against));
        write!(f, "{at}: {candidate} against {against}: {}", self.decision)?;
        if let Some(delta) = self.delta_pct {
            write!(f, ", {delta:+.1}%")?;
        }
        if let (Some(low), Some(high)) = (self.low_pct, self.high_pct) {
            write!(f, " ({low:+.1}% to {high:+.1}%)")?;
        }
        write!(f, ", on {}", self.holdout)
    }
}

/// What a policy is based on: the size of the search, its winners and their confirmations.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Evidence {
    /// The smallest difference that matters, in percent.
    pub threshold_pct: f64,
    /// The name of the metric that decides between candidates that are equally fast, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secondary: Option<String>,
    /// How many candidates the search space holds.
    pub candidates: usize,
    /// How many candidates were run.
    pub tried: usize,
    /// How many candidates were wrong, crashed or timed out.
    pub failed: usize,
    /// How many batches were timed.
    pub measurements: u64,
    /// The wall time of all rounds.
    pub seconds: f64,
    /// Whether the budget ended a step of the search early.
    pub cut_short: bool,
    /// The choice at each searched scale where some candidate works.
    pub winners: Vec<Winner>,
    /// The comparisons on held-out evidence, including those that a candidate lost.
    pub confirmations: Vec<Confirmation>,
}
