//! Measures one worker while no other is alive: its allocations, the size of its batches, its memory,
//! and the true time of each participant.

use super::allocations::count_allocations;
use crate::event::Sink;
use crate::model::{Fingerprint, NoticeKind, ValidationStatus};
use crate::runner::schedule::batches::{BatchPlan, CountEffect, calibrate, remove_count_effect};
use crate::runner::schedule::participants::{CURRENT_BUILD, Participant, StepError, record_notice};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::{BatchRequest, Overhead};
use std::io;
use std::time::Duration;

/// A first call is reported if it takes this many times as long as a later one, and at least this long.
const SLOW_FIRST_CALL_FACTOR: f64 = 10.0;
const MIN_SLOW_FIRST_CALL: Duration = Duration::from_millis(100);
/// All workers together may hold this many times the memory of the largest, plus the allowance.
const MAX_MEMORY_FACTOR: u64 = 3;
const MEMORY_ALLOWANCE_BYTES: u64 = 32 << 20;

/// Whether validating each round serves a purpose, once exploration has validated the first pool.
#[derive(Clone, Copy)]
pub enum ValidationNeed {
    /// Each round has new inputs whose results can be checked, or validation keeps a slow first call
    /// out of the measurement.
    Needed,
    /// It is not needed, but it warms the caches.
    Affordable,
    /// It is not needed, and a call takes the whole budget.
    TooSlow,
}

/// What one participant did alone.
pub struct AloneParticipant {
    pub plan: BatchPlan,
    /// How long its first call in the process took.
    pub first_call: Duration,
    /// The fingerprint of its results, if they have one.
    pub results: Option<Fingerprint>,
    /// Whether validation had any way to check its results.
    pub is_checked: bool,
}

/// What the workers of a case did alone.
#[derive(Default)]
pub struct AloneFindings {
    pub participants: Vec<AloneParticipant>,
    /// The harness's own costs, as the first worker measured them.
    pub overhead: Option<Overhead>,
    /// The private memory of each worker in bytes, where that is known.
    memory: Vec<u64>,
    /// How many workers are known to have written to files.
    file_writers: usize,
}

impl AloneFindings {
    /// Measures the participants of `worker`, which has validated its pool if that is to be done.
    pub fn add(
        &mut self,
        worker: &mut RoundWorkers<'_>,
        sink: &mut dyn Sink,
    ) -> Result<(), StepError> {
        let mut first_calls = Vec::new();
        for participant in worker.measured.clone() {
            first_calls.push((participant, first_call(worker, participant)?));
        }
        count_allocations(worker, sink)?;
        let overhead = match self.overhead {
            Some(overhead) => overhead,
            None => *self.overhead.insert(worker.all[0].measure_overhead()?),
        };
        for (participant, first_call) in first_calls {
            let current = self.of(participant.in_build(CURRENT_BUILD));
            let current = current.map(|it| &it.plan);
            let mut plan = calibrate(worker, participant, current, overhead)?;
            if !current.is_some_and(|current| plan.behaves_like(current)) {
                remove_count_effect(worker, &mut plan)?;
            }
            let name = worker.case.name(participant.implementation);
            let validations = worker.all[0].last_check().validations.iter();
            let mut own = validations.filter(|it| it.implementation == name);
            self.participants.push(AloneParticipant {
                plan,
                first_call,
                results: own.clone().find_map(|it| it.result_fingerprint.clone()),
                is_checked: own.any(|it| it.status != ValidationStatus::Skipped),
            });
        }
        self.memory.extend(worker.all[0].private_memory_bytes());
        self.file_writers += usize::from(worker.all[0].has_written_files());
        Ok(())
    }

