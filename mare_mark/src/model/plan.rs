//! A plan as data: what an executable offers, and what a run chose from it.

use super::Overrides;
use serde::{Deserialize, Serialize};

/// The most benchmarks in a plan, and the most candidates in a space.
pub(crate) const MAX_BENCHMARKS: usize = 100_000;

/// The name and version of a generator or a fixture.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The name.
    pub id: String,
    /// Raised whenever what it makes changes.
    pub version: String,
}

/// How often a fixture makes its state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SetupFrequency {
    /// Once per worker, for a fixture with no input.
    PerRun,
    /// Once per dataset.
    PerDataset,
    /// The same as [`PerDataset`](Self::PerDataset): no two implementations share state.
    PerImplementation,
    /// The same as [`PerBatch`](Self::PerBatch).
    PerSample,
    /// Once per batch.
    PerBatch,
    /// Once per call.
    PerIteration,
}

/// Whether making a fixture's state is on the clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SetupTiming {
    /// Off the clock.
    #[default]
    #[serde(rename = "excluded_from_measurement")]
    Excluded,
    /// On the clock. State that outlives a batch is timed once, and reported on its own.
    #[serde(rename = "included_in_measurement")]
    Included,
}

/// One implementation of a case.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ImplementationPlan {
    /// Its name within the case.
    pub name: String,
    /// The version that its author gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Whether it runs only when asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
    /// Whether its calls are also timed one by one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub latency: bool,
    /// Its fixture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixture: Option<Identity>,
    /// How often its state, or its copy of the input, is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_frequency: Option<SetupFrequency>,
    /// Whether that is on the clock.
    pub setup_timing: SetupTiming,
}

/// One implementation at one scale.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BenchmarkPlan {
    /// The name that filters match and results carry.
    pub name: String,
    /// An index into the case's implementations.
    pub implementation: usize,
    /// An index into the case's scales; 0 where it has none.
    pub scale: usize,
    /// Whether its `when` is false at this scale.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsupported: bool,
}

/// One question, and the implementations that answer it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CasePlan {
    /// The case's id.
    pub id: String,
    /// What makes its inputs. Without one, the scale is the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generator: Option<Identity>,
    /// The name of its reference oracle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oracle: Option<String>,
    /// The text of each scale, in declared order; empty for a case with no scales.
    pub scales: Vec<String>,
    /// Every implementation, selected or not. The others are compared against the first.
    pub implementations: Vec<ImplementationPlan>,
    /// Its benchmarks, scale by scale. In a record, only those that the run selected.
    pub benchmarks: Vec<BenchmarkPlan>,
    /// A fixed pool size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool: Option<u32>,
    /// How many threads call at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<u32>,
    /// The limits that the case asks for.
    pub overrides: Overrides,
    /// The most rounds in a series, unless the protocol's fewest are more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_rounds: Option<u32>,
    /// Whether a worker can serve only one of its implementations, so that their results cannot be compared.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub isolated: bool,
    /// Whether its implementations are candidates to search among.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tuned: bool,
    /// In a record: which of the run's builds it is compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<usize>,
}

impl CasePlan {
    /// The text of a scale, which is empty for a case with no scales.
    pub fn scale_text(&self, scale: usize) -> &str {
        self.scales.get(scale).map_or("", String::as_str)
    }
}
