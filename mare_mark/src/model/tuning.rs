//! What a tuning run records: its stages, its evidence and the policy that it ends with.

use super::Decision;
use serde::{Deserialize, Serialize};

/// One thing that happened while a case was tuned. Scales and candidates are named by their text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TuningEvent {
    /// The case being tuned.
    pub case: String,
    /// What happened.
    #[serde(flatten)]
    pub step: TuningStep,
}

/// The content of a [`TuningEvent`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
#[non_exhaustive]
pub enum TuningStep {
    /// A stage ended.
    #[non_exhaustive]
    Stage {
        /// Where it ran.
        scale: String,
        /// Which stage it was.
        stage: TuningStage,
        /// How many candidates entered it.
        candidates: usize,
        /// How many batches it timed.
        measurements: u64,
        /// The wall time of its rounds.
        seconds: f64,
        /// Whether the budget ended it early.
        cut_short: bool,
    },
    /// Candidates left the search.
    #[non_exhaustive]
    Eliminated {
        /// Where they left it.
        scale: String,
        /// Why.
        reason: Elimination,
        /// Their ids.
        candidates: Vec<String>,
    },
    /// One row of the heatmap, fastest first. A long row comes in several events.
    #[non_exhaustive]
    Standings {
        /// The scale of the row.
        scale: String,
        /// The candidates that were timed there and never failed.
        standings: Vec<Standing>,
    },
    /// A choice was measured on a holdout.
    Confirmation(Confirmation),
    /// The search ended.
    #[non_exhaustive]
    Policy {
        /// What to ship.
        policy: Policy,
        /// Why.
        evidence: Evidence,
    },
    /// A step that a later version wrote.
    #[serde(other)]
    Unknown,
}

/// A part of the search at one scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TuningStage {
    /// Every candidate that the strategy visits is validated and timed once.
    Screening,
    /// The survivors are timed again, and the slower half is dropped.
    Racing,
    /// The finalists meet in fresh rounds, which alone pick the winner.
    Final,
    /// A stage that a later version wrote.
    #[serde(other)]
    Other,
}

/// Why a candidate left the search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Elimination {
    /// It was wrong, crashed or timed out, which bars it at every scale.
    Failed,
    /// It does not run at this scale.
    Unsupported,
    /// It needs more workspace than the objective allows.
    Workspace,
    /// Others were faster.
    Outraced,
    /// A reason that a later version wrote.
    #[serde(other)]
    Other,
}

/// How one candidate did at one scale. The search selected on these times, so they are no basis for a claim.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The candidate's id.
    pub candidate: String,
    /// Nanoseconds per call, corrected for drift between rounds.
    pub time_ns: f64,
    /// The secondary metric. Lower is better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secondary: Option<f64>,
}

/// The kind of evidence that the search did not see.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HoldoutKind {
    /// Fresh rounds at a searched scale.
    Measurements,
    /// Reserved datasets at a searched scale.
    Datasets,
    /// A scale that was not searched.
    Shape,
    /// A weighted mix of scales that were not searched.
    Workload,
}

/// A choice measured against the baseline on held-out evidence. Only this supports a claim of gain.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confirmation {
    /// What was held out.
    pub holdout: HoldoutKind,
    /// The scale, or the name of the workload.
    pub at: String,
    /// The candidate on trial. On a workload it is the whole policy, and this is absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidate: Option<String>,
    /// The baseline: the first candidate that works.
    pub against: String,
    /// How many rounds were measured.
    pub rounds: usize,
    /// The verdict on the candidate.
    pub decision: Decision,
    /// Its change in time, in percent. Negative is faster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delta_pct: Option<f64>,
    /// The lower end of the 99 % interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub low_pct: Option<f64>,
    /// The upper end of the 99 % interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub high_pct: Option<f64>,
}

/// What a policy rests on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Evidence {
    /// The practical threshold, in percent.
    pub threshold_pct: f64,
    /// The name of the secondary metric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secondary: Option<String>,
    /// How many candidates the space holds.
    pub candidates: usize,
    /// How many of them were run.
    pub tried: usize,
    /// How many of those were wrong, crashed or timed out.
    pub failed: usize,
    /// How many batches were timed.
    pub measurements: u64,
    /// The wall time of all rounds.
    pub seconds: f64,
    /// Whether the budget ended a stage early.
    pub cut_short: bool,
    /// The choice at each searched scale where a candidate works.
    pub winners: Vec<Winner>,
    /// The trials on held-out evidence, including those that a candidate lost.
    pub confirmations: Vec<Confirmation>,
}

/// The candidate chosen at one scale.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Winner {
    /// The scale.
    pub scale: String,
    /// The candidate's id.
    pub choice: String,
}

/// The scales with `lower ≤ scale < upper`, and the candidate for them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Region {
    /// The first measured scale that the choice wins. The first region has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lower: Option<String>,
    /// Where the next region starts. The last region has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upper: Option<String>,
    /// The candidate's id.
    pub choice: String,
}

/// The candidates at one scale that no other beats on both time and the secondary metric.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Front {
    /// The scale.
    pub scale: String,
    /// The winner there, for a caller with no preference.
    pub choice: String,
    /// The front, fastest first.
    pub points: Vec<Standing>,
}

/// Which candidate to ship at which scale.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Policy {
    /// One candidate everywhere.
    #[non_exhaustive]
    Global {
        /// Its id.
        choice: String,
    },
    /// One candidate per range of a numeric scale.
    #[non_exhaustive]
    Piecewise {
        /// Adjoining regions in rising order, open at both ends.
        regions: Vec<Region>,
    },
    /// One candidate per measured scale, where the scales have no order or the winners follow none.
    #[non_exhaustive]
    Lookup {
        /// The measured scales.
        entries: Vec<Winner>,
        /// The candidate for any other scale: the one that wins most often.
        default: String,
    },
    /// The trade-offs between time and the secondary metric, left to the caller.
    #[non_exhaustive]
    Pareto {
        /// One front per measured scale.
        fronts: Vec<Front>,
        /// The candidate for any other scale: the one that wins most often.
        default: String,
    },
    /// The evidence supports no tuned choice.
    #[non_exhaustive]
    Fallback {
        /// The baseline, unless no candidate is known to work.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        choice: Option<String>,
        /// What went wrong.
        reason: String,
    },
}
