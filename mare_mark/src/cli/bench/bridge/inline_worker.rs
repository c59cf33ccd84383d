//! A worker that serves one benchmark from inside the user's own `main`.
//!
//! An ordinary worker looks its case up and builds it. This one waits until the user's `main`
//! declares the requested benchmark, and answers the supervisor from within that call.

use super::manifest::manifest;
use crate::cli::bench::origin::Origin;
use crate::generator::stable_fingerprint;
use crate::model::{CasePlan, OutcomeKind, Role, Validation};
use crate::process::SupervisorConnection;
use crate::runner::clock::{Clock, SystemClock, nanos};
use crate::runner::payload::{Batch, Fault, Host, Meter, Position, PositionTracker, Routine};
use crate::runner::wire::{CheckReport, Job, OpenedPool, PreparedParticipant, Reply, Request};
use crate::runner::worker::{BatchContext, measure_overhead, run_batch_request, with_stack_offset};
use std::hint::black_box;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The position that a fault is attributed to. All of the user's code counts as the implementation.
const IN_BENCHMARK: Position = Position {
    role: Role::Implementation,
    ..Position::STARTUP
};

/// The amount of work in one call, for throughput.
///
/// Nothing else is known of the input, so this also serves as its fingerprint: two builds that
/// disagree on the amount are incomparable.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Work {
    /// The bytes that one call processes.
    pub bytes: Option<f64>,
    /// The items that one call processes.
    pub elements: Option<f64>,
}

/// A worker that has been asked for one benchmark.
///
/// Whenever the user's code is running, the supervisor is waiting for a reply from this worker.
pub struct InlineWorker {
    channel: Mutex<SupervisorConnection>,
    job: Job,
}

/// Adapts the caller's timed loop to [`Routine`]. It has no state to prepare or release.
struct BorrowedRoutine<'b>(&'b mut dyn FnMut(Batch, &dyn Meter));

impl Routine for BorrowedRoutine<'_> {
    fn prepare(&mut self, _: &dyn Meter) -> Option<u64> {
        None
    }

    fn run(&mut self, batch: Batch, meter: &dyn Meter) {
        (self.0)(batch, meter);
    }

    fn release(&mut self) {}
}

/// Leaks `bytes` of heap memory, which shifts the addresses of later allocations.
fn pad_heap(bytes: u32) {
    std::mem::forget(black_box(Vec::<u8>::with_capacity(bytes as usize)));
}

impl InlineWorker {
    /// Waits until the supervisor asks for a benchmark, or returns `None` if this process was not
    /// started as a worker. Call it at the very start of `main`.
    ///
    /// `describe` lists the cases, in case the supervisor asks for them first.
    pub fn connect(
        origin: &Origin,
        describe: &dyn Fn() -> Result<Vec<CasePlan>, String>,
    ) -> Option<Self> {
        let mut channel = SupervisorConnection::open()?;
        loop {
            let reply = match channel.receive() {
                Request::Describe => match describe() {
                    Ok(cases) => Reply::Manifest(Box::new(manifest(origin, cases))),
                    Err(cause) => Reply::Failed(Box::new(Fault::new(OutcomeKind::Aborted, cause))),
                },
                // The input is hidden in the user's closure, so it cannot be shown or shrunk.
                Request::Open(job) if job.implementations.len() == 1 && job.shrinking.is_none() => {
                    pad_heap(job.heap_pads.0);
                    return Some(Self {
                        channel: Mutex::new(channel),
                        job,
                    });
                }
                _ => Reply::Absent,
            };
            channel.reply(&reply);
        }
    }

    fn channel(&self) -> MutexGuard<'_, SupervisorConnection> {
        self.channel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tracker(&self) -> PositionTracker {
        let tracker = PositionTracker::new(self.channel().host());
        tracker.set(IN_BENCHMARK);
        tracker
    }

    /// Returns the case, the implementation and the scale that the supervisor asked for.
    pub fn requested_benchmark(&self) -> [&str; 3] {
        [
            &self.job.case,
            &self.job.implementations[0],
            &self.job.scale,
        ]
    }

