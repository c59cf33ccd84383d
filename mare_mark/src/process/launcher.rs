//! Starting workers from bench executables.

use super::WORKER_ARGUMENT;
use super::capture::{MAX_CAPTURED, Printed, Stream};
use super::connection::ProcessConnection;
use super::marks::Marks;
use super::platform::{self, Groups, Interrupts, Strays};
use super::venue::Venue;
use crate::model::OutcomeKind;
use crate::runner::connection::{Connection, Launcher, WorkerError};
use crate::runner::payload::Fault;
use crate::runner::wire::{Manifest, Reply, Request};
use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::{Rc, Weak};
use std::task::{Context, Waker};
use std::time::Duration;
use tokio::process::Command;
use tokio::runtime::Runtime;

/// How every worker of a run is started.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct WorkerSettings {
    /// Whether what workers print goes to standard error as it comes.
    pub forwards_output: bool,
    /// The one core that workers may run on.
    pub core: Option<usize>,
}

/// What the launcher shares with its workers' links.
pub(super) struct Shared {
    pub interrupts: RefCell<Interrupts>,
    pub groups: Groups,
    pub strays: Option<Strays>,
    /// How many workers have yet to be waited for.
    pub alive: Cell<usize>,
    pub printed: Rc<RefCell<Printed>>,
    pub runtime: Runtime,
}

/// The launcher of worker processes. From its creation on, Ctrl-C interrupts a call instead of ending this process.
pub(crate) struct ProcessLauncher<'w> {
    shared: Rc<Shared>,
    settings: WorkerSettings,
    own_path: PathBuf,
    /// That of the workers that are alive.
    venue: Weak<Venue>,
    /// The executables of the run's builds after the first, which is this process's own.
    pub baselines: Vec<PathBuf>,
    /// The command that runs this executable, as rebuilt, with the arguments that are added to it.
    rerun: &'w dyn Fn() -> Vec<String>,
}

impl<'w> ProcessLauncher<'w> {
    pub fn new(settings: WorkerSettings, rerun: &'w dyn Fn() -> Vec<String>) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let interrupts = RefCell::new(runtime.block_on(async { Interrupts::listen() })?);
        let own_path = std::env::current_exe()?;
        let groups = Groups::new(platform::own_executable(&own_path))?;
        let shared = Rc::new(Shared {
            interrupts,
            groups,
            strays: Strays::adopt(),
            alive: Cell::new(0),
            printed: Rc::default(),
            runtime,
        });
        Ok(Self {
            shared,
            settings,
            own_path,
            venue: Weak::new(),
            baselines: Vec::new(),
            rerun,
        })
    }

    /// Where the output of each worker goes when it ends.
    pub fn printed(&self) -> Rc<RefCell<Printed>> {
        Rc::clone(&self.shared.printed)
    }

    /// Whether the user has asked the run to stop, as far as any call has noticed.
    pub fn is_interrupted(&self) -> bool {
        self.shared
            .interrupts
            .borrow_mut()
            .has_come(&mut Context::from_waker(Waker::noop()))
    }

    /// Asks any bench executable what it offers.
    pub fn describe(&self, executable: &Path, timeout: Duration) -> Result<Manifest, WorkerError> {
        match self
            .start(executable, timeout)?
            .call(&Request::Describe, timeout)?
        {
            Reply::Manifest(manifest) => Ok(*manifest),
            _ => Err(aborted("it did not list its benchmarks".to_owned())),
        }
    }

    fn start(
        &self,
        executable: &Path,
        timeout: Duration,
    ) -> Result<ProcessConnection, WorkerError> {
        let refuse =
            |error: io::Error| aborted(format!("cannot start {}: {error}", executable.display()));
        let (marks, file) = Marks::create().map_err(refuse)?;
        let mut link = self.spawn(executable, marks, &file.0).map_err(refuse)?;
        link.greet(timeout)?;
        if let Some((core, id)) = self.settings.core.zip(link.id()) {
            platform::pin(id, core).map_err(refuse)?;
        }
        Ok(link)
    }

    fn spawn(
        &self,
        executable: &Path,
        marks: Marks,
        marks_path: &Path,
    ) -> io::Result<ProcessConnection> {
        let _context = self.shared.runtime.enter();
        let mut command = Command::new(executable);
        command
            .arg(WORKER_ARGUMENT)
            .arg(marks_path)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let socket = platform::prepare_worker(&mut command, &self.own_path, marks_path)?;
        let mut child = command.spawn()?;
        let group = self.shared.groups.adopt(&child)?;
        let forwards = self.settings.forwards_output;
        let streams = [
            Stream::new(child.stdout.take(), MAX_CAPTURED, forwards),
            Stream::new(child.stderr.take(), MAX_CAPTURED, forwards),
        ];
        Ok(ProcessConnection::new(
            Rc::clone(&self.shared),
            child,
            group,
            socket,
            streams,
            marks,
        ))
    }
}

fn aborted(cause: String) -> WorkerError {
    WorkerError::Failed(Box::new(Fault::new(OutcomeKind::Aborted, cause)))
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
        // Chosen first, since a worker's greeting draws the supervisor to the idle core that it started on. Rounds that
        // hopped between cores left both half idle and clocked down, and times read up to 70 % too long.
        let venue = self
            .venue
            .upgrade()
            .unwrap_or_else(|| Rc::new(Venue::new(self.settings.core)));
        self.venue = Rc::downgrade(&venue);
        venue.leave();
        let mut link = self.start(executable, timeout)?;
        venue.attend();
        link.meet_at(venue);
        Ok(Box::new(link))
    }

    fn replay_command(&mut self, token: &str) -> Option<Vec<String>> {
        Some(
            [
                (self.rerun)(),
                vec!["--replay".to_owned(), token.to_owned()],
            ]
            .concat(),
        )
    }
}
