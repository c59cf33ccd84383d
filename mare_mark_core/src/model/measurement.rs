//! The events that hold measurements: timed batches, their calibration, their datasets and further
//! metrics.

use super::field;
use super::fingerprint::Fingerprint;
use super::protocol::Schedule;
use serde::{Deserialize, Serialize};

/// The purpose of a block.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// The block helps to size the experiment, and never counts towards a verdict.
    Exploratory,
    /// The block counts towards the results.
    #[default]
    Confirmatory,
}

/// One timed batch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observation {
    /// The case's id.
    #[serde(default)]
    pub case: String,
    /// The implementation's name.
    pub implementation: String,
    /// The scale's text. If it is absent, the dataset's id is used as the scale.
    #[serde(
        default,
        deserialize_with = "field::optional_text",
        skip_serializing_if = "Option::is_none"
    )]
    pub scale: Option<String>,
    /// The id of the dataset that the batch's first call took.
    pub dataset_id: u64,
    /// The number of the batch's block within its case and scale. Batches with the same number are
    /// compared in pairs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block_id: Option<u64>,
    /// What the block is for.
    #[serde(default)]
    pub phase: Phase,
    /// Microseconds per call.
    #[serde(deserialize_with = "field::time")]
    pub elapsed_us: f64,
    /// How many calls were timed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub iterations: Option<u64>,
    /// Whether the batch counts: `kept`, or `discarded:` followed by a reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_sink: Option<String>,
    /// Whether the batch's results were right. It is `false` if they were wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub valid: Option<bool>,
    /// The number of the batch's round within its case and scale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    /// The batch's position in its block, counted from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<u32>,
    /// An index into the run's builds, where 0 is the current build.
    #[serde(default, skip_serializing_if = "field::is_default")]
    pub build: usize,
    /// Nanoseconds for the whole batch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_ns: Option<u64>,
    /// How many warm-up calls were made just before the batch.
    #[serde(default, skip_serializing_if = "field::is_default")]
    pub warmup_iterations: u64,
    /// Nanoseconds for all of the warm-up calls together.
    #[serde(default, skip_serializing_if = "field::is_default")]
    pub warmup_ns: u64,
    /// The part of `batch_ns` for which the batch waited while another process had its core. It is
    /// absent if that is not known, for example because the payload blocked or used other threads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stall_ns: Option<u64>,
    /// The same part of `warmup_ns`. It is known only if `stall_ns` is present.
    #[serde(default, skip_serializing_if = "field::is_default")]
    pub warmup_stall_ns: u64,
    /// What the whole batch measured, in a case that has a unit of its own. Verdicts then come from
    /// this, and not from the times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
}

impl Observation {
    /// Returns whether the batch can be used: its results were not wrong, it was not discarded, and
    /// its time and any amount are plausible numbers.
    pub fn is_usable(&self) -> bool {
        self.valid != Some(false)
            && self.batch_sink.as_deref().is_none_or(|sink| sink == "kept")
            && (0.0..1e15).contains(&self.elapsed_us)
            && self
                .amount
                .is_none_or(|amount| (0.0..1e24).contains(&amount))
    }

    /// Returns nanoseconds per call. It uses the exact `batch_ns` and `iterations` if they were
    /// recorded, and `elapsed_us` otherwise.
    pub fn ns_per_call(&self) -> f64 {
        match (self.batch_ns, self.iterations) {
            (Some(ns), Some(calls @ 1..)) => ns as f64 / calls as f64,
            _ => self.elapsed_us * 1e3,
        }
    }
}

/// How one implementation's batches were sized.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Calibration {
    /// The case's id.
    pub case: String,
    /// The implementation's name.
    pub implementation: String,
    /// The scale's text.
    #[serde(
        deserialize_with = "field::optional_text",
        skip_serializing_if = "Option::is_none"
    )]
    pub scale: Option<String>,
    /// The id of the first dataset of the pool that the calibration ran on.
    pub dataset_id: u64,
    /// Timed calls per batch.
    pub batch_iterations: u64,
    /// Microseconds for a whole batch.
    #[serde(deserialize_with = "field::time")]
    pub elapsed_us: f64,
    /// Microseconds that a batch was meant to take.
    pub target_elapsed_us: f64,
    /// How many batches were needed to find the size.
    pub retries: u32,
    /// Warm-up calls before each batch.
    pub warmup_iterations: u64,
    /// The most calls between two readings of the clock. There is such a limit only where an input
    /// or an output is held in memory for each call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk: Option<u64>,
    /// Nanoseconds per iteration of the timed loop when it is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor_ns: Option<f64>,
    /// Nanoseconds that starting and stopping the clock adds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_ns: Option<f64>,
    /// The implementation's time when it alternates with the other participants, divided by its
    /// time when it runs alone. It is present only if no affordable warm-up made the two agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interleaving_penalty: Option<f64>,
    /// Nanoseconds to make one long-lived state, for a fixture whose setup is included in the
    /// measurement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_ns: Option<f64>,
}

