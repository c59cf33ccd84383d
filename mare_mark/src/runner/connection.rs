//! How the schedule reaches workers, wherever they run.

use super::clock::Clock;
use super::payload::{Fault, NoHost};
use super::spec::{CaseSpec, ValidatedBenchPlan};
use super::wire::{Manifest, Reply, Request};
use super::worker::{Catalog, Service, Worker};
use std::time::Duration;

/// Why a worker gave no reply.
#[derive(Debug)]
pub(crate) enum WorkerError {
    /// It panicked, died, hung or could not start.
    Failed(Box<Fault>),
    /// The user asked the run to stop.
    Interrupted,
}

/// One worker. Dropping it ends the worker, and whatever the worker started.
pub(crate) trait Connection {
    /// Asks, and waits. `timeout` bounds each step of user code, not the whole request.
    ///
    /// [`Reply::Failed`] comes back as [`WorkerError::Failed`], with whatever the worker printed.
    fn call(&mut self, request: &Request, timeout: Duration) -> Result<Reply, WorkerError>;
}

/// Starts workers.
pub(crate) trait Launcher<'l> {
    /// A fresh worker of one of the run's builds.
    fn launch(
        &mut self,
        build: usize,
        timeout: Duration,
    ) -> Result<Box<dyn Connection + 'l>, WorkerError>;

    /// The program and arguments that hand `token` to `--replay` of the code as it will be then.
    fn replay_command(&mut self, token: &str) -> Option<Vec<String>>;
}

impl Catalog for ValidatedBenchPlan {
    fn manifest(&self) -> Manifest {
        Manifest {
            suite: self.suite.clone(),
            cases: self.plans.clone(),
            search_spaces: self.search_spaces(),
            ..Manifest::default()
        }
    }

    fn case(&self, id: &str) -> Option<(String, CaseSpec)> {
        Some((
            self.suite.target.clone(),
            self.cases.iter().find(|case| case.id == id)?.clone(),
        ))
    }
}

/// Workers in the caller's own process, which can contain a panic but not a crash or a hang.
pub(crate) struct InProcessLauncher<'l> {
    pub catalog: &'l dyn Catalog,
    pub clock: &'l dyn Clock,
}

impl<'l> Launcher<'l> for InProcessLauncher<'l> {
    fn launch(&mut self, _: usize, _: Duration) -> Result<Box<dyn Connection + 'l>, WorkerError> {
        Ok(Box::new(Worker::new(
            self.catalog,
            self.clock,
            Box::new(NoHost),
        )))
    }

    fn replay_command(&mut self, _: &str) -> Option<Vec<String>> {
        None
    }
}

impl Connection for Worker<'_> {
    fn call(&mut self, request: &Request, _: Duration) -> Result<Reply, WorkerError> {
        match self.answer(request) {
            Reply::Failed(fault) => Err(WorkerError::Failed(fault)),
            reply => Ok(reply),
        }
    }
}
