//! The traits through which the schedule starts workers and sends them requests, and their
//! implementation for workers inside the same process. `crate::process` implements them for child
//! processes.

use super::clock::Clock;
use super::payload::{Fault, NoHost, Stacks};
use super::spec::{CaseSpec, ValidatedBenchPlan};
use super::wire::{Job, Manifest, Reply, Request, Trace};
use super::worker::{Catalog, Service, Worker};
use crate::model::{CodeComparison, Event, FunctionSamples, Memory};
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

/// The reason why a worker gave no reply.
#[derive(Debug)]
pub(crate) enum WorkerError {
    /// The worker panicked, died, hung or could not start.
    Failed(Box<Fault>),
    /// The user asked the run to stop.
    Interrupted,
}

/// A connection to one worker. Dropping it ends the worker and any process that the worker started.
pub(crate) trait Connection {
    /// Sends a request and waits for the reply. `timeout` limits each step of the user's code, not
    /// the whole request.
    ///
    /// A [`Reply::Failed`] is returned as [`WorkerError::Failed`], with whatever the worker printed.
    fn call(&mut self, request: &Request, timeout: Duration) -> Result<Reply, WorkerError>;

    /// Sends a request without waiting, so that another worker can run at the same time. The next
    /// [`call`](Self::call) must have the same request, and only waits for the reply.
    fn send_ahead(&mut self, _request: &Request, _timeout: Duration) -> Result<(), WorkerError> {
        Ok(())
    }

    /// Makes the worker's peak memory start again from what it holds now. Returns whether it could.
    fn reset_peak_memory(&self) -> bool {
        false
    }

    /// Returns the worker's peak memory since it was last reset, if that is known.
    fn peak_memory(&self) -> Option<Memory> {
        None
    }

    /// Returns how many bytes of memory the worker holds that no other worker shares, if that is known.
    fn private_memory_bytes(&self) -> Option<u64> {
        None
    }

    /// Returns whether the worker is known to have written to a file.
    fn has_written_files(&self) -> bool {
        false
    }
}

/// A worker, and its reply to the request to open its first job.
pub(crate) type OpenedWorker<'l> = (Box<dyn Connection + 'l>, Reply);

/// The running total of the time that was spent on slow setup in the user's `main`. Its clones
/// share the total.
#[derive(Clone, Default)]
pub(crate) struct SetupTime(Rc<Cell<Duration>>);

impl SetupTime {
    pub fn get(&self) -> Duration {
        self.0.get()
    }

    pub fn add(&self, time: Duration) {
        self.0.set(self.get() + time);
    }
}

/// How the workers of a round will be started.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StartOrder {
    /// One at a time. `main` must not have gone past a benchmark when its worker starts.
    RightAfterSetup,
    /// In any order.
    Any,
}

/// Reads the code in the executables of a run's builds. An error is the reason why there is no answer.
pub(crate) trait Inspector {
    /// Reads the executable of `build`, unless that has been done. The other methods need the current
    /// build and the baseline to have been opened.
    fn open(&mut self, build: usize) -> Result<(), String>;

    /// Compares what a worker of the current build has run with the same code in `baseline`. The
    /// answer does not name the benchmark. `inputs_vary` says whether other rounds have other inputs.
    fn compare(
        &mut self,
        baseline: usize,
        trace: &Trace,
        inputs_vary: bool,
    ) -> Result<CodeComparison, String>;

    /// Divides the samples of the current build and of `baseline` among functions.
    fn attribute(
        &self,
        baseline: usize,
        stacks: [&Stacks; 2],
        code: &CodeComparison,
    ) -> Vec<FunctionSamples>;
}

/// Starts workers. They may borrow data that lives for `'l`.
///
/// A launcher may *share setups*: it runs a slow `main` once for each build, and forks workers from
/// it. Such workers have the same addresses and the same setup data in every round. The default
/// methods are those of a launcher that never does this.
pub(crate) trait Launcher<'l> {
    /// Starts a fresh worker. `build` is an index into the run's builds, and `timeout` is how long
    /// the worker may take to start.
    fn launch(
        &mut self,
        build: usize,
        timeout: Duration,
    ) -> Result<Box<dyn Connection + 'l>, WorkerError>;

    /// Makes a worker, and has it open `job`. The timeouts are for its start and for each step.
    fn open(
        &mut self,
        build: usize,
        job: Job,
        (start_timeout, timeout): (Duration, Duration),
    ) -> Result<OpenedWorker<'l>, WorkerError> {
        let mut connection = self.launch(build, start_timeout)?;
        let reply = connection.call(&Request::Open(job), timeout)?;
        Ok((connection, reply))
    }

    /// Says that the next workers are for another case or scale.
    fn begin_case(&mut self, _may_share_setups: bool) {}

    /// Returns how many workers of the present case have been forked from a shared setup.
    fn forked_workers(&self) -> u64 {
        0
    }

    /// Returns whether a shared setup may have written a file, which another could then replace.
    fn may_have_written_files(&self) -> bool {
        false
    }

    /// Makes the next workers come from runs of `main` that no worker of this case has come from.
    fn renew_setups(&mut self, _order: StartOrder) {}

    /// Ends every shared setup, and starts fresh workers for the rest of the case. Returns whether
    /// that changes anything.
    fn stop_sharing_setups(&mut self) -> bool {
        false
    }

    /// Returns the total to which this launcher adds the time of slow setup.
    fn setup_time(&self) -> SetupTime {
        SetupTime::default()
    }

    /// Returns whether the run can go on after a worker has panicked.
    fn survives_panics(&self) -> bool {
        true
    }

    /// Returns the events of a case at a scale, if it had to run before the record could begin.
    fn take_earlier_events(&mut self, _case: &str, _scale: &str) -> Option<Vec<Event>> {
        None
    }

    /// Returns whether such cases stopped short, so that the plan lacks some that should have run.
    fn has_ended_early(&self) -> bool {
        false
    }

    /// Returns what reads the builds' code, or `None` if the builds are not executables of their own.
    fn inspector(&mut self) -> Option<&mut dyn Inspector> {
        None
    }

    /// Returns the program and the arguments of a command that builds the bench from its source and
    /// runs it with `--replay token`. Returns `None` if there is no such command.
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

/// Runs workers inside the caller's process. A panic is caught, but a crash or a hang is not.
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

    fn survives_panics(&self) -> bool {
        cfg!(panic = "unwind")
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