/// The datasets that one build made for one round.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Pool {
    /// The case's id.
    pub case: String,
    /// The scale's text.
    pub scale: String,
    /// An index into the run's builds, where 0 is the current build.
    #[serde(skip_serializing_if = "field::is_default")]
    pub build: usize,
    /// The round's number.
    pub round: u32,
    /// The index of the first dataset at this scale. The other datasets have the indices that
    /// follow.
    pub dataset_id: u64,
    /// How many datasets the pool holds.
    pub datasets: u32,
    /// The first dataset's fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// A fingerprint of all the datasets together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool_fingerprint: Option<Fingerprint>,
    /// Whether the fingerprints are hashes of the datasets' content. Otherwise they come only from
    /// the generator, its version, the seed and the scale.
    pub content_hashed: bool,
    /// The mean over the datasets of the case's `bytes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<f64>,
    /// The mean over the datasets of the case's `elements`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements: Option<f64>,
}

/// Why a series of confirmatory rounds ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// Every verdict was clear after one of the round counts at which a series may stop early.
    Clear,
    /// The budget was spent.
    #[default]
    #[serde(other)]
    Budget,
}

/// The end of a series of confirmatory rounds. If a later series follows to confirm a regression,
/// only that later series counts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SeriesEnd {
    /// The case's id.
    pub case: String,
    /// The scale's text.
    pub scale: String,
    /// The number of the series' first round.
    pub first_round: u32,
    /// Why the series ended.
    pub stop: StopReason,
    /// How the workers of its rounds took turns.
    #[serde(skip_serializing_if = "field::is_default")]
    pub schedule: Schedule,
    /// In the concurrent schedule, how many times as long as alone a batch took while the builds shared
    /// a core. The times of the series are divided by it, which leaves their ratios as they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sharing_factor: Option<f64>,
    /// Nanoseconds per iteration of an empty loop. It is measured alongside the rounds if some time
    /// was close to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor_ns: Option<f64>,
    /// A budget, in seconds, that would allow enough rounds for a verdict. It is present only if
    /// the actual budget did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needed_budget_secs: Option<f64>,
}

/// What one call asks of the allocator, on average.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Allocations {
    /// The number of allocations and reallocations.
    #[serde(serialize_with = "field::whole_if_possible")]
    pub count: f64,
    /// The bytes that were requested. A reallocation counts by how much it grew.
    #[serde(serialize_with = "field::whole_if_possible")]
    pub bytes: f64,
    /// The most bytes that any one call held at once, beyond what was held before the call.
    #[serde(serialize_with = "field::whole_if_possible")]
    pub peak_bytes: f64,
}

/// The memory of a process that runs only one benchmark, on one input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Memory {
    /// The most bytes that the process had resident during the first call. That includes the input,
    /// whatever setup left in memory, and the program itself.
    pub peak_rss_bytes: u64,
    /// The resident bytes of mapped files after that call, such as the executable and its libraries.
    pub file_bytes: u64,
}

/// The times of calls that were timed one by one. They include the cost of reading the clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Latency {
    /// How many calls were timed.
    pub calls: u64,
    /// The median.
    pub p50_ns: u64,
    /// The 99th percentile.
    pub p99_ns: u64,
    /// The 99.9th percentile.
    pub p999_ns: u64,
    /// The time of the slowest call.
    pub max_ns: u64,
    /// Nanoseconds that starting and stopping the clock adds to each time.
    pub clock_ns: f64,
}

/// Measurements of one benchmark in one build that are made outside the timed blocks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Metrics {
    /// The case's id.
    pub case: String,
    /// The implementation's name.
    pub implementation: String,
    /// The scale's text.
    pub scale: String,
    /// An index into the run's builds, where 0 is the current build.
    #[serde(skip_serializing_if = "field::is_default")]
    pub build: usize,
    /// What a call allocates. It is measured only under the counting allocator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocations: Option<Allocations>,
    /// Readings of its peak memory, each from another process. There are several if the first
    /// readings of the two builds differed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<Memory>,
    /// A histogram of the times of single calls, as `[nanoseconds, calls]` in rising order of time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call_times: Vec<(u64, u64)>,
    /// A baseline's nanoseconds per call in the run that saved it. It is present only if the
    /// baseline's executable cannot run now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored_ns: Option<f64>,
    /// Samples of the timed calls, which `mare-mark explain` asks for. Each entry is a stack and the
    /// number of samples that had it. A stack starts with the timed loop and ends with the function
    /// that was running. A frame is the name of a function in a shared library, or the address of an
    /// instruction in the build's executable, such as `0x1f40`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stacks: Vec<(Vec<String>, u64)>,
}
