//! The decisions of exploration, which the rounds of a case follow.

use super::alone::ValidationNeed;
use super::concurrency::MIN_CONCURRENT_BATCH_NS;
use crate::event::Sink;
use crate::model::{Memory, Schedule};
use crate::runner::schedule::batches::{
    BatchPlan, lengthen_batches, record_calibrations, warm_up_like_batches,
};
use crate::runner::schedule::participants::{Participant, Roster};
use crate::runner::wire::Overhead;
use std::io;
use std::time::Duration;

/// The time of a batch in the exclusive schedule. There is no neighbouring batch to stay close to,
/// but the batch should still be short enough that most batches are not interrupted.
const EXCLUSIVE_BATCH_NS: f64 = 1_000_000.0;

/// What exploration decided about the rounds of a case.
pub struct Design {
    pub schedule: Schedule,
    /// One plan for each participant that was measured at the time, in the order of the roster.
    pub(super) batches: Vec<BatchPlan>,
    pub overhead: Overhead,
    pub pool_size: u32,
    pub(super) validation_need: ValidationNeed,
    /// How long the blocks of a round should take at least. It starts as the time that it took to
    /// start a round's workers and validate their pool.
    pub min_round_time: Duration,
    /// The peak memory of each participant that had a worker to itself. It is `None` if the peak
    /// memory of a worker cannot be read.
    pub memory: Option<Vec<(Participant, Memory)>>,
}

impl Design {
    /// Returns the batch plans of the participants that are still measured.
    pub fn batches(&self, roster: &Roster<'_>) -> Vec<BatchPlan> {
        let mut plans = self.batches.clone();
        plans.retain(|plan| roster.measured().contains(&plan.participant));
        plans
    }

    /// Replaces the estimated nanoseconds of a participant's call with the last that `call_times` has.
    pub fn update_estimates(&mut self, call_times: &[(Participant, f64)]) {
        for plan in &mut self.batches {
            if let Some(&(_, ns)) = call_times.iter().rfind(|it| it.0 == plan.participant) {
                // A function that times itself may report more time than really passes.
                let off_clock_ns = (plan.call_wall_ns - plan.call_ns).max(0.0);
                let wall_share = (plan.call_wall_ns / plan.call_ns).min(1.0);
                (plan.call_ns, plan.call_wall_ns) = (ns, ns * wall_share + off_clock_ns);
            }
        }
    }

    /// Changes to the exclusive schedule, whose batches are longer.
    ///
    /// They still need a warm-up, because the supervisor runs between them, and the processor forgets
    /// some of the worker's data. Without one, searching a tree of 5 MB read about 4 % too slow.
    pub fn make_exclusive(&mut self) {
        self.schedule = Schedule::Exclusive;
        lengthen_batches(&mut self.batches, EXCLUSIVE_BATCH_NS);
        warm_up_like_batches(&mut self.batches, EXCLUSIVE_BATCH_NS);
    }

    /// Changes to the concurrent schedule, whose batches must span many time slices.
    pub fn make_concurrent(&mut self) {
        self.schedule = Schedule::Concurrent;
        lengthen_batches(&mut self.batches, MIN_CONCURRENT_BATCH_NS);
    }

    /// Stops lengthening rounds to justify their setup. That is for a verdict that needs no narrow
    /// interval, because it rests on the code.
    pub fn shorten_rounds(&mut self) {
        self.min_round_time = Duration::ZERO;
    }

    /// Returns whether each round validates its pool before it is timed.
    pub fn validates_each_round(&self) -> bool {
        match self.validation_need {
            ValidationNeed::Needed => true,
            // In the concurrent schedule it would take half of each round.
            ValidationNeed::Affordable => self.schedule != Schedule::Concurrent,
            ValidationNeed::TooSlow => false,
        }
    }

    /// Records how the batches of the participants that are still measured are sized.
    pub fn record(&self, roster: &Roster<'_>, sink: &mut dyn Sink) -> io::Result<()> {
        record_calibrations(roster.case(), 0, &self.batches(roster), self.overhead, sink)
    }
}
