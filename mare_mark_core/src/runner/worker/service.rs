//! Answers the supervisor's requests, and turns a panic in user code into a reply.

use super::case::LoadedCase;
use super::catalog::Catalog;
use super::datasets::ShrinkCache;
use super::heap::HeapPadding;
use super::pool::Pool;
use super::session::{Session, SessionData};
use super::stack::with_stack_offset;
use super::timing::measure_overhead;
use crate::runner::clock::Clock;
use crate::runner::payload::{Fault, Host, PositionTracker, RuntimeHandle};
use crate::runner::wire::{Job, OpenedPool, Reply, Request};
use std::rc::Rc;

/// Something that answers a supervisor's requests.
pub(crate) trait Service {
    fn answer(&mut self, request: &Request) -> Reply;
}

/// The service that runs the cases of a catalog. One worker runs only the case of its first job.
pub(crate) struct Worker<'w> {
    catalog: &'w dyn Catalog,
    clock: &'w dyn Clock,
    tracker: Rc<PositionTracker>,
    // The session and the cache come before the case, so that they are dropped before its runtimes.
    session: Option<Session>,
    shrink_cache: ShrinkCache,
    case: Option<Rc<LoadedCase>>,
    heap_padding: Vec<HeapPadding>,
    /// The number of extra stack frames under which requests are handled.
    stack_offset: u32,
}

impl<'w> Worker<'w> {
    pub fn new(catalog: &'w dyn Catalog, clock: &'w dyn Clock, host: Box<dyn Host>) -> Self {
        Self {
            catalog,
            clock,
            tracker: Rc::new(PositionTracker::new(host)),
            session: None,
            shrink_cache: ShrinkCache::default(),
            case: None,
            heap_padding: Vec::new(),
            stack_offset: 0,
        }
    }

    /// Returns the job's case, and loads it if this is the first job. Returns `None` if there is no
    /// such case, or if this worker has already loaded another.
    fn load_case(&mut self, job: &Job) -> Option<Rc<LoadedCase>> {
        if self.case.is_none() {
            self.heap_padding.push(HeapPadding::new(job.heap_pads.0));
            self.stack_offset = job.stack_pad;
            let (suite, spec) = self.catalog.case(&job.case)?;
            let spec = spec.with_candidates(&mut job.candidates.iter().copied());
            self.case = Some(Rc::new(LoadedCase::new(suite, spec)));
        }
        self.case.clone().filter(|case| case.spec.id == job.case)
    }

    /// Replaces the current session with one for `job`. Returns `None` if the job's input or one of
    /// its implementations does not exist.
    fn open_session(&mut self, case: Rc<LoadedCase>, job: &Job) -> Option<OpenedPool> {
        self.close_session();
        let files_before = self.tracker.host.open_files().filter(|_| job.check_repeat);
        let (pool, mut opened) = Pool::generate(
            &case,
            job,
            &mut self.shrink_cache,
            &self.tracker,
            self.clock,
        )?;
        // Without a generator the input is the scale, so shrinking the input changes the scale.
        let scale = match case.spec.source.generator {
            Some(_) => &*pool.scale.value,
            None => pool.inputs()[0],
        };
        let functions = case.functions_for(job, scale)?;
        self.heap_padding.push(HeapPadding::new(job.heap_pads.1));

        // The session is stored first, so that it is closed in order if a fixture panics.
        let session = self.session.insert(Session::new(SessionData {
            case,
            pool,
            tracker: Rc::clone(&self.tracker),
            functions,
        }));
        session.prepare(self.clock, &mut opened);
        opened.open_files = files_before
            .and_then(|before| self.tracker.host.open_files()?.checked_sub(before))
            .unwrap_or(0);
        Some(opened)
    }

    fn close_session(&mut self) {
        if let Some(session) = self.session.take() {
            session.close();
        }
    }

    /// Carries out a request. Returns `None` if it refers to something that does not exist.
    fn handle(&mut self, request: &Request) -> Option<Reply> {
        let clock = self.clock;
        Some(match request {
            Request::Describe => Reply::Manifest(Box::new(self.catalog.manifest())),
            Request::Open(job) => {
                let case = self.load_case(job)?;
                // On the first job, the runtime did not exist when `run_contained` looked for it.
                let runtime = case.shared_runtime.clone();
                let opened =
                    RuntimeHandle::within(runtime.as_ref(), || self.open_session(case, job))?;
                Reply::Opened(Box::new(opened))
            }
            Request::Check {
                fingerprint_results,
            } => Reply::Checked(self.session.as_mut()?.validate(*fingerprint_results, clock)),
            Request::Floor => Reply::Floor(measure_overhead(clock)),
            Request::Time(batch)
            | Request::Count(batch)
            | Request::Laps(batch)
            | Request::Sample(batch) => self.session.as_mut()?.run_batch(request, batch, clock)?,
            Request::Close => {
                self.close_session();
                self.shrink_cache = ShrinkCache::default();
                Reply::Closed
            }
            Request::Fork { .. } | Request::Trace => return None,
        })
    }

    /// Runs `work` inside the case's runtime, if it has one, and catches any panic or fault.
    fn run_contained(&mut self, work: &mut dyn FnMut(&mut Self)) -> Result<(), Box<Fault>> {
        let (tracker, case) = (Rc::clone(&self.tracker), self.case.clone());
        let runtime = case.as_ref().and_then(|case| case.shared_runtime.as_ref());
        tracker.catch_fault(|| RuntimeHandle::within(runtime, || work(self)))
    }
}

impl Service for Worker<'_> {
    fn answer(&mut self, request: &Request) -> Reply {
        let mut reply = None;
        let outcome = self.run_contained(&mut |worker| {
            with_stack_offset(worker.stack_offset, &mut || reply = worker.handle(request));
        });
        match outcome {
            Ok(()) => reply.unwrap_or(Reply::Absent),
            Err(fault) => {
                // The states may be broken now, so they are dropped. If that panics too, the first
                // fault is still the one to report.
                let _ = self.run_contained(&mut |worker| worker.close_session());
                Reply::Failed(fault)
            }
        }
    }
}
