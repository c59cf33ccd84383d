//! The size of one participant's batches, and the estimates that the size was chosen from.

use crate::runner::schedule::participants::Participant;
use crate::runner::wire::BatchRequest;
use std::time::Duration;

/// The most calls in a batch. Without a limit, calibration would never end for a function that
/// measures itself and reports no time.
pub const MAX_ITERATIONS: u64 = 1 << 22;
/// Two participants have a similar cost if their times are within this factor of each other.
const SIMILAR_COST_FACTOR: f64 = 2.0;

/// How the batches of one participant are run.
#[derive(Clone, Copy)]
pub struct BatchPlan {
    pub participant: Participant,
    /// The number of timed calls in a batch.
    pub iterations: u64,
    /// The number of untimed calls just before each batch.
    pub warmup: u64,
    /// The most calls between two readings of the clock. It is set only where each call needs an
    /// input of its own, or leaves an output, that is made or dropped while the clock is stopped.
    pub chunk: Option<u64>,
    /// The estimated nanoseconds of one call on the clock.
    pub call_ns: f64,
    /// The estimated nanoseconds of one call, including its setup and teardown.
    pub call_wall_ns: f64,
    /// Whether a single call takes longer than the budget, so that no call is spent on preparation.
    pub call_exceeds_budget: bool,
    /// How many batch sizes calibration tried.
    pub calibration_steps: u32,
    /// The time of a call between other participants' batches, divided by its time alone. It is set
    /// only if the two differ and no affordable warm-up made them agree.
    pub interleaving_penalty: Option<f64>,
}

impl BatchPlan {
    /// Returns the request for one batch whose timed calls begin at position `start` in the pool.
    pub fn request(&self, start: usize) -> BatchRequest {
        BatchRequest {
            start,
            warmup: self.warmup,
            iterations: self.iterations,
            chunk: self.chunk,
            ..BatchRequest::default()
        }
    }

    /// Estimates how long one batch takes, with its warm-up and setup.
    pub fn wall_time(&self) -> Duration {
        Duration::from_nanos((self.call_wall_ns * (self.iterations + self.warmup) as f64) as u64)
    }

    pub fn has_similar_cost(&self, other: &Self) -> bool {
        self.call_ns.max(other.call_ns) <= SIMILAR_COST_FACTOR * self.call_ns.min(other.call_ns)
    }
}

/// Estimates how long a block takes that has one batch of each plan.
pub fn block_wall_time(plans: &[BatchPlan]) -> Duration {
    plans.iter().map(BatchPlan::wall_time).sum()
}
