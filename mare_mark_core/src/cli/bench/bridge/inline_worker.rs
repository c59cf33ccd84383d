//! A worker that serves one benchmark from inside the user's own `main`.
//!
//! An ordinary worker looks its case up and builds it. This one waits until the user's `main`
//! declares the requested benchmark, and answers the supervisor from within that call.

use super::borrowed_loop::{BorrowedLoop, RunBatch, Work};
use super::copy_on_write::{CopyWatch, KeepsCopying};
use super::waiting::{OwnWrites, Resumption, address, wait};
use crate::model::{OutcomeKind, Role};
use crate::process::SupervisorConnection;
use crate::runner::clock::SystemClock;
use crate::runner::payload::{Fault, Position, PositionTracker};
use crate::runner::wire::{Job, Reply, Request};
use crate::runner::worker::{HeapPadding, with_stack_offset};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The position that a fault is attributed to. All of the user's code counts as the implementation.
const IN_BENCHMARK: Position = Position {
    role: Role::Implementation,
    ..Position::STARTUP
};

/// The schedule answers any failure of a forked worker by measuring in fresh processes instead.
const KEEPS_COPYING: &str =
    "it keeps writing to memory that it shares with other benchmark processes";

/// What to do with a benchmark that `main` has declared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    /// Go on without calling its closure.
    Skip,
    /// Call its closure without measuring it, because `main` uses what it finds.
    CallOnce,
    /// Pass its closure to [`InlineWorker::run_benchmark`].
    Serve,
}

/// A worker that has been asked for one benchmark.
///
/// Whenever the user's code is running, the supervisor is waiting for a reply from this worker.
pub struct InlineWorker(Mutex<State>);

struct State {
    channel: SupervisorConnection,
    job: Job,
    own_writes: OwnWrites,
    /// Whether it was forked at its benchmark. Its parent then runs the rest of `main`.
    is_fork: bool,
    /// Whether all that is left is to clean up.
    is_done: bool,
    /// Whether the closure came to another timed loop after the one that was served.
    has_several_loops: bool,
}

impl State {
    /// Returns what to tell the supervisor once the worker has cleaned up.
    fn last_reply(&self) -> Reply {
        if self.has_several_loops {
            Reply::ClosedAfterSeveralLoops
        } else {
            Reply::Closed
        }
    }
}

/// Pads the heap for the rest of the process.
fn pad_heap(bytes: u32) {
    std::mem::forget(HeapPadding::new(bytes));
}

