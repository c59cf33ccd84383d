//! Answers the supervisor's requests with a timed loop that the Criterion drop-in lends for a while.

use crate::generator::stable_fingerprint;
use crate::model::Validation;
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{Batch, Host, Meter, Routine};
use crate::runner::wire::{CheckReport, Job, OpenedPool, PreparedParticipant, Reply, Request};
use crate::runner::worker::{BatchContext, measure_overhead, run_batch_request};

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

/// Makes the calls of one batch, and starts and stops the meter around those that count. If they
/// are measured in a unit other than time, it returns their amount.
pub type RunBatch<'r> = dyn FnMut(Batch, &dyn Meter) -> Option<f64> + 'r;

/// The timed loop of one benchmark.
pub(super) struct BorrowedLoop<'b, 'r> {
    pub work: Work,
    /// How many calls may hold their inputs or outputs at once, or `None` if they hold neither.
    pub max_live_inputs: Option<u64>,
    pub run: &'b mut RunBatch<'r>,
}

/// Adapts the loop to [`Routine`]. It has no state to prepare or release.
struct BorrowedRoutine<'b, 'r> {
    run: &'b mut RunBatch<'r>,
    last_amount: Option<f64>,
}

impl Routine for BorrowedRoutine<'_, '_> {
    fn prepare(&mut self, _: &dyn Meter) -> Option<u64> {
        None
    }

    fn run(&mut self, batch: Batch, meter: &dyn Meter) {
        self.last_amount = (self.run)(batch, meter);
    }

    fn release(&mut self) {}
}

impl BorrowedLoop<'_, '_> {
    /// Returns the reply to the request that opens `job`.
    pub fn opened(&self, job: &Job) -> Reply {
        let Work { bytes, elements } = self.work;
        let amounts = format!("{bytes:?} bytes, {elements:?} elements");
        let fingerprint = (self.work != Work::default()).then(|| stable_fingerprint(&amounts));
        Reply::Opened(Box::new(OpenedPool {
            pool_fingerprint: fingerprint.clone(),
            fingerprint,
            bytes,
            elements,
            scale: job.scale.clone(),
            participants: vec![PreparedParticipant {
                max_live_inputs: self.max_live_inputs,
                ..PreparedParticipant::default()
            }],
            ..OpenedPool::default()
        }))
    }

    /// Answers any request for a worker that lives in the supervisor's process. `job` keeps the job
    /// that it has open.
    #[inline]
    pub fn answer_in_process(
        &mut self,
        request: &Request,
        job: &mut Job,
        clock: &dyn Clock,
        host: &dyn Host,
    ) -> Reply {
        match request {
            Request::Open(opened) => {
                *job = opened.clone();
                self.opened(job)
            }
            Request::Close => Reply::Closed,
            _ => self.answer(request, job, clock, host),
        }
    }

    /// Answers a request that comes while `job` is open.
    pub fn answer(
        &mut self,
        request: &Request,
        job: &Job,
        clock: &dyn Clock,
        host: &dyn Host,
    ) -> Reply {
        match request {
            // There is no result to validate, so a check only shows that one call succeeds.
            Request::Check { .. } => {
                let started = clock.now();
                let batch = Batch {
                    start: 0,
                    pinned: true,
                    calls: 1,
                    chunk: 1,
                    threads: 1,
                };
                (self.run)(batch, &());
                let wall_ns = nanos(clock.now().saturating_sub(started));
                let unchecked = Validation {
                    implementation: job.implementations[0].clone(),
                    ..Validation::default()
                };
                Reply::Checked(CheckReport {
                    validations: vec![unchecked],
                    call_ns: vec![wall_ns],
                    wall_ns,
                })
            }
            Request::Floor => Reply::Floor(measure_overhead(clock)),
            _ => {
                let context = BatchContext {
                    clock,
                    host,
                    pool_size: 1,
                    threads: 1,
                    synchronize: None,
                };
                let mut routine = BorrowedRoutine {
                    run: self.run,
                    last_amount: None,
                };
                let mut reply = run_batch_request(request, &mut routine, &context);
                if let Some(Reply::Timed(time)) = &mut reply {
                    // The timed calls come after the warm-up.
                    time.amount = routine.last_amount;
                }
                reply.unwrap_or(Reply::Absent)
            }
        }
    }
}
