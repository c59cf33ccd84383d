//! The events that say whether results were right.

use super::{Fingerprint, OutcomeKind, Role, field};
use serde::{Deserialize, Serialize};

/// The most bytes of a value's text in a record.
pub(crate) const MAX_TEXT: usize = 64 * 1024;

/// What checking an implementation found.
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
    /// It cannot run here.
    Unsupported,
    /// It, or something it needs, panicked, died or hung.
    InfrastructureFailure,
    /// It ran, and nothing could say whether it was right.
    #[default]
    #[serde(other)]
    Skipped,
}

impl ValidationStatus {
    /// Whether this makes the run fail.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Invalid | Self::InfrastructureFailure)
    }

    /// Of several findings, the gravest speaks for all. So one that nothing could judge leaves them unchecked.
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

/// The check of one implementation on one dataset, or on several in a row that all ended alike.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Validation {
    /// The case's id.
    pub case: String,
    /// The implementation. Where the culprit is the oracle, the oracle's name.
    pub implementation: String,
    /// The scale's text.
    #[serde(
        deserialize_with = "field::optional_text",
        skip_serializing_if = "Option::is_none"
    )]
    pub scale: Option<String>,
    /// An index into the run's builds; 0 is the current one.
    #[serde(skip_serializing_if = "field::is_default")]
    pub build: usize,
    /// What was found.
    pub status: ValidationStatus,
    /// Why.
    #[serde(
        deserialize_with = "field::nonempty",
        skip_serializing_if = "Option::is_none"
    )]
    pub reason: Option<String>,
    /// Whose failure it is.
    #[serde(skip_serializing_if = "field::is_default")]
    pub culprit: Role,
    /// What judged it: an oracle's name, `majority`, `check` or a relation's name.
    #[serde(
        deserialize_with = "field::nonempty",
        skip_serializing_if = "Option::is_none"
    )]
    pub oracle: Option<String>,
    /// The first dataset checked, or the one that failed.
    pub dataset_id: u64,
    /// How many datasets this stands for, where that is not one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub datasets: Option<u32>,
    /// Which call of a sequence failed, from 0.
    #[serde(
        deserialize_with = "field::optional_index",
        skip_serializing_if = "Option::is_none"
    )]
    pub step_id: Option<u32>,
    /// The right result's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// This implementation's result's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// How the right call ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_kind: Option<OutcomeKind>,
    /// How this call ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual_kind: Option<OutcomeKind>,
    /// The flags of the right call.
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
    /// Whether a call returned `Err`, raised flags or trapped.
    pub(crate) fn is_suspect(&self) -> bool {
        self.returned_err || self.trap.is_some() || !self.actual_flags.is_empty()
    }
}

/// A failure, reduced to a minimal input, with the way to run it again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ValidationFailure {
    /// The failure as the minimal input shows it.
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
    #[serde(
        deserialize_with = "field::nonempty",
        skip_serializing_if = "Option::is_none"
    )]
    pub replay_command: Option<String>,
    /// Its arguments.
    pub replay_arguments: Vec<String>,
    /// How long it may take, the build aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay_timeout_ms: Option<u64>,
}
