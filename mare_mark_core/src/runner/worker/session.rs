//! A session: the participants of one job bound to its pool, ready to be validated and timed.

use super::case::LoadedCase;
use super::pool::Pool;
use super::timing::{BatchContext, run_batch_request};
use super::validate::PoolValidator;
use crate::fixture::Lifetime;
use crate::model::Role;
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{ParticipantSet, Position, PositionTracker, Stopwatch};
use crate::runner::wire::{
    BatchRequest, CheckReport, OpenedPool, PreparedParticipant, Reply, Request,
};
use std::rc::Rc;

/// Everything that the participants of a session borrow.
pub(super) struct SessionData {
    pub case: Rc<LoadedCase>,
    pub pool: Pool,
    pub tracker: Rc<PositionTracker>,
    /// For each participant, the index of its function in the case.
    pub functions: Vec<usize>,
}

type BoxedParticipants<'s> = Box<dyn ParticipantSet<'s> + 's>;

// The participants' states may borrow from the inputs, so the two are stored as a self-referential
// pair.
self_cell::self_cell! {
    struct SessionCell {
        owner: SessionData,
        #[not_covariant]
        dependent: BoxedParticipants,
    }
}

/// A pool, and the participants that are bound to it.
pub(super) struct Session(SessionCell);

impl Session {
    /// Binds the participants to the pool. This makes no states yet.
    pub fn new(data: SessionData) -> Self {
        Self(SessionCell::new(data, |data| {
            let inputs = data.pool.inputs();
            data.case.bind(&data.functions, &inputs, &data.tracker)
        }))
    }

    /// Makes the participants' long-lived states, and adds what that cost to `opened`.
    pub fn prepare(&mut self, clock: &dyn Clock, opened: &mut OpenedPool) {
        self.0.with_dependent_mut(|data, set| {
            for (participant, &function) in data.functions.iter().enumerate() {
                data.tracker
                    .set(Position::new(Role::Fixture, participant, 0));
                let started = clock.now();
                let stopwatch = Stopwatch::new(clock);
                let mut max_live_inputs = None;
                set.with_routine(participant, &mut |routine| {
                    max_live_inputs = routine.prepare(&stopwatch);
                });
                // `prepare_ns` is the cost that grows with the pool, and a per-run state does not.
                if data.case.spec.function(function).setup_policy().lifetime() != Lifetime::Run {
                    opened.prepare_ns += nanos(clock.now().saturating_sub(started));
                }
                let (ns, states) = stopwatch.take();
                opened.participants.push(PreparedParticipant {
                    max_live_inputs,
                    setup_ns: (states > 0).then(|| ns as f64 / states as f64),
                });
            }
        });
    }

    /// Validates every participant on every dataset.
    pub fn validate(&mut self, fingerprint_results: bool, clock: &dyn Clock) -> CheckReport {
        self.0.with_dependent_mut(|data, set| {
            let validator = PoolValidator {
                case: &data.case,
                pool: &data.pool,
                functions: &data.functions,
                tracker: &data.tracker,
                clock,
                fingerprint_results,
            };
            validator.validate(&mut **set)
        })
    }

    /// Runs `batch`, which is the content of `request`. Returns `None` if the batch names a
    /// participant that the session does not have.
    pub fn run_batch(
        &mut self,
        request: &Request,
        batch: &BatchRequest,
        clock: &dyn Clock,
    ) -> Option<Reply> {
        self.0.with_dependent_mut(|data, set| {
            let (spec, participant) = (&data.case.spec, batch.participant);
            let function = spec.function(*data.functions.get(participant)?);
            let position = Position::new(Role::Implementation, participant, batch.start);
            data.tracker.set(position);
            let context = BatchContext {
                clock,
                host: &*data.tracker.host,
                pool_size: data.pool.len(),
                threads: spec.threads.unwrap_or(1),
                synchronize: function.synchronize.as_deref(),
            };
            let mut reply = None;
            set.with_routine(participant, &mut |routine| {
                reply = run_batch_request(request, routine, &context);
            });
            reply
        })
    }

    /// Drops the states and then the inputs. A failure in either is attributed to its maker.
    pub fn close(mut self) {
        self.0.with_dependent_mut(|data, set| {
            for participant in 0..data.functions.len() {
                data.tracker
                    .set(Position::new(Role::Fixture, participant, 0));
                set.with_routine(participant, &mut |routine| routine.release());
            }
            data.tracker.set_role(Role::Generator);
        });
    }
}
