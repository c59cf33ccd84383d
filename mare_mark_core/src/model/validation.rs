//! The events that say whether an implementation's results were right.

use super::field;
use super::fingerprint::Fingerprint;
use super::json::{self, Fields};
use super::outcome::{OutcomeKind, Role};
use serde::{Deserialize, Deserializer, Serialize};

/// The most bytes of a value's text that a record holds.
pub(crate) const MAX_TEXT: usize = 64 * 1024;

/// The outcome of checking an implementation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ValidationStatus {
    /// Its results were compared, and were right.
    Valid,
    /// A result was wrong.
    Invalid,
    /// A result differed, as the implementation said it might.
    ExpectedDifference,
    /// It cannot run on this machine or this input.
    Unsupported,
    /// It, or something that it needs, panicked, died or hung.
    InfrastructureFailure,
    /// It ran, but there was nothing to check its results against.
    #[default]
    #[serde(other)]
    Skipped,
}

impl ValidationStatus {
    /// Returns whether this status makes the run fail.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Invalid | Self::InfrastructureFailure)
    }

    /// Returns a rank for combining several statuses, of which the highest stands for them all.
    /// `Skipped` ranks above `Valid`, so one dataset that could not be checked leaves the whole
    /// unchecked.
    pub(crate) fn severity(self) -> u8 {
        match self {
            Self::Valid => 0,
            Self::Skipped => 1,
            Self::ExpectedDifference => 2,
            Self::Unsupported => 3,
            Self::Invalid | Self::InfrastructureFailure => 4,
        }
    }
}

/// The check of one implementation on one dataset, or on several consecutive datasets that all had
/// the same outcome.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Validation {
    /// The case's id.
    pub case: String,
    /// The implementation's name, or the oracle's if the oracle is what failed.
    pub implementation: String,
    /// The scale's text.
    #[serde(
        deserialize_with = "field::optional_text",
        skip_serializing_if = "Option::is_none"
    )]
    pub scale: Option<String>,
    /// An index into the run's builds, where 0 is the current build.
    #[serde(skip_serializing_if = "field::is_default")]
    pub build: usize,
    /// The outcome of the check.
    pub status: ValidationStatus,
    /// An explanation of the status.
    #[serde(
        deserialize_with = "field::nonempty",
        skip_serializing_if = "Option::is_none"
    )]
    pub reason: Option<String>,
    /// The role of the code that failed.
    #[serde(skip_serializing_if = "field::is_default")]
    pub culprit: Role,
    /// What the result was checked against: an oracle's name, `majority`, `check` or a relation's
    /// name.
    #[serde(
        deserialize_with = "field::nonempty",
        skip_serializing_if = "Option::is_none"
    )]
    pub oracle: Option<String>,
    /// The id of the first dataset that was checked, or of the one that failed.
    pub dataset_id: u64,
    /// How many datasets this event covers, if that is not one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub datasets: Option<u32>,
    /// Which call of a sequence failed, counted from 0.
    #[serde(
        deserialize_with = "field::optional_index",
        skip_serializing_if = "Option::is_none"
    )]
    pub step_id: Option<u32>,
    /// The text of the expected result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// The text of this implementation's result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// How the call was expected to end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_kind: Option<OutcomeKind>,
    /// How this implementation's call ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual_kind: Option<OutcomeKind>,
    /// The flags that the call was expected to raise.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expected_flags: Vec<String>,
    /// The flags that this implementation raised.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actual_flags: Vec<String>,
    /// The trap that this implementation reported.
    #[serde(
        deserialize_with = "field::nonempty",
        skip_serializing_if = "Option::is_none"
    )]
    pub trap: Option<String>,
    /// Whether a call returned `Err`.
    #[serde(skip_serializing_if = "field::is_default")]
    pub returned_err: bool,
    /// What was printed to standard output before a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdout: Option<String>,
    /// What was printed to standard error before a failure.
    #[serde(
        deserialize_with = "field::nonempty",
        skip_serializing_if = "Option::is_none"
    )]
    pub stderr: Option<String>,
    /// The exit code of the worker or the external command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// The fingerprint of the dataset that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// The fingerprint of the results on all the datasets checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_fingerprint: Option<Fingerprint>,
}

impl Validation {
    /// Returns whether a call returned `Err`, raised flags or trapped.
    pub(crate) fn is_suspect(&self) -> bool {
        self.returned_err || self.trap.is_some() || !self.actual_flags.is_empty()
    }
}

/// A failure, with its input reduced to a minimal one, and the command that reproduces it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ValidationFailure {
    /// The failure as it occurs on the minimal input.
    #[serde(flatten)]
    pub validation: Validation,
    /// The benchmark's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The run's seed.
    #[serde(with = "field::optional_seed", skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The fingerprint of the input that failed first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original_fingerprint: Option<Fingerprint>,
    /// The fingerprint of the minimal input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimal_fingerprint: Option<Fingerprint>,
    /// The `Debug` text of the minimal input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimal_input: Option<String>,
    /// A description of each smaller input that still failed, in order.
    pub shrink_path: Vec<String>,
    /// The program that runs the minimal input again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay_command: Option<String>,
    /// The arguments of that program.
    pub replay_arguments: Vec<String>,
    /// Milliseconds that the replay may take, not counting the time to build it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay_timeout_ms: Option<u64>,
}

impl<'de> Deserialize<'de> for ValidationFailure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Fields::read(deserializer, Self::from_fields)
    }
}

impl ValidationFailure {
    fn from_fields(fields: &Fields) -> Result<Self, json::Error> {
        let replay_command: Option<String> = fields.or_default("replay_command")?;
        Ok(Self {
            validation: fields.flattened()?,
            name: fields.or_default("name")?,
            seed: field::parse_seed(fields.or_default("seed")?)?,
            original_fingerprint: fields.or_default("original_fingerprint")?,
            minimal_fingerprint: fields.or_default("minimal_fingerprint")?,
            minimal_input: fields.or_default("minimal_input")?,
            shrink_path: fields.or_default("shrink_path")?,
            replay_command: replay_command.filter(|command| !command.is_empty()),
            replay_arguments: fields.or_default("replay_arguments")?,
            replay_timeout_ms: fields.or_default("replay_timeout_ms")?,
        })
    }
}
