//! Starts worker processes from the bench executables of a run.

use super::capture::CapturedOutput;
use super::connection::{ProcessConnection, SharedState};
use super::faults;
use super::live_workers::LiveWorkers;
use super::platform::{self, Interrupts, ProcessGroups, WorkerSocket};
use super::progress::SharedProgress;
use super::shared_core::SharedCore;
use super::turns::Turns;
use super::worker::WORKER_ARGUMENT;
use crate::runner::connection::{Connection, Launcher, WorkerError};
use crate::runner::wire::{Manifest, Reply, Request};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::{Rc, Weak};
use std::time::Duration;
use std::{env, io};

/// The longest line that is accepted from a worker. Only a program that is not a worker comes near.
const MAX_REPLY_BYTES: u64 = 1 << 30;

/// The settings that apply to every worker of a run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct WorkerSettings {
    /// Whether what workers print is also copied to standard error as it arrives.
    pub forwards_output: bool,
    /// The only core that workers may run on, if the user chose one with `--pin`.
    pub core: Option<usize>,
}

/// Starts each worker as a process of its own.
///
/// Once a launcher has been created, Ctrl-C no longer ends this process. It makes calls to workers
/// fail with [`WorkerError::Interrupted`] instead.
pub(crate) struct ProcessLauncher<'w> {
    shared: Rc<SharedState>,
    /// The core that the user chose with `--pin`.
    pinned_core: Option<usize>,
    /// The path that this process's executable had when the launcher was created.
    own_path: PathBuf,
    /// The core that the live workers share. A new one is chosen after they have all ended.
    shared_core: Weak<SharedCore>,
    /// The executables of the baseline builds. Build 0 is this process's own executable, and build
    /// `n` is `baselines[n - 1]`.
    pub baselines: Vec<PathBuf>,
    /// Returns the command line that rebuilds and runs this executable. Arguments can be appended.
    rerun_command: &'w dyn Fn() -> Vec<String>,
}

impl<'w> ProcessLauncher<'w> {
    pub fn new(
        settings: WorkerSettings,
        rerun_command: &'w dyn Fn() -> Vec<String>,
    ) -> io::Result<Self> {
        let interrupts = Interrupts::listen()?;
        let own_path = env::current_exe()?;
        let shared = Rc::new(SharedState {
            interrupts,
            live_workers: LiveWorkers::new(platform::own_executable(&own_path))?,
            turns: Turns::default(),
            forwards_output: settings.forwards_output,
            output: Rc::default(),
        });
        Ok(Self {
            shared,
            pinned_core: settings.core,
            own_path,
            shared_core: Weak::new(),
            baselines: Vec::new(),
            rerun_command,
        })
    }

    /// The buffer to which each worker's output is added when that worker ends.
    pub fn captured_output(&self) -> Rc<RefCell<CapturedOutput>> {
        Rc::clone(&self.shared.output)
    }

    /// Whether the user has asked the run to stop.
    pub fn is_interrupted(&self) -> bool {
        self.shared.interrupts.has_arrived()
    }

    /// Starts any bench executable as a worker, and asks it which benchmarks it has.
    pub fn describe(&self, executable: &Path, timeout: Duration) -> Result<Manifest, WorkerError> {
        let mut connection = self.start(executable, timeout)?;
        match connection.call(&Request::Describe, timeout)? {
            Reply::Manifest(manifest) => Ok(*manifest),
            _ => Err(aborted("it did not list its benchmarks".to_owned())),
        }
    }

    /// Starts a worker, and waits until it is ready for requests.
    fn start(
        &self,
        executable: &Path,
        timeout: Duration,
    ) -> Result<ProcessConnection, WorkerError> {
        let cannot_start =
            |error: io::Error| aborted(format!("cannot start {}: {error}", executable.display()));
        let (progress, progress_file) = SharedProgress::create().map_err(cannot_start)?;
        let mut connection = self
            .spawn(executable, progress, &progress_file.path)
            .map_err(cannot_start)?;
        connection.wait_for_hello(timeout)?;
        if let Some(core) = self.pinned_core {
            platform::pin(connection.process_id(), core).map_err(cannot_start)?;
        }
        Ok(connection)
    }

    fn spawn(
        &self,
        executable: &Path,
        progress: SharedProgress,
        progress_path: &Path,
    ) -> io::Result<ProcessConnection> {
        let mut command = Command::new(executable);
        command
            .arg(WORKER_ARGUMENT)
            .arg(progress_path)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        ProcessGroups::configure(&mut command, &self.own_path);
        let socket = WorkerSocket::create(&mut command, progress_path, MAX_REPLY_BYTES)?;
        ProcessConnection::new(command.spawn()?, socket, progress, Rc::clone(&self.shared))
    }
}

impl<'l> Launcher<'l> for ProcessLauncher<'_> {
    fn launch(
        &mut self,
        build: usize,
        timeout: Duration,
    ) -> Result<Box<dyn Connection + 'l>, WorkerError> {
        let executable = match build.checked_sub(1) {
            None => platform::own_executable(&self.own_path),
            Some(baseline) => &self.baselines[baseline],
        };
        // The core is chosen before the worker starts, because the worker's first line tends to
        // wake the supervisor on the idle core that the worker started on. Rounds would then
        // alternate between two cores and leave both half idle and clocked down, which makes times
        // up to 70 % too long.
        let core = self
            .shared_core
            .upgrade()
            .unwrap_or_else(|| Rc::new(SharedCore::choose(self.pinned_core)));
        self.shared_core = Rc::downgrade(&core);
        core.unpin_supervisor();
        let mut connection = self.start(executable, timeout)?;
        core.pin_supervisor();
        connection.share_core(core);
        Ok(Box::new(connection))
    }

    fn replay_command(&mut self, token: &str) -> Option<Vec<String>> {
        let mut command = (self.rerun_command)();
        command.push("--replay".to_owned());
        command.push(token.to_owned());
        Some(command)
    }
}

fn aborted(cause: String) -> WorkerError {
    WorkerError::Failed(Box::new(faults::aborted(cause)))
}
