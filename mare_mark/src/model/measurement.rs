//! The events that carry what was measured.

use super::{Fingerprint, field};
use serde::{Deserialize, Serialize};

/// What a block is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// It sizes the experiment, and never enters a verdict.
    Exploratory,
    /// It is evidence.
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
    /// The scale's text. Without it, the dataset's id stands for the scale.
    #[serde(
        default,
        deserialize_with = "field::optional_text",
        skip_serializing_if = "Option::is_none"
    )]
    pub scale: Option<String>,
    /// The dataset of the batch's first call.
    pub dataset_id: u64,
    /// Which block of its case and scale it belongs to. Batches are paired by this.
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
    /// `kept`, or `discarded:` and a reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_sink: Option<String>,
    /// `false` for a batch whose results were wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub valid: Option<bool>,
    /// Which round of its case and scale it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    /// Its place in the block, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<u32>,
    /// An index into the run's builds; 0 is the current one.
    #[serde(default, skip_serializing_if = "field::is_default")]
    pub build: usize,
    /// Nanoseconds for the whole batch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_ns: Option<u64>,
    /// How many warm-up calls came just before it.
    #[serde(default, skip_serializing_if = "field::is_default")]
    pub warmup_iterations: u64,
    /// Nanoseconds for all of them.
    #[serde(default, skip_serializing_if = "field::is_default")]
    pub warmup_ns: u64,
}

impl Observation {
    /// Whether it is valid, kept and a real time.
    pub fn is_usable(&self) -> bool {
        self.valid != Some(false)
            && self.batch_sink.as_deref().is_none_or(|sink| sink == "kept")
            && (0.0..1e15).contains(&self.elapsed_us)
    }

    /// Nanoseconds per call, from the integers where they were recorded.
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
    /// The first dataset of the pool that it ran on.
    pub dataset_id: u64,
    /// Timed calls per batch.
    pub batch_iterations: u64,
    /// Microseconds for a whole batch.
    #[serde(deserialize_with = "field::time")]
    pub elapsed_us: f64,
    /// What a batch was meant to take.
    pub target_elapsed_us: f64,
    /// How many batches it took to get there.
    pub retries: u32,
    /// Warm-up calls before each batch.
    pub warmup_iterations: u64,
    /// The most calls between two readings of the clock, where inputs or outputs are held for each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk: Option<u64>,
    /// Nanoseconds per turn of the timed loop with nothing in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor_ns: Option<f64>,
    /// Nanoseconds that starting and stopping the clock adds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_ns: Option<f64>,
    /// Its time between the other sides over its time alone, where no affordable warm-up made them agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interleaving_penalty: Option<f64>,
    /// Nanoseconds to make one long-lived state, for a fixture whose setup is included.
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
    /// An index into the run's builds; 0 is the current one.
    #[serde(skip_serializing_if = "field::is_default")]
    pub build: usize,
    /// The round.
    pub round: u32,
    /// The first dataset's index at this scale. The others follow it.
    pub dataset_id: u64,
    /// How many datasets.
    pub datasets: u32,
    /// The first dataset's fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// A fingerprint of them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool_fingerprint: Option<Fingerprint>,
    /// Whether the fingerprints come from the content, and not only from the generator, version, seed and scale.
    pub content_hashed: bool,
    /// The mean of the case's `bytes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<f64>,
    /// The mean of the case's `elements`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements: Option<f64>,
}

/// Why confirmatory rounds ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// Every answer was clear at a declared look.
    Clear,
    /// The budget was spent.
    #[default]
    #[serde(other)]
    Budget,
}

/// The end of a series of confirmatory rounds. Where a later series follows, to confirm a regression, it alone counts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SeriesEnd {
    /// The case's id.
    pub case: String,
    /// The scale's text.
    pub scale: String,
    /// The series' first round.
    pub first_round: u32,
    /// Why it ended.
    pub stop: StopReason,
    /// Nanoseconds per turn of the empty loop, measured beside the rounds where a time was near it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor_ns: Option<f64>,
    /// A budget that would allow enough rounds for a verdict, where this one did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needed_budget_secs: Option<f64>,
}

/// What one call asks of the allocator, on average.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Allocations {
    /// Allocations and reallocations.
    #[serde(serialize_with = "field::whole_if_possible")]
    pub count: f64,
    /// The bytes that they asked for; for a reallocation, what it grew by.
    #[serde(serialize_with = "field::whole_if_possible")]
    pub bytes: f64,
    /// The most bytes that any one call held at once, over what was held before it.
    #[serde(serialize_with = "field::whole_if_possible")]
    pub peak_bytes: f64,
}

/// The times of calls that were timed one by one, the clock's own cost included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Latency {
    /// How many calls.
    pub calls: u64,
    /// The median.
    pub p50_ns: u64,
    /// The 99th percentile.
    pub p99_ns: u64,
    /// The 99.9th percentile.
    pub p999_ns: u64,
    /// The slowest call.
    pub max_ns: u64,
    /// What starting and stopping the clock adds to each.
    pub clock_ns: f64,
}

/// What passes outside the timed blocks found out about one benchmark in one build.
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
    /// An index into the run's builds; 0 is the current one.
    #[serde(skip_serializing_if = "field::is_default")]
    pub build: usize,
    /// Counted only under the counting allocator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocations: Option<Allocations>,
    /// How many calls of each duration, as `[nanoseconds, calls]` in rising order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call_times: Vec<(u64, u64)>,
    /// A baseline's time per call from the run that saved it, where its executable cannot run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored_ns: Option<f64>,
}
