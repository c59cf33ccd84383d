//! The events that the tuner writes to a record as its search proceeds.

use super::evidence::{Confirmation, Evidence};
use super::policy::Policy;
use super::standing::Standing;
use crate::model::json::{self, Fields};
use serde::{Deserialize, Deserializer, Serialize};

/// One thing that happened while a case was tuned. Scales and candidates are named by their text.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TuningEvent {
    /// The id of the case being tuned.
    pub case: String,
    /// What happened.
    #[serde(flatten)]
    pub step: TuningStep,
}

impl<'de> Deserialize<'de> for TuningEvent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Fields::read(deserializer, Self::from_fields)
    }
}

impl TuningEvent {
    fn from_fields(fields: &Fields) -> Result<Self, json::Error> {
        Ok(Self {
            case: fields.required("case")?,
            step: TuningStep::from_fields(fields)?,
        })
    }
}

/// The content of a [`TuningEvent`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
#[non_exhaustive]
pub enum TuningStep {
    /// A stage of the search ended.
    #[non_exhaustive]
    Stage {
        /// The scale at which the stage ran.
        scale: String,
        /// Which stage it was.
        stage: TuningStage,
        /// How many candidates entered the stage.
        candidates: usize,
        /// How many batches the stage timed.
        measurements: u64,
        /// The wall time of the stage's rounds.
        seconds: f64,
        /// Whether the budget ended the stage early.
        cut_short: bool,
    },
    /// Some candidates were dropped from the search.
    #[non_exhaustive]
    Eliminated {
        /// The scale at which they were dropped.
        scale: String,
        /// Why they were dropped.
        reason: Elimination,
        /// Their ids.
        candidates: Vec<String>,
    },
    /// The candidates' times at one scale, fastest first, which make one row of the report's
    /// heatmap. A long row is split over several events.
    #[non_exhaustive]
    Standings {
        /// The scale at which they were timed.
        scale: String,
        /// The candidates that were timed at that scale and never failed.
        standings: Vec<Standing>,
    },
    /// A choice was measured again, on evidence that the search had not seen.
    Confirmation(Confirmation),
    /// The search ended.
    #[non_exhaustive]
    Policy {
        /// Which candidate to use at which scale.
        policy: Policy,
        /// What the policy is based on.
        evidence: Evidence,
    },
    /// A step that was written by a later version of this crate.
    Unknown,
}

impl<'de> Deserialize<'de> for TuningStep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Fields::read(deserializer, Self::from_fields)
    }
}

impl TuningStep {
    fn from_fields(fields: &Fields) -> Result<Self, json::Error> {
        Ok(match fields.required::<String>("step")?.as_str() {
            "stage" => Self::Stage {
                scale: fields.required("scale")?,
                stage: fields.required("stage")?,
                candidates: fields.required("candidates")?,
                measurements: fields.required("measurements")?,
                seconds: fields.required("seconds")?,
                cut_short: fields.required("cut_short")?,
            },
            "eliminated" => Self::Eliminated {
                scale: fields.required("scale")?,
                reason: fields.required("reason")?,
                candidates: fields.required("candidates")?,
            },
            "standings" => Self::Standings {
                scale: fields.required("scale")?,
                standings: fields.required("standings")?,
            },
            "confirmation" => Self::Confirmation(fields.flattened()?),
            "policy" => Self::Policy {
                policy: fields.required("policy")?,
                evidence: fields.required("evidence")?,
            },
            _ => Self::Unknown,
        })
    }
}

/// A part of the search at one scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TuningStage {
    /// Every candidate that the search strategy visits is validated and timed once.
    Screening,
    /// The remaining candidates are timed again, and the slower half is dropped.
    Racing,
    /// The last few candidates are timed in fresh rounds. Only these rounds pick the winner.
    Final,
    /// A stage that was written by a later version of this crate.
    #[serde(other)]
    Other,
}

/// Why a candidate was dropped from the search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Elimination {
    /// The candidate was wrong, crashed or timed out, which excludes it at every scale.
    Failed,
    /// The candidate does not run at this scale.
    Unsupported,
    /// The candidate needs more workspace than the objective allows.
    Workspace,
    /// Other candidates were faster.
    Outraced,
    /// A reason that was written by a later version of this crate.
    #[serde(other)]
    Other,
}