impl InlineWorker {
    pub(super) fn new(channel: SupervisorConnection, job: Job) -> Self {
        pad_heap(job.heap_pads.0);
        Self(Mutex::new(State {
            channel,
            job,
            own_writes: OwnWrites::AT_START,
            is_fork: false,
            is_done: false,
            has_several_loops: false,
        }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tracker(&self) -> PositionTracker {
        let tracker = PositionTracker::new(self.state().channel.host());
        tracker.set(IN_BENCHMARK);
        tracker
    }

    /// Decides what to do with a benchmark of `implementation` that `main` has just declared. If
    /// the job allows it, this first waits there, and then also returns in each forked worker.
    ///
    /// An address is a case, an implementation and a scale. `is_here` says whether it means this
    /// benchmark, and `is_behind` whether it means any that has been declared so far.
    pub fn arrive_at(
        &self,
        implementation: &str,
        is_here: &dyn Fn([&str; 3]) -> bool,
        is_behind: &dyn Fn([&str; 3]) -> bool,
    ) -> Action {
        let state = &mut *self.state();
        let [case, requested, scale] = address(&state.job);
        if !state.is_done && is_here([case, implementation, scale]) {
            if state.job.may_wait && state.channel.can_fork() {
                let (channel, own_writes) = (&mut state.channel, &mut state.own_writes);
                match wait(channel, implementation, is_behind, own_writes) {
                    Resumption::Serve(job) => {
                        (state.job, state.is_fork) = (job, true);
                        return Action::Serve;
                    }
                    Resumption::Advance(job) => state.job = job,
                    Resumption::Finish => state.is_done = true,
                }
            } else if implementation == requested {
                return Action::Serve;
            }
        }
        if state.job.calls_other_closures {
            Action::CallOnce
        } else {
            Action::Skip
        }
    }

    /// Runs the user's closure, which sets the benchmark up and calls [`serve`](Self::serve).
    ///
    /// A panic in the closure is reported to the supervisor, and ends this worker.
    pub fn run_benchmark(&self, benchmark: &mut dyn FnMut()) {
        let Job {
            heap_pads,
            stack_pad,
            ..
        } = self.state().job;
        pad_heap(heap_pads.1);
        if let Err(fault) = self
            .tracker()
            .catch_fault(|| with_stack_offset(stack_pad, benchmark))
        {
            self.end_with(Reply::Failed(fault))
        }
    }

    /// Whether the closure must be called once for each batch, because it has several timed loops.
    pub fn repeats_closure(&self) -> bool {
        self.state().job.repeats_closure
    }

    /// Says that the closure has come to another timed loop after the one that was served, or has
    /// only now stated its throughput.
    pub fn report_several_loops(&self) {
        self.state().has_several_loops = true;
    }

    /// Runs each batch that the supervisor asks for through `run`, until it closes the benchmark.
    ///
    /// `max_live_inputs` limits how many calls may hold their inputs or outputs at once. It is
    /// `None` if the calls hold neither.
    pub fn serve(&self, work: Work, max_live_inputs: Option<u64>, run: &mut RunBatch<'_>) {
        let job = self.state().job.clone();
        let mut timed_loop = BorrowedLoop {
            work,
            max_live_inputs,
            run,
        };
        let mut reply = timed_loop.opened(&job);
        let (tracker, clock) = (self.tracker(), SystemClock::new());
        let is_fork = self.state().is_fork;
        let mut copies = is_fork.then(CopyWatch::start);
        loop {
            self.state().channel.reply(&reply);
            let request = self.state().channel.receive();
            tracker.set(IN_BENCHMARK);
            if request == Request::Close {
                return;
            }
            let mut answer = || timed_loop.answer(&request, &job, &clock, &*tracker.host);
            let answered = tracker.catch_fault(|| match (&mut copies, &request) {
                (Some(copies), Request::Time(_)) => copies
                    .repeat_until_clean(&mut answer)
                    .unwrap_or_else(|KeepsCopying| self.fail(KEEPS_COPYING)),
                _ => answer(),
            });
            reply = answered.unwrap_or_else(|fault| self.end_with(Reply::Failed(fault)));
        }
    }

    /// Tells the supervisor that the benchmark cannot be measured, and ends this worker.
    pub fn fail(&self, cause: &str) -> ! {
        self.end_with_fault(OutcomeKind::Aborted, cause)
    }

    /// Tells the supervisor that there is nothing to measure, which is no failure, and ends this worker.
    pub fn decline(&self, reason: &str) -> ! {
        self.end_with_fault(OutcomeKind::Unsupported, reason)
    }

    fn end_with_fault(&self, kind: OutcomeKind, cause: &str) -> ! {
        self.end_with(Reply::Failed(Box::new(Fault {
            position: IN_BENCHMARK,
            ..Fault::new(kind, cause)
        })))
    }

    /// Says that the benchmark's closure has returned. A forked worker ends here, because what
    /// `main` set up outside this process is still its parent's.
    pub fn end_benchmark(&self) {
        self.state().is_done = true;
        if self.state().is_fork {
            self.finish_if_done();
        }
    }

    /// Ends this worker if it has done its job. Call it where `main` holds nothing to clean up.
    pub fn finish_if_done(&self) {
        if self.state().is_done {
            let reply = self.state().last_reply();
            self.end_with(reply);
        }
    }

    /// Tells the supervisor that `main` has cleaned up, if this worker has done its job. Call it as
    /// the process exits. Any other exit is a failure, which the supervisor sees for itself.
    pub fn report_end_of_main(&self) {
        // The lock is held if the process is exiting because its supervisor has gone.
        if let Ok(mut state) = self.0.try_lock()
            && state.is_done
        {
            let reply = state.last_reply();
            state.channel.reply(&reply);
        }
    }

    /// Sends a last reply, and declines any further request until the supervisor ends the process.
    fn end_with(&self, mut reply: Reply) -> ! {
        let channel = &mut self.state().channel;
        loop {
            channel.reply(&reply);
            channel.receive();
            reply = Reply::Absent;
        }
    }
}
