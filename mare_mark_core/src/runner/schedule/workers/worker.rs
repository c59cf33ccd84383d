//! The supervisor's handle on one running worker, with a method for each request.
//!
//! If the worker panics, dies or hangs, the method returns a dropout that names the culprit.

use super::timeouts::{Timeouts, start_timeout};
use crate::model::{Allocations, Memory, OutcomeKind};
use crate::runner::connection::{Connection, Launcher, WorkerError};
use crate::runner::payload::{Fault, Stacks};
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::participants::{
    Dropout, DropoutCause, Failure, Participant, StepError, validation_of_fault,
};
use crate::runner::wire::{
    BatchRequest, BatchTime, CheckReport, Job, OpenedPool, Overhead, Reply, Request, Trace,
};
use std::rc::Rc;

/// What one worker is to do.
#[derive(Clone)]
pub struct Assignment {
    pub build: usize,
    /// The participants that it serves, in the order of the job's implementations.
    pub participants: Vec<Participant>,
    pub job: Job,
}

impl Assignment {
    /// Describes something that happened in the worker with this assignment.
    pub fn dropout(&self, cause: DropoutCause) -> Dropout {
        Dropout {
            build: self.build,
            served: self.participants.clone(),
            cause,
        }
    }

    /// Converts the loss of the worker. `calls` has the number of calls asked of each participant.
    fn step_error(&self, error: WorkerError, calls: &[u64]) -> StepError {
        let WorkerError::Failed(fault) = error else {
            return StepError::Run(RunError::Interrupted);
        };
        let failure = Failure {
            validation: validation_of_fault(&fault, &self.job),
            job: self.job.clone(),
            calls: *calls.get(fault.position.participant as usize).unwrap_or(&0),
            site: Some(fault.site),
        };
        StepError::Dropouts(vec![self.dropout(DropoutCause::Failure(Box::new(failure)))])
    }
}

/// A worker that has generated its pool. Dropping it ends the worker.
pub struct Worker<'a> {
    assignment: Assignment,
    pool: OpenedPool,
    last_check: CheckReport,
    /// How many calls of each participant it has been asked for, apart from validation.
    calls: Vec<u64>,
    connection: Box<dyn Connection + 'a>,
    timeouts: Rc<Timeouts<'a>>,
}

impl<'a> Worker<'a> {
    /// Starts a worker, and has it generate the pool of its job.
    pub(super) fn start<'l: 'a>(
        launcher: &mut dyn Launcher<'l>,
        timeouts: Rc<Timeouts<'a>>,
        assignment: Assignment,
    ) -> Result<Self, StepError> {
        let started = timeouts.run(assignment.build, |timeout| {
            let job = assignment.job.clone();
            launcher.open(assignment.build, job, (start_timeout(timeout), timeout))
        });
        let (connection, reply) = started.map_err(|error| assignment.step_error(error, &[]))?;
        let mut worker = Self {
            pool: OpenedPool::default(),
            last_check: CheckReport::default(),
            calls: vec![0; assignment.participants.len()],
            assignment,
            connection,
            timeouts,
        };
        worker.accept_pool(reply)?;
        Ok(worker)
    }

    pub fn assignment(&self) -> &Assignment {
        &self.assignment
    }

    /// Returns what the worker said about its pool.
    pub fn pool(&self) -> &OpenedPool {
        &self.pool
    }

    /// Returns what the latest [`check`](Self::check) found. It is empty before the first.
    pub fn last_check(&self) -> &CheckReport {
        &self.last_check
    }

    /// Returns the most calls that any participant was asked for, apart from validation.
    pub fn max_calls(&self) -> u64 {
        self.calls.iter().copied().max().unwrap_or(0)
    }

    /// Returns how many calls its participant with this index was asked for, apart from validation.
    pub(super) fn calls_of(&self, participant: usize) -> u64 {
        self.calls[participant]
    }

    /// Makes the worker's peak memory start again from what it holds now. Returns whether it could.
    pub fn reset_peak_memory(&self) -> bool {
        self.connection.reset_peak_memory()
    }

    /// Returns the worker's peak memory since it was last reset, if that is known.
    pub fn peak_memory(&self) -> Option<Memory> {
        self.connection.peak_memory()
    }

    /// Returns the worker's participant, if it holds only one, no oracle and a single dataset.
    pub fn sole_participant(&self) -> Option<Participant> {
        let is_sole = self.pool.participants.len() == 1 && self.assignment.job.datasets == 1;
        is_sole.then(|| self.assignment.participants[0])
    }

    /// Returns how many bytes of memory the worker holds that no other shares, if that is known.
    pub fn private_memory_bytes(&self) -> Option<u64> {
        self.connection.private_memory_bytes()
    }

    /// Returns whether the worker is known to have written to a file.
    pub fn has_written_files(&self) -> bool {
        self.connection.has_written_files()
    }