    /// Returns whether nothing speaks against trying all workers together. They must fit in memory, and
    /// at most one may write files. Two that wrote to the same path would each read the other's data,
    /// and their times show that only if the data differs much. Nor is there any use in trying if a
    /// participant is already known to take another time in short turns.
    pub fn may_be_alive_together(&self) -> bool {
        let largest = self.memory.iter().copied().max().unwrap_or(0);
        let max_memory = MAX_MEMORY_FACTOR * largest + MEMORY_ALLOWANCE_BYTES;
        let has_penalty = |it: &AloneParticipant| it.plan.interleaving_penalty.is_some();
        self.memory.iter().sum::<u64>() <= max_memory
            && self.file_writers <= 1
            && !self.participants.iter().any(has_penalty)
    }

    pub fn of(&self, participant: Participant) -> Option<&AloneParticipant> {
        self.participants
            .iter()
            .find(|it| it.plan.participant == participant)
    }

    /// Returns whether the results of some implementation have one fingerprint in the current build
    /// and another in the baseline.
    pub fn results_differ_between_builds(&self) -> bool {
        self.participants.iter().any(|it| {
            let current = self.of(it.plan.participant.in_build(CURRENT_BUILD));
            let both = it
                .results
                .as_ref()
                .zip(current.and_then(|it| it.results.as_ref()));
            both.is_some_and(|(own, current)| own != current)
        })
    }

    /// Returns how much later rounds need to be validated too.
    pub fn validation_need(&self, case: &ScaledCase<'_>) -> ValidationNeed {
        let all = || self.participants.iter();
        let has_slower_first_call = |it: &AloneParticipant| it.first_call_factor() > 1.25;
        if (case.plan.generator.is_some() && all().any(|it| it.is_checked))
            || all().any(has_slower_first_call)
        {
            ValidationNeed::Needed
        } else if all().any(|it| it.plan.call_exceeds(case.limits.budget())) {
            ValidationNeed::TooSlow
        } else {
            ValidationNeed::Affordable
        }
    }

    /// Tells the user about slow first calls, calls that keep getting slower, and functions that
    /// ignore their count.
    pub fn record_notices(&self, case: &ScaledCase<'_>, sink: &mut dyn Sink) -> io::Result<()> {
        for found in self
            .participants
            .iter()
            .filter(|it| it.plan.participant.is_current())
        {
            let participant = Some(found.plan.participant);
            if found.first_call >= MIN_SLOW_FIRST_CALL
                && found.first_call_factor() >= SLOW_FIRST_CALL_FACTOR
            {
                let message = format!(
                    "its first call in each process takes {:.1?}, which is not part of this time",
                    found.first_call
                );
                record_notice(sink, case, participant, NoticeKind::SlowFirstCall, &message)?;
            }
            if found.plan.count_effect == CountEffect::SlowsWithEachCall {
                let message = "each call is slower than the one before, so this is the time of the \
                    first calls in a process; give each call a fresh state to get a time that does \
                    not depend on the number of calls";
                record_notice(sink, case, participant, NoticeKind::GrowingCost, message)?;
            }
            if found.plan.count_effect == CountEffect::IgnoresCount {
                let message = "it reports the same time however many iterations it is asked \
                    for, so that time is shown as one call; make it repeat its work as many \
                    times as its argument says";
                record_notice(sink, case, participant, NoticeKind::IgnoresCount, message)?;
            }
        }
        Ok(())
    }
}

impl AloneParticipant {
    /// Returns how many times as long as a whole later batch the first call took.
    fn first_call_factor(&self) -> f64 {
        self.first_call.div_duration_f64(self.plan.wall_time())
    }
}

/// Returns how long a participant's first call took. If validation has not made one, it is made now.
/// The first call may do work that is never repeated, so no later step must take it for a typical one.
fn first_call(
    worker: &mut RoundWorkers<'_>,
    participant: Participant,
) -> Result<Duration, StepError> {
    if let Some(time) = worker.first_call(participant) {
        return Ok(time);
    }
    let request = BatchRequest {
        iterations: 1,
        chunk: Some(1),
        ..BatchRequest::default()
    };
    Ok(Duration::from_nanos(
        worker.time(participant, request)?.wall_ns,
    ))
}
