//! The worker's side: making pools, checking results and timing batches, one request at a time.

mod hearing;
mod pool;
mod table;
mod text;
mod timing;
mod validate;

pub(crate) use table::{Bench, Seat, Table};
pub(crate) use text::truncate_for_record;
pub(crate) use timing::{BatchContext, measure_overhead, run_batch_request};

use super::clock::{Clock, nanos};
use super::payload::{Host, Position, PositionTracker, RuntimeHandle, Stopwatch};
use super::spec::CaseSpec;
use super::wire::{Job, Manifest, OpenedPool, PreparedParticipant, Reply, Request};
use crate::fixture::Lifetime;
use crate::model::Role;
use pool::{Parent, Pool};
use std::any::Any;
use std::hint::black_box;
use std::rc::Rc;

/// Something that answers a supervisor.
pub(crate) trait Service {
    fn answer(&mut self, request: &Request) -> Reply;
}

/// Where a worker finds its cases.
pub(crate) trait Catalog {
    /// Everything on offer.
    fn manifest(&self) -> Manifest;

    /// The suite's id and one case, after whatever must be done once per worker.
    fn case(&self, id: &str) -> Option<(String, CaseSpec)>;
}

/// What a session's implementations borrow.
struct Stage {
    case: Rc<Loaded>,
    pool: Pool,
    tracker: Rc<PositionTracker>,
    /// Indices into the case's members; an oracle comes last.
    members: Vec<usize>,
}

type Inputs<'s> = Vec<&'s dyn Any>;
type Seated<'s> = Box<dyn Bench<'s> + 's>;

self_cell::self_cell! {
    struct Session {
        owner: Stage,
        #[not_covariant]
        dependent: Seated,
    }
}

/// A case, and the runtimes that it needs.
struct Loaded {
    suite: String,
    spec: CaseSpec,
    /// The runtime of the first function, which all that have none of their own share.
    runtime: Option<RuntimeHandle>,
    own_runtimes: Vec<Option<RuntimeHandle>>,
}

impl Loaded {
    fn new(suite: String, spec: CaseSpec) -> Self {
        let members = || spec.implementations.iter().chain(&spec.oracles);
        let is_async = spec.is_async || members().any(|member| member.is_async);
        let runtime =
            is_async.then(|| RuntimeHandle::new(spec.implementations[0].runtime.as_ref()));
        let own = members().enumerate().map(|(at, member)| {
            member
                .runtime
                .as_ref()
                .filter(|_| at > 0)
                .map(|factory| RuntimeHandle::new(Some(factory)))
        });
        Self {
            own_runtimes: own.collect(),
            suite,
            runtime,
            spec,
        }
    }

    /// Binds the members at `members` to `inputs`, and makes nothing yet.
    fn seat<'s>(
        &'s self,
        members: &[usize],
        inputs: &Inputs<'s>,
        tracker: &'s PositionTracker,
    ) -> Seated<'s> {
        let seats = members.iter().map(|&member| {
            let info = self.spec.member(member);
            let is_oracle = member >= self.spec.implementations.len();
            let seat = Seat {
                info,
                is_oracle,
                runtime: self.own_runtimes[member].as_ref(),
            };
            let (inputs, candidate) = (inputs.clone(), info.candidate.as_deref());
            let binding = super::payload::Binding {
                inputs,
                policy: info.policy(),
                style: info.style,
                tracker,
                candidate,
            };
            (self.spec.function_of(member), seat, binding)
        });
        self.spec.panel.seat(seats.collect())
    }
}

/// Serves the cases of a catalog.
pub(crate) struct Worker<'w> {
    catalog: &'w dyn Catalog,
    clock: &'w dyn Clock,
    tracker: Rc<PositionTracker>,
    session: Option<Session>,
    parent: Parent,
    case: Option<Rc<Loaded>>,
    pads: Vec<Vec<u8>>,
    stack_pad: u32,
}

/// BatchRequest `work` from `frames` frames further down the stack.
#[inline(never)]
pub(crate) fn with_stack_offset(frames: u32, work: &mut dyn FnMut()) {
    let frame = black_box([0u8; 24]);
    if frames == 0 {
        work()
    } else {
        with_stack_offset(frames - 1, work)
    }
    black_box(&frame);
}

impl<'w> Worker<'w> {
    pub fn new(catalog: &'w dyn Catalog, clock: &'w dyn Clock, host: Box<dyn Host>) -> Self {
        let tracker = Rc::new(PositionTracker::new(host));
        Self {
            catalog,
            clock,
            tracker,
            session: None,
            parent: Parent::default(),
            case: None,
            pads: Vec::new(),
            stack_pad: 0,
        }
    }

    fn pad(&mut self, bytes: u32) {
        self.pads
            .push(black_box(Vec::with_capacity(bytes as usize)));
    }

    fn load(&mut self, job: &Job) -> Option<Rc<Loaded>> {
        if self.case.is_none() {
            self.pad(job.heap_pads.0);
            self.stack_pad = job.stack_pad;
            let (suite, spec) = self.catalog.case(&job.case)?;
            self.case = Some(Rc::new(Loaded::new(
                suite,
                spec.with_entered(&mut job.candidates.iter().copied()),
            )));
        }
        self.case.clone().filter(|case| case.spec.id == job.case)
    }

