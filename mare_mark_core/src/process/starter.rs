//! Makes one worker process, by starting an executable or by having a waiting process fork.

use super::connection::{ProcessConnection, SharedState};
use super::emulator::{bench_command, is_emulated};
use super::executable::BenchExecutable;
use super::faults::worker_aborted;
use super::platform::{self, ForkedProcess, ProcessGroups, SupervisorStreams, WorkerSocket};
use super::progress::SharedProgress;
use super::worker::{WORKER_ARGUMENT, WORKER_VARIABLE};
use super::worker_process::WorkerProcess;
use crate::runner::connection::{Connection, WorkerError};
use crate::runner::wire::{Reply, Request};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

/// The longest line that is accepted from a worker. Only a program that is not a worker comes near.
const MAX_REPLY_BYTES: u64 = 1 << 30;

/// Makes worker processes, and waits until each is ready for requests.
pub(super) struct Starter {
    pub shared: Rc<SharedState>,
    /// The core that the user chose with `--pin`.
    pub pinned_core: Option<usize>,
    /// The path that this process's executable had when the run began.
    pub own_path: PathBuf,
    /// When that executable was written.
    pub own_time: Option<SystemTime>,
    /// The arguments for the user's `main` to see.
    pub user_arguments: Vec<OsString>,
}

impl Starter {
    /// Starts `executable` as a worker. One that `is_traced` notes which functions it runs.
    pub fn start(
        &self,
        executable: &BenchExecutable,
        is_traced: bool,
        timeout: Duration,
    ) -> Result<ProcessConnection, WorkerError> {
        let path = match &executable.path {
            Some(path) => path,
            None => self.own_executable()?,
        };
        let cannot_start =
            |error: io::Error| worker_aborted(format!("cannot start {}: {error}", path.display()));
        let (progress, progress_file) = SharedProgress::create().map_err(cannot_start)?;
        let replaced = &executable.replaced_files;
        let mut command = bench_command(replaced.first().map_or(path, |[_, seen_at]| seen_at));
        if !replaced.is_empty() {
            platform::replace_files(&mut command, replaced).map_err(cannot_start)?;
        }
        if executable.reads_variable {
            command.env(WORKER_VARIABLE, &progress_file.path);
        } else {
            command.arg(WORKER_ARGUMENT).arg(&progress_file.path);
        }
        if is_traced {
            command.env(&*platform::TRACE_VARIABLE.to_string_lossy(), "1");
        }
        let mut connection = self
            .spawn(command, progress, &progress_file.path)
            .map_err(cannot_start)?;
        connection.is_baseline = executable.path.is_some();
        connection.wait_for_hello(timeout.saturating_add(executable.setup_timeout()))?;
        if let Some(core) = self.pinned_core {
            platform::pin(connection.process_id(), core).map_err(cannot_start)?;
        }
        Ok(connection)
    }

    /// A path to this process's executable. Only Linux has one after a rebuild, and an emulator cannot
    /// open that.
    fn own_executable(&self) -> Result<&Path, WorkerError> {
        if cfg!(any(target_os = "linux", target_os = "android")) && !is_emulated() {
            Ok(platform::own_executable(&self.own_path))
        } else if modified_at(&self.own_path) == self.own_time {
            Ok(&self.own_path)
        } else {
            let cause = "the bench executable was rebuilt or removed during the run";
            Err(worker_aborted(cause.to_owned()))
        }
    }

    fn spawn(
        &self,
        mut command: Command,
        progress: SharedProgress,
        progress_path: &Path,
    ) -> io::Result<ProcessConnection> {
        command
            .args(&self.user_arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        self.shared.live_workers.set_temporary_folder(&mut command);
        // Under an emulator, the program that is started is not the bench executable.
        ProcessGroups::configure(&mut command, (!is_emulated()).then_some(&self.own_path));
        let socket = WorkerSocket::create(&mut command, progress_path, MAX_REPLY_BYTES)?;
        let mut child = command.spawn()?;
        let pipes = (child.stdout.take(), child.stderr.take());
        let process = WorkerProcess::Started(child);
        ProcessConnection::new(process, pipes, socket, progress, Rc::clone(&self.shared))
    }

    /// Has `parent`, which is waiting at a benchmark, fork a process that waits there too.
    pub fn fork(
        &self,
        parent: &mut ProcessConnection,
        timeout: Duration,
    ) -> Result<ProcessConnection, WorkerError> {
        let cannot_fork = |error: io::Error| worker_aborted(format!("cannot fork: {error}"));
        let (progress, progress_file) = SharedProgress::create().map_err(cannot_fork)?;
        let streams =
            SupervisorStreams::send_to(parent.socket(), MAX_REPLY_BYTES).map_err(cannot_fork)?;
        let request = Request::Fork {
            progress_file: progress_file.path.to_string_lossy().into_owned(),
        };
        let Reply::Forked(id) = parent.call(&request, timeout)? else {
            return Err(worker_aborted("it did not fork".to_owned()));
        };
        let mut connection = ProcessConnection::new(
            WorkerProcess::Forked(ForkedProcess::adopt(id).map_err(cannot_fork)?),
            (Some(streams.stdout), Some(streams.stderr)),
            streams.socket,
            progress,
            Rc::clone(&self.shared),
        )
        .map_err(cannot_fork)?;
        connection.wait_for_hello(timeout)?;
        Ok(connection)
    }
}

/// When the file at `path` was last written, if there is such a file.
pub(super) fn modified_at(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
