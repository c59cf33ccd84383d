//! The workers of one round. Requests name a participant, and go to the worker that serves it.

use super::datasets::DatasetRange;
use super::worker::Worker;
use crate::model::{Allocations, CompactSort};
use crate::runner::payload::Stacks;
use crate::runner::schedule::participants::{Participant, StepError};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::wire::{BatchRequest, BatchTime, PreparedParticipant};
use std::time::Duration;

/// The workers of a round that are alive: either all of them, or a single one.
///
/// After a request fails they must not be used again. Dropping them ends them.
pub struct RoundWorkers<'a> {
    pub case: ScaledCase<'a>,
    /// The number of the round in the record.
    pub round: u32,
    pub datasets: DatasetRange,
    /// The participants that these workers time. They may also serve references, which are not timed.
    pub measured: Vec<Participant>,
    /// Whether the round times more than one participant, in these workers or in others.
    pub is_compared: bool,
    /// There is always at least one.
    pub all: Vec<Worker<'a>>,
}

impl<'a> RoundWorkers<'a> {
    /// Puts the current build's workers before the baseline's.
    pub fn sort_by_build(&mut self) {
        self.all
            .compact_sort_by_key(|worker| worker.assignment().build);
    }

    /// Returns what a participant's worker said about it after generating the pool.
    pub fn prepared(&self, participant: Participant) -> PreparedParticipant {
        let (worker, index) = self.locate(participant);
        let prepared = self.all[worker].pool().participants.get(index);
        prepared.copied().unwrap_or_default()
    }

    /// Returns how long a participant's first call took in validation, if it has been validated.
    pub fn first_call(&self, participant: Participant) -> Option<Duration> {
        let (worker, index) = self.locate(participant);
        let nanos = self.all[worker].last_check().call_ns.get(index)?;
        Some(Duration::from_nanos(*nanos))
    }

    /// Returns how many calls a participant has made in its worker, apart from validation.
    pub fn calls_made(&self, participant: Participant) -> u64 {
        let (worker, index) = self.locate(participant);
        self.all[worker].calls_of(index)
    }

    /// Times one batch of a participant, less any time that it is known to have waited for a core.
    /// The decisions of the schedule then do not depend on what else the machine runs.
    pub fn time(
        &mut self,
        participant: Participant,
        batch: BatchRequest,
    ) -> Result<BatchTime, StepError> {
        Ok(self.time_for_record(participant, batch)?.without_stalls())
    }

    /// Runs two batches at once on one core. Their participants must be in different workers.
    pub fn time_concurrently(
        &mut self,
        mut batches: [(Participant, BatchRequest); 2],
    ) -> Result<[BatchTime; 2], StepError> {
        for (_, batch) in &mut batches {
            batch.is_concurrent = true;
        }
        let [first, second] = batches;
        let (worker, batch) = self.address(first.0, first.1);
        worker.start_batch(batch)?;
        let second_time = self.time_for_record(second.0, second.1)?;
        Ok([self.time_for_record(first.0, first.1)?, second_time])
    }

    /// Times one batch of a participant, and returns exactly what its worker reported.
    pub fn time_for_record(
        &mut self,
        participant: Participant,
        batch: BatchRequest,
    ) -> Result<BatchTime, StepError> {
        let (worker, batch) = self.address(participant, batch);
        worker.time(batch)
    }

    /// Counts what one batch of a participant allocates, if the counting allocator is installed.
    pub fn count_allocations(
        &mut self,
        participant: Participant,
        batch: BatchRequest,
    ) -> Result<Option<Allocations>, StepError> {
        let (worker, batch) = self.address(participant, batch);
        worker.count_allocations(batch)
    }

    /// Times each call of one batch. Returns pairs of nanoseconds and how many calls took that long.
    pub fn time_each_call(
        &mut self,
        participant: Participant,
        batch: BatchRequest,
    ) -> Result<Vec<(u64, u64)>, StepError> {
        let (worker, batch) = self.address(participant, batch);
        worker.time_each_call(batch)
    }

    /// Samples the stacks of one batch of a participant.
    pub fn sample(
        &mut self,
        participant: Participant,
        batch: BatchRequest,
    ) -> Result<Stacks, StepError> {
        let (worker, batch) = self.address(participant, batch);
        worker.sample(batch)
    }

    /// Has every worker drop its inputs and states, and then ends the workers.
    pub fn shutdown(mut self) -> Result<(), StepError> {
        self.all.iter_mut().try_for_each(Worker::close_pool)
    }

    /// Returns a participant's worker, and `batch` with that worker's number for the participant.
    fn address(
        &mut self,
        participant: Participant,
        mut batch: BatchRequest,
    ) -> (&mut Worker<'a>, BatchRequest) {
        let worker;
        (worker, batch.participant) = self.locate(participant);
        (&mut self.all[worker], batch)
    }

    /// Returns the index of a participant's worker, and the participant's index in that worker.
    fn locate(&self, participant: Participant) -> (usize, usize) {
        for (index, worker) in self.all.iter().enumerate() {
            let served = &worker.assignment().participants;
            if let Some(position) = served.iter().position(|&other| other == participant) {
                return (index, position);
            }
        }
        unreachable!("a request names a participant that these workers serve")
    }
}