    fn open(&mut self, case: Rc<Loaded>, job: &Job) -> Option<OpenedPool> {
        self.close();
        let files = self.tracker.host.open_files().filter(|_| job.check_repeat);
        let (pool, mut opened) =
            Pool::make(&case, job, &mut self.parent, &self.tracker, self.clock)?;
        let position = |name| {
            case.spec
                .implementations
                .iter()
                .position(|member| member.plan.name == name)
        };
        let mut members: Vec<usize> = job
            .implementations
            .iter()
            .map(|name| position(name.as_str()))
            .collect::<Option<_>>()?;
        // Only shrinking can get here with a `when` that is false, and without a generator it shrinks the scale itself.
        let scale = if case.spec.source.generator.is_some() {
            &*pool.scale.value
        } else {
            pool.inputs()[0]
        };
        if !members
            .iter()
            .all(|&member| case.spec.member(member).supports(scale))
        {
            members.clear();
        } else if job.oracle
            && case
                .spec
                .oracles
                .first()
                .is_some_and(|oracle| oracle.supports(scale))
        {
            members.push(case.spec.implementations.len());
        }
        self.pad(job.heap_pads.1);

        let stage = Stage {
            case,
            pool,
            tracker: Rc::clone(&self.tracker),
            members,
        };
        let session = self.session.insert(Session::new(stage, |s| {
            s.case.seat(&s.members, &s.pool.inputs(), &s.tracker)
        }));
        let clock = self.clock;
        session.with_dependent_mut(|stage, bench| {
            for participant in 0..stage.members.len() {
                stage.tracker.set(Position {
                    role: Role::Fixture,
                    participant: participant as u32,
                    dataset: 0,
                    step: 0,
                });
                let (started, watch, mut max_live_inputs) =
                    (clock.now(), Stopwatch::new(clock), None);
                bench.with_routine(participant, &mut |routine| {
                    max_live_inputs = routine.prepare(&watch)
                });
                if stage
                    .case
                    .spec
                    .member(stage.members[participant])
                    .policy()
                    .lifetime()
                    != Lifetime::Run
                {
                    opened.prepare_ns += nanos(clock.now().saturating_sub(started));
                }
                let (ns, states) = watch.take();
                opened.participants.push(PreparedParticipant {
                    max_live_inputs,
                    setup_ns: (states > 0).then(|| ns as f64 / states as f64),
                });
            }
        });
        opened.open_files = files
            .and_then(|before| self.tracker.host.open_files()?.checked_sub(before))
            .unwrap_or(0);
        Some(opened)
    }

    fn close(&mut self) {
        let Some(mut session) = self.session.take() else {
            return;
        };
        session.with_dependent_mut(|stage, bench| {
            for participant in 0..stage.members.len() {
                stage.tracker.set(Position {
                    role: Role::Fixture,
                    participant: participant as u32,
                    dataset: 0,
                    step: 0,
                });
                bench.with_routine(participant, &mut |routine| routine.release());
            }
        });
        self.tracker.set_role(Role::Generator);
    }

    fn handle(&mut self, request: &Request) -> Option<Reply> {
        let clock = self.clock;
        Some(match request {
            Request::Describe => Reply::Manifest(Box::new(self.catalog.manifest())),
            Request::Open(job) => {
                let case = self.load(job)?;
                let runtime = case.runtime.clone();
                Reply::Opened(Box::new(RuntimeHandle::within(runtime.as_ref(), || {
                    self.open(case, job)
                })?))
            }
            Request::Check {
                fingerprint_results,
            } => Reply::Checked(self.session.as_mut()?.with_dependent_mut(|stage, bench| {
                validate::pool(stage, &mut **bench, *fingerprint_results, clock)
            })),
            Request::Floor => Reply::Floor(timing::measure_overhead(clock)),
            Request::Time(calls) | Request::Count(calls) | Request::Laps(calls) => {
                self.session.as_mut()?.with_dependent_mut(|stage, bench| {
                    let (participant, dataset) = (calls.participant, calls.start as u32);
                    let info = stage.case.spec.member(*stage.members.get(participant)?);
                    stage.tracker.set(Position {
                        role: Role::Implementation,
                        participant: participant as u32,
                        dataset,
                        step: 0,
                    });
                    let setting = timing::BatchContext {
                        clock,
                        pool_size: stage.pool.len(),
                        threads: stage.case.spec.threads.unwrap_or(1),
                        synchronize: info.synchronize.as_deref(),
                    };
                    let mut reply = None;
                    bench.with_routine(participant, &mut |routine| {
                        reply = run_batch_request(request, routine, &setting)
                    });
                    reply
                })?
            }
            Request::Close => {
                self.close();
                self.parent = Parent::default();
                Reply::Closed
            }
        })
    }
}

impl Service for Worker<'_> {
    fn answer(&mut self, request: &Request) -> Reply {
        let (tracker, case) = (Rc::clone(&self.tracker), self.case.clone());
        let mut reply = None;
        let contained = tracker.catch_fault(|| {
            let runtime = case.as_ref().and_then(|case| case.runtime.as_ref());
            RuntimeHandle::within(runtime, || {
                with_stack_offset(self.stack_pad, &mut || reply = self.handle(request))
            });
        });
        match contained {
            Ok(()) => reply.unwrap_or(Reply::Absent),
            Err(fault) => {
                // Its states may be broken, and a second panic from their `Drop` is of no interest.
                let runtime = self.case.as_ref().and_then(|case| case.runtime.clone());
                let _ = tracker
                    .catch_fault(|| RuntimeHandle::within(runtime.as_ref(), || self.close()));
                Reply::Failed(fault)
            }
        }
    }
}
