//! The size of one participant's batches, and the estimates that the size was chosen from.

use crate::analysis::MIN_LONG_ROUND_CALLS;
use crate::runner::schedule::participants::Participant;
use crate::runner::wire::{BatchRequest, BatchTime};
use std::time::Duration;

/// The most calls in a batch. Without a limit, calibration would never end for a function that
/// measures itself and reports no time.
pub const MAX_ITERATIONS: u64 = 1 << 22;
/// The time of a batch that uses threads. It must be long compared with starting the threads, and with
/// the operating system's time slices if there are more threads than cores.
pub const THREADED_BATCH_NS: f64 = 4_000_000.0;
/// The fraction of its benchmark's budget that a participant may use in one long round.
const LONG_ROUND_BUDGET_FRACTION: f64 = 1.0 / 6.0;
/// The least estimate of the wall time of a call, which keeps divisions by it finite.
const MIN_CALL_WALL_NS: f64 = 1e-6;
/// A batch with fewer calls than this may be fast only because its few inputs are easy.
const MIN_TYPICAL_CALLS: u64 = 8;
/// Two participants have a similar cost if their times are within this factor of each other.
const SIMILAR_COST_FACTOR: f64 = 2.0;
/// Two builds share a count only if the calls of one cost at most this many times those of the other.
pub const MAX_SHARED_COST_FACTOR: f64 = 8.0;
/// Two single batches that differ by less than this factor are no sign of different costs.
const SAME_COST_FACTOR: f64 = 1.15;