    /// Runs the user's closure, which sets the benchmark up and calls [`serve`](Self::serve).
    ///
    /// A panic in the closure is reported to the supervisor, and ends this worker.
    pub fn run_benchmark(&self, benchmark: &mut dyn FnMut()) {
        pad_heap(self.job.heap_pads.1);
        if let Err(fault) = self
            .tracker()
            .catch_fault(|| with_stack_offset(self.job.stack_pad, benchmark))
        {
            self.end_with(Reply::Failed(fault))
        }
    }

    /// Runs each batch that the supervisor asks for through `run`, until it closes the benchmark.
    ///
    /// `max_live_inputs` limits how many calls may hold their inputs or outputs at once. It is
    /// `None` if the calls hold neither.
    pub fn serve(
        &self,
        work: Work,
        max_live_inputs: Option<u64>,
        run: &mut dyn FnMut(Batch, &dyn Meter),
    ) {
        let amounts = format!("{:?} bytes, {:?} elements", work.bytes, work.elements);
        let fingerprint = (work != Work::default()).then(|| stable_fingerprint(&amounts));
        let mut reply = Reply::Opened(Box::new(OpenedPool {
            pool_fingerprint: fingerprint.clone(),
            fingerprint,
            bytes: work.bytes,
            elements: work.elements,
            scale: self.job.scale.clone(),
            participants: vec![PreparedParticipant {
                max_live_inputs,
                ..PreparedParticipant::default()
            }],
            ..OpenedPool::default()
        }));
        let (tracker, clock) = (self.tracker(), SystemClock::new());
        loop {
            self.channel().reply(&reply);
            let request = self.channel().receive();
            tracker.set(IN_BENCHMARK);
            if request == Request::Close {
                return;
            }
            let answered = tracker.catch_fault(|| {
                self.answer(&request, &mut BorrowedRoutine(run), &clock, &*tracker.host)
            });
            reply = answered.unwrap_or_else(|fault| self.end_with(Reply::Failed(fault)));
        }
    }

    fn answer(
        &self,
        request: &Request,
        routine: &mut dyn Routine,
        clock: &dyn Clock,
        host: &dyn Host,
    ) -> Reply {
        match request {
            // There is no result to validate, so a check only shows that one call succeeds.
            Request::Check { .. } => {
                let started = clock.now();
                routine.run(
                    Batch {
                        start: 0,
                        pinned: true,
                        calls: 1,
                        chunk: 1,
                        threads: 1,
                    },
                    &(),
                );
                let wall_ns = nanos(clock.now().saturating_sub(started));
                let unchecked = Validation {
                    implementation: self.requested_benchmark()[1].to_owned(),
                    ..Validation::default()
                };
                Reply::Checked(CheckReport {
                    validations: vec![unchecked],
                    call_ns: vec![wall_ns],
                    wall_ns,
                })
            }
            Request::Floor => Reply::Floor(measure_overhead(clock)),
            _ => run_batch_request(
                request,
                routine,
                &BatchContext {
                    clock,
                    host,
                    pool_size: 1,
                    threads: 1,
                    synchronize: None,
                },
            )
            .unwrap_or(Reply::Absent),
        }
    }

    /// Tells the supervisor that the benchmark cannot be measured, and ends this worker.
    pub fn fail(&self, cause: &str) -> ! {
        self.end_with(Reply::Failed(Box::new(Fault {
            position: IN_BENCHMARK,
            ..Fault::new(OutcomeKind::Aborted, cause)
        })))
    }

    /// Ends this worker. Call it after [`serve`](Self::serve), once the benchmark has cleaned up.
    pub fn finish(&self) -> ! {
        self.end_with(Reply::Closed)
    }

    /// Sends a last reply, and declines any further request until the supervisor ends the process.
    fn end_with(&self, mut reply: Reply) -> ! {
        let mut channel = self.channel();
        loop {
            channel.reply(&reply);
            channel.receive();
            reply = Reply::Absent;
        }
    }
}
