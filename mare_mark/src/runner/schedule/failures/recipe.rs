//! The argument of `--replay`, which says how to make a recorded failure happen again.

use crate::model::Fingerprint;
use crate::runner::wire::Shrinking;
use serde::{Deserialize, Serialize};

/// Everything needed to repeat a failure. Records hold its JSON, so it is a stored format: it may
/// gain fields that have defaults, and must not change in any other way.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    /// The name of the benchmark.
    pub name: String,
    /// The seed of the run.
    pub seed: u64,
    /// The index of the dataset, or of the pool's first dataset.
    pub dataset: u64,
    /// The size of the pool, if the failure did not recur on one dataset alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub datasets: Option<u32>,
    /// The path from the dataset to the shrunk input, as in a worker's job.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shrink: Option<(Shrinking, Vec<usize>)>,
    /// How many calls had been made, if the failure came during timing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// The implementations that must not run, because they had failures of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// In a tuned case, the only other candidates that run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    /// `true` if this is the oracle's failure, and `false` if the oracle must not run because it had
    /// another failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oracle: Option<bool>,
    /// The timeout in seconds.
    pub timeout: f64,
    /// The [`short_fingerprint`] of the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
}

/// Returns the last eight characters of a fingerprint, which are enough to notice that it changed.
pub fn short_fingerprint(fingerprint: &Fingerprint) -> String {
    let start = fingerprint.char_indices().rev().nth(7);
    fingerprint[start.map_or(0, |(index, _)| index)..].to_owned()
}
