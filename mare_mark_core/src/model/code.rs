//! The events that explain a comparison of builds: whether the code that a benchmark runs has
//! changed, and in which functions its time goes.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Whether some machine code, with the data that it refers to, differs between two builds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// It is the same, apart from its addresses.
    Same,
    /// It differs, or only one of the builds has it.
    Changed,
    /// The builds could not be compared.
    #[default]
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Same => "same",
            Self::Changed => "changed",
            Self::Unknown => "unknown",
        })
    }
}

/// Whether the code that one benchmark runs differs between the current build and the baseline.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CodeComparison {
    /// The case's id.
    pub case: String,
    /// The implementation's name.
    pub implementation: String,
    /// The scale's text.
    pub scale: String,
    /// The answer.
    pub code: Code,
    /// The functions that the benchmark runs and that differ. Those that run in its timed calls come
    /// before those that run only in its setup.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed_functions: Vec<String>,
    /// Why the answer is `unknown`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// How the time of one benchmark is divided among functions, in the current build and the baseline.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Profile {
    /// The case's id.
    pub case: String,
    /// The implementation's name.
    pub implementation: String,
    /// The scale's text.
    pub scale: String,
    /// Every function that has a sample in either build.
    pub functions: Vec<FunctionSamples>,
}

/// The samples of a [`Profile`] that count for one function.
///
/// A sample counts for the innermost changed function on its stack. If there is none, it counts for
/// the function that was running.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FunctionSamples {
    /// The function's name.
    pub function: String,
    /// Whether the function differs between the builds.
    pub code: Code,
    /// The unchanged function that was running, if that was not `function` itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callee: Option<String>,
    /// The number of samples in the current build.
    pub samples: u64,
    /// The number of samples in the baseline.
    pub baseline_samples: u64,
}