/// How a participant's time per call depends on the number of calls in a batch.
#[derive(Clone, Copy, PartialEq)]
pub enum CountEffect {
    /// A batch of the usual length gives the same time per call as a longer one.
    None,
    /// Short batches gave another time, so the count was raised. It must not be lowered again.
    NeedsLongBatches,
    /// The reported time is the same for any count. Batches have one call.
    IgnoresCount,
    /// Each call is slower than the one before. No calls may be made but those of the normal batches.
    SlowsWithEachCall,
}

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
    /// The least nanoseconds per call in any batch so far that had enough calls to tell.
    pub fastest_call_ns: f64,
    /// Whether the worker could tell for how long any of its batches waited for a core. It can if
    /// the payload works on one thread and never blocks.
    pub are_stalls_known: bool,
    /// How the time per call depends on the number of calls in a batch.
    pub count_effect: CountEffect,
    /// The time that calibration aimed to make a batch take.
    pub target_ns: f64,
    /// Nanoseconds to make one long-lived state, if the fixture's setup is to be reported.
    pub setup_ns: Option<f64>,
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

    /// Returns the request for a batch of `calls` calls with no warm-up, or of the usual number if that
    /// is more. It holds no more inputs at once than a usual batch does.
    pub fn long_request(&self, calls: u64) -> BatchRequest {
        BatchRequest {
            iterations: calls.min(MAX_ITERATIONS).max(self.iterations),
            chunk: self.chunk.map(|chunk| chunk.min(self.iterations)),
            ..BatchRequest::default()
        }
    }

    /// Returns whether the calls of a long round fit in their part of one benchmark's `budget`.
    pub fn can_afford_long_round(&self, budget: Duration) -> bool {
        let max_ns = budget.as_nanos() as f64 * LONG_ROUND_BUDGET_FRACTION;
        self.call_wall_ns <= max_ns / MIN_LONG_ROUND_CALLS as f64
    }

    /// Takes the estimates of a call's time from a batch of this plan that had no warm-up.
    pub fn update_estimates(&mut self, time: BatchTime) {
        self.call_ns = time.ns as f64 / self.iterations as f64;
        self.call_wall_ns = (time.wall_ns as f64 / self.iterations as f64).max(MIN_CALL_WALL_NS);
        self.are_stalls_known |= time.stall_ns.is_some();
        if self.iterations >= MIN_TYPICAL_CALLS && time.ns > 0 {
            self.fastest_call_ns = self.fastest_call_ns.min(self.call_ns);
        }
    }

    /// Estimates how long one batch takes, with its warm-up and setup.
    pub fn wall_time(&self) -> Duration {
        Duration::from_nanos((self.call_wall_ns * (self.iterations + self.warmup) as f64) as u64)
    }

    /// Estimates the nanoseconds that a call counts for. A function that times itself may report more
    /// time than really passes, and the larger of the two is used.
    pub fn call_cost_ns(&self) -> f64 {
        self.call_ns.max(self.call_wall_ns)
    }

    /// Estimates the nanoseconds of a batch without its warm-up.
    pub fn batch_ns(&self) -> f64 {
        self.call_cost_ns() * self.iterations as f64
    }

    /// Returns whether this plan's calls seem cheap enough to have the count of `other`.
    pub fn can_afford(&self, other: &Self) -> bool {
        self.call_wall_ns <= MAX_SHARED_COST_FACTOR * other.call_wall_ns
    }

    /// Returns whether a single call takes all of `budget`, so that none can be spent on preparation.
    pub fn call_exceeds(&self, budget: Duration) -> bool {
        self.call_wall_ns >= budget.as_nanos() as f64
    }

    /// Returns whether a long run of calls has a steady time, which more calls can help to find.
    pub fn allows_long_runs(&self) -> bool {
        matches!(
            self.count_effect,
            CountEffect::None | CountEffect::NeedsLongBatches
        )
    }

    pub fn is_same_implementation(&self, other: &Self) -> bool {
        self.participant.implementation == other.participant.implementation
    }

    /// Returns whether the two plans are builds of one implementation that should have the same
    /// batches. They should unless one is far slower. A smaller difference in their estimates may be
    /// noise, and batches of different sizes can make the same code take different times.
    pub fn should_match(&self, other: &Self) -> bool {
        let ratio = self.call_ns / other.call_ns;
        self.is_same_implementation(other)
            && self.count_effect == other.count_effect
            && ratio.max(ratio.recip()) <= MAX_SHARED_COST_FACTOR
    }

    /// Returns whether `tested` needs no long batches, and this plan's calls take about as long. Then
    /// this plan needs none either.
    pub fn behaves_like(&self, tested: &Self) -> bool {
        let ratio = self.call_ns / tested.call_ns;
        tested.count_effect == CountEffect::None && ratio.max(ratio.recip()) < SAME_COST_FACTOR
    }

    pub fn has_similar_cost(&self, other: &Self) -> bool {
        self.call_ns.max(other.call_ns) <= SIMILAR_COST_FACTOR * self.call_ns.min(other.call_ns)
    }
}

/// Changes `plans` to those of `long_blocks` blocks that make a round long, after its `normal_blocks`.
/// Returns whether any participant needs them.
///
/// Each participant that can afford it within a benchmark's `budget` gets batches large enough to
/// bring its calls in the round up to [`MIN_LONG_ROUND_CALLS`].
pub fn lengthen_for_long_round(
    plans: &mut [BatchPlan],
    normal_blocks: usize,
    long_blocks: usize,
    budget: Duration,
) -> bool {
    let mut is_needed = false;
    for plan in plans {
        if plan.can_afford_long_round(budget) && plan.allows_long_runs() {
            let normal_calls = normal_blocks as u64 * (plan.iterations + plan.warmup);
            let missing_calls = MIN_LONG_ROUND_CALLS.saturating_sub(normal_calls);
            plan.iterations = (plan.iterations).max(missing_calls.div_ceil(long_blocks as u64));
            is_needed |= missing_calls > 0;
        }
    }
    is_needed
}

/// Estimates how long a block takes that has one batch of each plan.
pub fn block_wall_time(plans: &[BatchPlan]) -> Duration {
    plans.iter().map(BatchPlan::wall_time).sum()
}