    /// Replaces the pool with one of `datasets` datasets, which starts at the same index.
    pub fn resize_pool(&mut self, datasets: u32) -> Result<(), StepError> {
        let job = &mut self.assignment.job;
        (job.datasets, job.check_repeat) = (datasets, false);
        let request = Request::Open(job.clone());
        let reply = self.send(&request)?;
        self.accept_pool(reply)
    }

    /// Runs every participant on every dataset of the pool, and compares their results.
    pub fn check(&mut self, fingerprint_results: bool) -> Result<(), StepError> {
        let request = Request::Check {
            fingerprint_results,
        };
        let Reply::Checked(report) = self.send(&request)? else {
            return Err(self.unexpected_reply());
        };
        self.last_check = report;
        Ok(())
    }

    /// Times an empty loop and a reading of the clock.
    pub fn measure_overhead(&mut self) -> Result<Overhead, StepError> {
        match self.send(&Request::Floor)? {
            Reply::Floor(overhead) => Ok(overhead),
            _ => Err(self.unexpected_reply()),
        }
    }

    /// Times one batch.
    pub(super) fn time(&mut self, batch: BatchRequest) -> Result<BatchTime, StepError> {
        match self.send_batch(Request::Time, batch)? {
            Reply::Timed(time) => Ok(time),
            _ => Err(self.unexpected_reply()),
        }
    }

    /// Starts one batch. The next request must be [`time`](Self::time) with the same batch.
    pub(super) fn start_batch(&mut self, batch: BatchRequest) -> Result<(), StepError> {
        let send = |timeout| self.connection.send_ahead(&Request::Time(batch), timeout);
        let sent = self.timeouts.run(self.assignment.build, send);
        sent.map_err(|error| self.assignment.step_error(error, &self.calls))
    }

    /// Counts what one batch allocates. Returns `None` if the counting allocator is not installed.
    pub(super) fn count_allocations(
        &mut self,
        batch: BatchRequest,
    ) -> Result<Option<Allocations>, StepError> {
        match self.send_batch(Request::Count, batch)? {
            Reply::Counted(allocations) => Ok(allocations),
            _ => Err(self.unexpected_reply()),
        }
    }

    /// Times each call of one batch. Returns pairs of nanoseconds and how many calls took that long.
    pub(super) fn time_each_call(
        &mut self,
        batch: BatchRequest,
    ) -> Result<Vec<(u64, u64)>, StepError> {
        match self.send_batch(Request::Laps, batch)? {
            Reply::Laps(histogram) => Ok(histogram),
            _ => Err(self.unexpected_reply()),
        }
    }

    /// Samples the stacks of one batch.
    pub(super) fn sample(&mut self, batch: BatchRequest) -> Result<Stacks, StepError> {
        match self.send_batch(Request::Sample, batch)? {
            Reply::Sampled(stacks) => Ok(stacks),
            _ => Err(self.unexpected_reply()),
        }
    }

    /// Returns the functions that the worker has run, if its job is traced.
    pub fn trace(&mut self) -> Result<Trace, StepError> {
        match self.send(&Request::Trace)? {
            Reply::Traced(trace) => Ok(trace),
            _ => Err(self.unexpected_reply()),
        }
    }

    /// Has the worker drop its inputs and states. That runs user code, so it can fail too.
    pub fn close_pool(&mut self) -> Result<(), StepError> {
        match self.send(&Request::Close)? {
            Reply::Closed => Ok(()),
            Reply::ClosedAfterSeveralLoops if !self.assignment.job.repeats_closure => {
                StepError::unless_empty(vec![self.assignment.dropout(DropoutCause::SeveralLoops)])
            }
            _ => Err(self.unexpected_reply()),
        }
    }

    fn accept_pool(&mut self, reply: Reply) -> Result<(), StepError> {
        let Reply::Opened(pool) = reply else {
            return Err(self.unexpected_reply());
        };
        self.pool = *pool;
        Ok(())
    }

    fn send_batch(
        &mut self,
        request: fn(BatchRequest) -> Request,
        batch: BatchRequest,
    ) -> Result<Reply, StepError> {
        let calls = &mut self.calls[batch.participant];
        *calls = calls.saturating_add(batch.warmup + batch.iterations);
        self.send(&request(batch))
    }

    fn send(&mut self, request: &Request) -> Result<Reply, StepError> {
        let call = |timeout| self.connection.call(request, timeout);
        let reply = self.timeouts.run(self.assignment.build, call);
        reply.map_err(|error| self.assignment.step_error(error, &self.calls))
    }

    /// A sound worker gives a reply of the wrong kind only when it cannot find the job's case or
    /// scale, as happens if the user's `scales` expression gives other values in each process.
    fn unexpected_reply(&self) -> StepError {
        let cause = "a new process did not find this benchmark; `scales` must give the same \
            values each time it is evaluated";
        let fault = Box::new(Fault::new(OutcomeKind::Aborted, cause));
        self.assignment
            .step_error(WorkerError::Failed(fault), &self.calls)
    }
}
