//! The lines of a record.

use super::{
    Build, Calibration, CasePlan, EnvironmentSnapshot, Fingerprint, Metrics, Observation, Pool,
    RunProtocol, SeriesEnd, Suite, TuningEvent, Validation, ValidationFailure, field,
};
use serde::{Deserialize, Serialize};

/// The version of the record format, which every line carries as `artifact_version`.
pub const ARTIFACT_VERSION: &str = "mmka_1";

/// One line of a record.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The first line: all that is known before anything runs.
    RunStart(Box<RunStart>),
    /// The datasets of a round.
    Pool(Pool),
    /// A check of results.
    Validation(Box<Validation>),
    /// A failure, reduced.
    ValidationFailure(Box<ValidationFailure>),
    /// The size of batches.
    Calibration(Calibration),
    /// A timed batch.
    Observation(Observation),
    /// Allocations, call times or stored times.
    Metrics(Metrics),
    /// The end of a series of rounds.
    SeriesEnd(SeriesEnd),
    /// A step of a search among candidates.
    Tuning(Box<TuningEvent>),
    /// Something that a reader of the results should know.
    Notice(Notice),
    /// The last line.
    Summary(Box<RunSummary>),
}

/// All that is known before anything runs, so that a killed run can still be analysed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunStart {
    /// The run's identity. Ids of runs under `cargo bench` sort by time.
    pub run_id: String,
    /// The version of `mare_mark` that wrote the record.
    pub producer: String,
    /// The bench target.
    pub suite: Suite,
    /// What inputs, order and resampling derive from.
    #[serde(with = "field::optional_seed")]
    pub seed: Option<u64>,
    /// How it measures.
    pub protocol: RunProtocol,
    /// A fingerprint of that.
    pub protocol_id: Option<Fingerprint>,
    /// Where it runs.
    pub environment: EnvironmentSnapshot,
    /// The current build, then the baselines.
    pub builds: Vec<Build>,
    /// The selected cases.
    pub plan: Vec<CasePlan>,
    /// The program and arguments that repeat the run.
    pub command: Vec<String>,
}

/// What a [`Notice`] or a warning is about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoticeKind {
    /// The two builds compute different results from the same input.
    ResultChanged,
    /// The build has no optimisation.
    Unoptimized,
    /// A build's functions are not aligned, so link order can move its times.
    Unaligned,
    /// The baseline could not be measured beside this benchmark.
    Incomparable,
    /// The baseline lacks this benchmark.
    Added,
    /// Only the baseline has this benchmark.
    Removed,
    /// The same seed gave two different inputs.
    UnrepeatableInput,
    /// The time is that of an empty loop.
    AtFloor,
    /// Reading the clock is much of the time.
    ClockDominates,
    /// The time depends on what ran just before.
    Sensitive,
    /// Rare slow calls are much of the time.
    RareCosts,
    /// The budget allowed too few rounds.
    Slow,
    /// An unchecked call returned `Err`, raised flags or trapped.
    SuspectResult,
    /// Anything else.
    #[default]
    #[serde(other)]
    Other,
}

/// Something that a reader should know about the run, or about as much of it as the notice names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Notice {
    /// What it is about.
    pub kind: NoticeKind,
    /// What to know.
    pub message: String,
    /// The case's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// The scale's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<String>,
    /// The implementation's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implementation: Option<String>,
}

impl Notice {
    /// A notice about the whole run.
    pub(crate) fn new(kind: NoticeKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            ..Self::default()
        }
    }
}

/// The totals of a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunSummary {
    /// The run's identity.
    pub run_id: String,
    /// `false` for a run that was interrupted.
    pub complete: Option<bool>,
    /// Observations written.
    pub observation_count: u64,
    /// Validations written.
    pub validation_count: u64,
    /// Calibrations written.
    pub calibration_count: u64,
    /// Validations that passed.
    pub passed_count: u64,
    /// Validations that found a wrong result, a crash or a hang.
    pub failed_count: u64,
    /// Validations that found an implementation unsupported.
    pub unsupported_count: u64,
    /// Validations that found an expected difference.
    pub expected_difference_count: u64,
    /// The run's seed.
    #[serde(with = "field::optional_seed")]
    pub seed: Option<u64>,
    /// Where it ran.
    pub environment: Option<EnvironmentSnapshot>,
    /// The protocol of a record from the MoonBit library. It is read and never written.
    #[serde(skip_serializing)]
    pub(crate) protocol: Option<serde_json::Value>,
}
