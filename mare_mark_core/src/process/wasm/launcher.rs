//! Provides the schedule with workers that run inside this process.

use super::earlier_events;
use super::panics::WorkerState;
use crate::model::{CasePlan, Event, OutcomeKind};
use crate::runner::clock::SystemClock;
use crate::runner::connection::{Connection, Launcher, OpenedWorker, WorkerError};
use crate::runner::payload::{Fault, Host};
use crate::runner::wire::{Job, Manifest, Reply, Request};
use crate::runner::worker::{Catalog, Service, Worker};
use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;
use std::{io, thread};

thread_local! {
    /// The cases of this executable. They take the place of the file that worker processes start from.
    static CATALOG: Cell<Option<&'static dyn Catalog>> = const { Cell::new(None) };
}

static CLOCK: LazyLock<SystemClock> = LazyLock::new(SystemClock::new);
static HAS_THREADS: LazyLock<bool> = LazyLock::new(|| thread::Builder::new().spawn(|| ()).is_ok());

/// Says where the workers of every later launcher find their cases.
pub(crate) fn offer_cases(catalog: &'static dyn Catalog) {
    CATALOG.set(Some(catalog));
}

/// The settings of a run's workers. Neither has an effect inside one process.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct WorkerSettings {
    pub forwards_output: bool,
    pub core: Option<usize>,
}

/// What workers have printed and the user has not seen. That is nothing, as they share this process's
/// streams.
#[derive(Default)]
pub(crate) struct CapturedOutput {
    pub stdout: NoOutput,
    pub stderr: NoOutput,
}

#[derive(Default)]
pub(crate) struct NoOutput;

impl NoOutput {
    pub fn text(&mut self) -> Option<String> {
        None
    }
}

/// Makes each worker as a value in this process. It has inputs and states of its own, but shares the
/// heap and every static with the others.
pub(crate) struct ProcessLauncher<'w> {
    /// The ids of the cases that make calls from several threads.
    threaded_cases: Vec<String>,
    /// Returns the command line that rebuilds and runs this executable. Arguments can be appended.
    rerun_command: &'w dyn Fn() -> Vec<String>,
}

impl<'w> ProcessLauncher<'w> {
    pub fn new(
        _: WorkerSettings,
        manifest: &Manifest,
        rerun_command: &'w dyn Fn() -> Vec<String>,
    ) -> io::Result<Self> {
        let threaded = manifest.cases.iter().filter(|it| it.threads > Some(1));
        Ok(Self {
            threaded_cases: threaded.map(|case| case.id.clone()).collect(),
            rerun_command,
        })
    }

    /// Does nothing, because making a worker costs little.
    pub fn fork_workers_of(&mut self, _: &[CasePlan]) {}

    pub fn captured_output(&self) -> Rc<RefCell<CapturedOutput>> {
        Rc::default()
    }

    /// Returns `false`, because Ctrl-C ends the runner without telling its program.
    pub fn is_interrupted(&self) -> bool {
        false
    }

    pub fn add_baseline(
        &mut self,
        _: &Path,
        _: Vec<[PathBuf; 2]>,
        _: Duration,
    ) -> Result<Manifest, WorkerError> {
        Err(refusal(OutcomeKind::Aborted, "there are no processes"))
    }
}

impl<'l> Launcher<'l> for ProcessLauncher<'_> {
    fn launch(&mut self, _: usize, _: Duration) -> Result<Box<dyn Connection + 'l>, WorkerError> {
        let Some(catalog) = CATALOG.get() else {
            return Err(refusal(OutcomeKind::Aborted, "there are no processes"));
        };
        Ok(Box::new(LocalWorker::new(|host| {
            Box::new(Worker::new(catalog, &*CLOCK, host))
        })))
    }

    fn open(
        &mut self,
        build: usize,
        job: Job,
        (start_timeout, timeout): (Duration, Duration),
    ) -> Result<OpenedWorker<'l>, WorkerError> {
        if self.threaded_cases.contains(&job.case) && !*HAS_THREADS {
            let cause = "this WebAssembly target has no threads";
            return Err(refusal(OutcomeKind::Unsupported, cause));
        }
        let mut connection = self.launch(build, start_timeout)?;
        let reply = connection.call(&Request::Open(job), timeout)?;
        Ok((connection, reply))
    }

    fn survives_panics(&self) -> bool {
        cfg!(panic = "unwind")
    }

    fn take_earlier_events(&mut self, case: &str, scale: &str) -> Option<Vec<Event>> {
        earlier_events::take(case, scale)
    }

    fn has_ended_early(&self) -> bool {
        thread::panicking()
    }

    fn replay_command(&mut self, token: &str) -> Option<Vec<String>> {
        let mut command = (self.rerun_command)();
        command.extend(["--replay".to_owned(), token.to_owned()]);
        Some(command)
    }
}

fn refusal(kind: OutcomeKind, cause: &str) -> WorkerError {
    WorkerError::Failed(Box::new(Fault::new(kind, cause)))
}

/// A worker in this process. Nothing can stop it, so it has no timeout.
pub(crate) struct LocalWorker<'s> {
    /// It is `None` only while the worker is being dropped.
    service: Option<Box<dyn Service + 's>>,
    state: Rc<WorkerState>,
}

impl<'s> LocalWorker<'s> {
    pub fn new(make_service: impl FnOnce(Box<dyn Host>) -> Box<dyn Service + 's>) -> Self {
        let state = WorkerState::new();
        let service = Some(make_service(Box::new(Rc::clone(&state))));
        Self { service, state }
    }
}

impl Connection for LocalWorker<'_> {
    fn call(&mut self, request: &Request, _: Duration) -> Result<Reply, WorkerError> {
        match request {
            Request::Open(job) => {
                let mut calls = self.state.calls.borrow_mut();
                calls.resize(job.implementations.len(), 0);
                self.state.job.borrow_mut().clone_from(job);
            }
            Request::Time(batch) | Request::Count(batch) | Request::Laps(batch) => {
                let calls = &mut self.state.calls.borrow_mut()[batch.participant];
                *calls = calls.saturating_add(batch.warmup + batch.iterations);
            }
            _ => {}
        }
        let service = self.service.as_mut().expect("it has not been dropped");
        match self.state.run(|| service.answer(request)) {
            Reply::Failed(fault) => Err(WorkerError::Failed(fault)),
            reply => Ok(reply),
        }
    }
}

impl Drop for LocalWorker<'_> {
    /// Drops the inputs and states that the worker still holds, which runs the user's code.
    fn drop(&mut self) {
        self.state.run(|| self.service = None);
    }
}
