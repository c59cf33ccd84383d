//! A worker that answers its supervisor from within somebody else's `main`.

use super::{Origin, manifest};
use crate::generator::stable_fingerprint;
use crate::model::{CasePlan, OutcomeKind, Role, Validation};
use crate::process::Channel;
use crate::runner::clock::{Clock, SystemClock, nanos};
use crate::runner::payload::{Batch, Fault, Meter, Position, PositionTracker, Routine};
use crate::runner::wire::{CheckReport, Job, OpenedPool, PreparedParticipant, Reply, Request};
use crate::runner::worker::{BatchContext, measure_overhead, run_batch_request, with_stack_offset};
use std::hint::black_box;
use std::sync::{Mutex, MutexGuard, PoisonError};

const IN_BENCHMARK: Position = Position {
    role: Role::Implementation,
    ..Position::STARTUP
};

/// How much one call does. It is all that is known of the input, so builds that disagree on it are incomparable.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Work {
    /// In bytes.
    pub bytes: Option<f64>,
    /// In items.
    pub elements: Option<f64>,
}

/// A worker that has been asked for one benchmark. It owes its supervisor a reply whenever user code is running.
pub struct InlineWorker {
    channel: Mutex<Channel>,
    job: Job,
}

/// A timed loop that has no states of its own to make or drop.
struct Borrowed<'b>(&'b mut dyn FnMut(Batch, &dyn Meter));

impl Routine for Borrowed<'_> {
    fn prepare(&mut self, _: &dyn Meter) -> Option<u64> {
        None
    }

    fn run(&mut self, batch: Batch, meter: &dyn Meter) {
        (self.0)(batch, meter);
    }

    fn release(&mut self) {}
}

/// Moves whatever is allocated next.
fn pad(bytes: u32) {
    std::mem::forget(black_box(Vec::<u8>::with_capacity(bytes as usize)));
}

impl InlineWorker {
    /// If this process was started as a worker, waits until it is given a benchmark. Call it first thing.
    pub fn connect(
        origin: &Origin,
        describe: &dyn Fn() -> Result<Vec<CasePlan>, String>,
    ) -> Option<Self> {
        let mut channel = Channel::to_supervisor()?;
        loop {
            let reply = match channel.receive() {
                Request::Describe => match describe() {
                    Ok(cases) => Reply::Manifest(Box::new(manifest(origin, cases))),
                    Err(cause) => Reply::Failed(Box::new(Fault::new(OutcomeKind::Aborted, cause))),
                },
                // The input is out of sight, so it cannot be shown or shrunk.
                Request::Open(job) if job.implementations.len() == 1 && job.shrinking.is_none() => {
                    pad(job.heap_pads.0);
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

    fn channel(&self) -> MutexGuard<'_, Channel> {
        self.channel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tracker(&self) -> PositionTracker {
        let tracker = PositionTracker::new(self.channel().host());
        tracker.set(IN_BENCHMARK);
        tracker
    }

    /// The case, the implementation and the scale that it was asked for.
    pub fn requested_benchmark(&self) -> [&str; 3] {
        [
            &self.job.case,
            &self.job.implementations[0],
            &self.job.scale,
        ]
    }

    /// Runs the code that sets the benchmark up and calls [`serve`](Self::serve). A panic there ends this worker.
    pub fn run_benchmark(&self, benchmark: &mut dyn FnMut()) {
        pad(self.job.heap_pads.1);
        if let Err(fault) = self
            .tracker()
            .catch_fault(|| with_stack_offset(self.job.stack_pad, benchmark))
        {
            self.end_with(Reply::Failed(fault))
        }
    }

    /// Makes batches of calls through `run` until the supervisor has had enough.
    ///
    /// `max_live_inputs` is how many calls may hold their inputs or outputs at once, where they hold any.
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
            let answered =
                tracker.catch_fault(|| self.answer(&request, &mut Borrowed(run), &clock));
            reply = answered.unwrap_or_else(|fault| self.end_with(Reply::Failed(fault)));
        }
    }

    fn answer(&self, request: &Request, routine: &mut dyn Routine, clock: &dyn Clock) -> Reply {
        match request {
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
                    pool_size: 1,
                    threads: 1,
                    synchronize: None,
                },
            )
            .unwrap_or(Reply::Absent),
        }
    }

    /// Ends this worker, because the benchmark cannot be measured.
    pub fn fail(&self, cause: &str) -> ! {
        self.end_with(Reply::Failed(Box::new(Fault {
            position: IN_BENCHMARK,
            ..Fault::new(OutcomeKind::Aborted, cause)
        })))
    }

    /// Ends this worker, once it has served and the benchmark has cleaned up after itself.
    pub fn finish(&self) -> ! {
        self.end_with(Reply::Closed)
    }

    fn end_with(&self, mut reply: Reply) -> ! {
        let mut channel = self.channel();
        loop {
            channel.reply(&reply);
            channel.receive();
            reply = Reply::Absent;
        }
    }
}
