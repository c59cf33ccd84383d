//! Describes cases and their benchmarks as plain data. A worker uses these types to list what its
//! executable offers, and a record uses them to say what a run selected.

use super::protocol::Overrides;
use serde::{Deserialize, Serialize};

/// The most benchmarks in a plan, and the most candidates in a search space.
pub(crate) const MAX_BENCHMARKS: usize = 100_000;

/// The name and version of a generator or a fixture.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The name.
    pub id: String,
    /// The version, which its author raises whenever the values that it makes change.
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
    /// The same as [`PerDataset`](Self::PerDataset), because no two implementations share state.
    PerImplementation,
    /// The same as [`PerBatch`](Self::PerBatch).
    PerSample,
    /// Once per batch.
    PerBatch,
    /// Once per call.
    PerIteration,
}

/// Whether the time to make a fixture's state is measured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SetupTiming {
    /// The setup is not timed.
    #[default]
    #[serde(rename = "excluded_from_measurement")]
    Excluded,
    /// The setup is timed. State that outlives a batch is timed once, and reported separately.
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
    /// Whether it runs only when ignored benchmarks are asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
    /// Whether its calls are also timed one by one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub latency: bool,
    /// Its fixture, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixture: Option<Identity>,
    /// How often its state, or its copy of the input, is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_frequency: Option<SetupFrequency>,
    /// Whether making that state or copy is timed.
    pub setup_timing: SetupTiming,
}

/// One implementation at one scale.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BenchmarkPlan {
    /// The benchmark's name, which filters match and results show.
    pub name: String,
    /// An index into the case's implementations.
    pub implementation: usize,
    /// An index into the case's scales, or 0 if the case has none.
    pub scale: usize,
    /// Whether the implementation's `when` is false at this scale.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsupported: bool,
}

/// A case: one input at its scales, and the implementations that are compared on it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CasePlan {
    /// The case's id.
    pub id: String,
    /// The generator of its inputs. Without a generator, the scale is the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generator: Option<Identity>,
    /// The name of its reference oracle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oracle: Option<String>,
    /// The text of each scale, in declared order. It is empty for a case with no scales.
    pub scales: Vec<String>,
    /// Every implementation, whether selected or not. The others are compared against the first.
    pub implementations: Vec<ImplementationPlan>,
    /// Its benchmarks, ordered by scale. A record lists only those that the run selected.
    pub benchmarks: Vec<BenchmarkPlan>,
    /// The number of datasets in a pool, if the case fixes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool: Option<u32>,
    /// How many threads call at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<u32>,
    /// The limits that the case asks for.
    pub overrides: Overrides,
    /// The most rounds in a series. The protocol's `fewest_rounds` takes precedence if it is
    /// larger.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_rounds: Option<u32>,
    /// Whether each of its implementations needs a worker of its own, in which case their results
    /// cannot be compared.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub isolated: bool,
    /// Whether it asks for the exclusive schedule, in which only one worker is alive at a time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exclusive: bool,
    /// Whether its implementations are candidates for the tuner to search among.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tuned: bool,
    /// The unit of what its benchmarks measure, such as `cycles`, if that is not time. Each of its
    /// observations then has an `amount`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// In a record, the index of the build that the case is compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<usize>,
}

impl CasePlan {
    /// Returns the text of the scale at this index. It is empty for a case with no scales.
    pub fn scale_text(&self, scale: usize) -> &str {
        self.scales.get(scale).map_or("", String::as_str)
    }
}
