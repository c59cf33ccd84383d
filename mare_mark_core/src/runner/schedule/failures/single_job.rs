//! Runs jobs in a worker of the current build, outside any round. A fault is an ordinary result here.

use crate::runner::connection::{Connection, Launcher, WorkerError};
use crate::runner::payload::Fault;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::participants::CURRENT_BUILD;
use crate::runner::schedule::workers::start_timeout;
use crate::runner::wire::{Job, OpenedPool, Reply, Request};
use std::time::Duration;

/// The longest wait for an input that is generated only to be described.
const MAX_DESCRIBE_TIME: Duration = Duration::from_secs(20);

/// A worker that is started when it is first needed, and again after each fault.
pub struct RestartingWorker<'a, 'l> {
    launcher: &'a mut dyn Launcher<'l>,
    connection: Option<Box<dyn Connection + 'l>>,
    timeout: Duration,
}

impl<'a, 'l> RestartingWorker<'a, 'l> {
    /// `timeout` is how long one step of the user's code may take.
    pub fn new(launcher: &'a mut dyn Launcher<'l>, timeout: Duration) -> Self {
        Self {
            launcher,
            connection: None,
            timeout,
        }
    }

    /// Sends a request, and returns the reply or the fault that prevented one.
    pub fn send(&mut self, request: &Request) -> Result<Result<Reply, Box<Fault>>, RunError> {
        match self.try_send(request) {
            Ok(reply) => Ok(Ok(reply)),
            Err(WorkerError::Failed(fault)) => Ok(Err(fault)),
            Err(WorkerError::Interrupted) => Err(RunError::Interrupted),
        }
    }

    fn try_send(&mut self, request: &Request) -> Result<Reply, WorkerError> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self
                .launcher
                .launch(CURRENT_BUILD, start_timeout(self.timeout))?,
        };
        let reply = connection.call(request, self.timeout)?;
        self.connection = Some(connection);
        Ok(reply)
    }
}

/// Generates the first input of `job` in a fresh worker, without running anything on it, and returns
/// its text and its fingerprint. Returns `None` if the input cannot be generated.
pub fn describe_input(
    launcher: &mut dyn Launcher<'_>,
    job: &Job,
    timeout: Duration,
) -> Result<Option<Box<OpenedPool>>, RunError> {
    let request = Request::Open(Job {
        implementations: Vec::new(),
        oracle: false,
        datasets: 1,
        show_input: true,
        ..job.clone()
    });
    match RestartingWorker::new(launcher, timeout.min(MAX_DESCRIBE_TIME)).send(&request)? {
        Ok(Reply::Opened(pool)) => Ok(Some(pool)),
        _ => Ok(None),
    }
}
