//! The measured time of one batch, which is what all estimates are computed from.

use crate::model::Observation;

/// The time of one usable batch of calls.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Nanoseconds per call.
    pub ns: f64,
    /// The block that the batch belongs to.
    pub block: Option<u64>,
    /// The round that the batch belongs to.
    pub round: Option<u32>,
    /// The position of the batch in its block.
    pub position: Option<u32>,
    /// The number of timed calls.
    pub(in crate::analysis) calls: u64,
    /// The number of warm-up calls just before the batch.
    pub(in crate::analysis) warmup_calls: u64,
    /// The total time of those warm-up calls.
    pub(in crate::analysis) warmup_ns: u64,
}

impl From<&Observation> for Sample {
    fn from(observation: &Observation) -> Self {
        Self {
            ns: observation.ns_per_call(),
            block: observation.block_id,
            round: observation.round,
            position: observation.position,
            calls: observation.iterations.unwrap_or(1).max(1),
            warmup_calls: observation.warmup_iterations,
            warmup_ns: observation.warmup_ns,
        }
    }
}

impl Sample {
    /// Returns the time per call of each of `samples`.
    pub(in crate::analysis) fn times(samples: &[Self]) -> Vec<f64> {
        samples.iter().map(|sample| sample.ns).collect()
    }
}
