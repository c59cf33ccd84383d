//! Provides the schedule with worker processes from the bench executables of a run.

use super::capture::CapturedOutput;
use super::connection::{ProcessConnection, SharedState};
use super::emulator::is_emulated;
use super::executable::{BenchExecutable, reads_worker_variable};
use super::faults::worker_aborted;
use super::fork_server::ForkServer;
use super::inspector::ExecutableInspector;
use super::live_workers::LiveWorkers;
use super::main_connection::MainConnection;
use super::platform::{self, Interrupts};
use super::setup_pool::SetupPool;
use super::setup_process::NewWorker;
use super::shared_core::SharedCore;
use super::starter::{Starter, modified_at};
use super::turns::Turns;
use crate::model::Build;
use crate::model::CasePlan;
use crate::runner::connection::{
    Connection, Inspector, Launcher, OpenedWorker, SetupTime, StartOrder, WorkerError,
};
use crate::runner::wire::{Job, Manifest, Reply, Request};
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};
use std::{env, io};

/// A case's setup is slow if each of its workers would spend this long in `main`. Below that, a
/// fresh process costs little more than the rest of a round, and is better evidence than a fork.
const SLOW_SETUP_NS: u64 = 10_000_000;

/// The settings that apply to every worker of a run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct WorkerSettings {
    /// Whether what workers print is also copied to standard error as it arrives.
    pub forwards_output: bool,
    /// The only core that workers may run on, if the user chose one with `--pin`.
    pub core: Option<usize>,
}

/// Starts each worker as a process of its own. Where the user's `main` is slow, it forks them.
///
/// Once a launcher has been created, Ctrl-C no longer ends this process. It makes calls to workers
/// fail with [`WorkerError::Interrupted`] instead.
pub(crate) struct ProcessLauncher<'w> {
    /// The run's builds, of which the first is this process's own executable.
    builds: Vec<(BenchExecutable, SetupPool)>,
    starter: Starter,
    /// The core that the live workers share. A new one is chosen after they have all ended.
    shared_core: Weak<SharedCore>,
    /// The ids of the cases whose setup is slow in any build.
    slow_cases: HashSet<String>,
    /// Whether the workers of any case may be forked.
    may_fork: bool,
    /// Whether the workers of the present case may be forked.
    may_share_setups: bool,
    /// How many workers of the present case have been forked.
    forked_workers: u64,
    fork_server: ForkServer,
    setup_time: SetupTime,
    inspector: ExecutableInspector,
    /// Returns the command line that rebuilds and runs this executable. Arguments can be appended.
    rerun_command: &'w dyn Fn() -> Vec<String>,
}

impl<'w> ProcessLauncher<'w> {
    /// `manifest` is that of this process's own executable.
    pub fn new(
        settings: WorkerSettings,
        manifest: &Manifest,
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
            has_exit_hung: Cell::new(false),
        });
        let mut inspector = ExecutableInspector::default();
        inspector.add_build(platform::own_executable(&own_path), platform::CAN_INSPECT);
        let main = manifest.main.clone();
        let mut launcher = Self {
            builds: Vec::new(),
            may_fork: shared.live_workers.adopts_orphans()
                && !is_emulated()
                && !writes_profile_at_exit(&manifest.build),
            starter: Starter {
                shared,
                pinned_core: settings.core,
                own_time: modified_at(&own_path),
                own_path,
                user_arguments: match main {
                    Some(_) => env::args_os().skip(1).collect(),
                    None => Vec::new(),
                },
            },
            shared_core: Weak::new(),
            slow_cases: HashSet::new(),
            may_share_setups: false,
            forked_workers: 0,
            fork_server: ForkServer::default(),
            setup_time: SetupTime::default(),
            inspector,
            rerun_command,
        };
        launcher.add_build(BenchExecutable {
            path: None,
            replaced_files: Vec::new(),
            reads_variable: main.is_some(),
            listing_time: Duration::from_nanos(main.as_ref().map_or(0, |it| it.total_ns)),
            main,
        });
        Ok(launcher)
    }

    /// Whether a worker reaches its benchmark by running the user's `main`.
    fn runs_user_main(&self) -> bool {
        self.builds[0].0.main.is_some()
    }

    fn add_build(&mut self, executable: BenchExecutable) {
        for (case, ns) in executable.main.iter().flat_map(|it| &it.setup_ns) {
            if *ns >= SLOW_SETUP_NS {
                self.slow_cases.insert(case.clone());
            }
        }
        self.builds.push((executable, SetupPool::default()));
    }

    /// Has the workers of these cases forked, where that is possible. The cases are in the order in
    /// which they run. Such workers all have the same addresses, so they must not be timed.
    pub fn fork_workers_of(&mut self, cases: &[CasePlan]) {
        if self.may_fork && !self.runs_user_main() {
            self.fork_server = ForkServer::new(cases);
        }
    }

    /// The buffer to which each worker's output is added when that worker ends.
    pub fn captured_output(&self) -> Rc<RefCell<CapturedOutput>> {
        Rc::clone(&self.starter.shared.output)
    }

    /// Whether the user has asked the run to stop.
    pub fn is_interrupted(&self) -> bool {
        self.starter.shared.interrupts.has_arrived()
    }

    /// Adds a bench executable as the next build, and asks it which benchmarks it has. It is added
    /// even if it cannot answer. Its workers find the first of each of `replaced_files` at the second.
    pub fn add_baseline(
        &mut self,
        path: &Path,
        replaced_files: Vec<[PathBuf; 2]>,
        timeout: Duration,
    ) -> Result<Manifest, WorkerError> {
        let mut executable = BenchExecutable {
            path: Some(PathBuf::from(path)),
            replaced_files,
            reads_variable: self.runs_user_main() && reads_worker_variable(path),
            ..BenchExecutable::default()
        };
        let started = Instant::now();
        let described = self.describe(&executable, timeout);
        self.inspector
            .add_build(path, described.as_ref().is_ok_and(|it| it.1));
        let manifest = described.map(|it| it.0);
        executable.listing_time = started.elapsed();
        executable.main = manifest.as_ref().ok().and_then(|it| it.main.clone());
        self.add_build(executable);
        manifest
    }

    /// Returns the executable's manifest, and whether its workers can be inspected.
    fn describe(
        &self,
        executable: &BenchExecutable,
        timeout: Duration,
    ) -> Result<(Manifest, bool), WorkerError> {
        let mut connection = self.starter.start(executable, false, timeout)?;
        match connection.call(&Request::Describe, timeout)? {
            Reply::Manifest(manifest) => Ok((*manifest, connection.can_be_inspected)),
            _ => Err(worker_aborted("it did not list its benchmarks".to_owned())),
        }
    }

    /// Returns the core for the next worker, and frees the supervisor to start a process.
    ///
    /// The core is chosen before the worker starts, because the worker's first line tends to wake
    /// the supervisor on the idle core that the worker started on. Rounds would then alternate
    /// between two cores and leave both half idle and clocked down, which makes times up to 70 %
    /// too long.
    fn choose_core(&mut self) -> Rc<SharedCore> {
        let core = self
            .shared_core
            .upgrade()
            .unwrap_or_else(|| Rc::new(SharedCore::choose(self.starter.pinned_core)));
        self.shared_core = Rc::downgrade(&core);
        core.unpin_supervisor();
        core
    }

    fn start(
        &mut self,
        build: usize,
        is_traced: bool,
        timeout: Duration,
    ) -> Result<ProcessConnection, WorkerError> {
        let core = self.choose_core();
        let mut connection = self
            .starter
            .start(&self.builds[build].0, is_traced, timeout)?;
        connection.share_core(core);
        Ok(connection)
    }

    /// Makes a worker that runs the user's `main` as far as the benchmark of `job`, or that is
    /// forked from a process which has done so.
    fn open_in_main(
        &mut self,
        build: usize,
        mut job: Job,
        (start_timeout, timeout): (Duration, Duration),
    ) -> Result<(MainConnection, Reply), WorkerError> {
        let (started, core) = (Instant::now(), self.choose_core());
        let will_be_compared = build == 0 && self.builds.len() > 1 && self.forked_workers == 0;
        let (executable, pool) = &mut self.builds[build];
        let main = executable.main.as_ref();
        job.calls_other_closures = main.is_some_and(|it| it.needs_closures);
        let is_slow = self.slow_cases.contains(&job.case);
        let shares = is_slow && self.may_share_setups && main.is_some() && !pool.cannot_fork;
        let (mut worker, reply) = if shares {
            // The first run of `main` for a case is traced at once, which saves running it again.
            if job.is_traced || (will_be_compared && !pool.current.is_running()) {
                pool.require_traced();
            }
            let process = &mut pool.current;
            match process.new_worker(&self.starter, executable, &job, start_timeout)? {
                NewWorker::Forked(mut fork) => {
                    self.forked_workers += 1;
                    self.setup_time.add(started.elapsed());
                    fork.share_core(core);
                    let mut fork = MainConnection::new(fork, Duration::ZERO);
                    let reply = fork.call(&Request::Open(job), timeout)?;
                    return Ok((fork, reply));
                }
                NewWorker::Itself(mut worker, reply) => {
                    pool.cannot_fork = true;
                    worker.process.share_core(core);
                    (worker, reply)
                }
            }
        } else {
            let mut process = self
                .starter
                .start(executable, job.is_traced, start_timeout)?;
            process.share_core(core);
            let mut worker = MainConnection::new(process, executable.setup_timeout());
            let reply = worker.call(&Request::Open(job), timeout)?;
            (worker, reply)
        };
        if is_slow {
            self.setup_time.add(started.elapsed());
            worker.cleanup_time = Some(self.setup_time.clone());
        }
        Ok((worker, reply))
    }
}

/// Whether a build counts what it runs, for coverage or for profile-guided optimisation. It writes the
/// counts as it exits, which a forked worker never does: the exit handlers are its parent's.
fn writes_profile_at_exit(build: &Build) -> bool {
    let flags = build.flags.as_deref().unwrap_or_default();
    flags.contains("-Cprofile-generate")
        || flags.contains("-Cinstrument-coverage")
        || env::var_os("LLVM_PROFILE_FILE").is_some()
}

impl<'l> Launcher<'l> for ProcessLauncher<'_> {
    fn launch(
        &mut self,
        build: usize,
        timeout: Duration,
    ) -> Result<Box<dyn Connection + 'l>, WorkerError> {
        Ok(Box::new(self.start(build, false, timeout)?))
    }

    fn open(
        &mut self,
        build: usize,
        job: Job,
        (start_timeout, timeout): (Duration, Duration),
    ) -> Result<OpenedWorker<'l>, WorkerError> {
        if self.runs_user_main() {
            let (worker, reply) = self.open_in_main(build, job, (start_timeout, timeout))?;
            return Ok((Box::new(worker), reply));
        }
        let executable = &self.builds[build].0;
        let mut worker =
            match (self.fork_server).fork(&self.starter, executable, &job.case, start_timeout) {
                Some(fork) => fork,
                None => self.start(build, job.is_traced, start_timeout)?,
            };
        let timeout = timeout.saturating_add(self.builds[build].0.setup_timeout());
        let reply = worker.call(&Request::Open(job), timeout)?;
        Ok((Box::new(worker), reply))
    }

    fn begin_case(&mut self, may_share_setups: bool) {
        self.may_share_setups = may_share_setups && self.may_fork;
        self.forked_workers = 0;
        for (_, pool) in &mut self.builds {
            pool.begin_case();
        }
    }

    fn forked_workers(&self) -> u64 {
        self.forked_workers
    }

    fn may_have_written_files(&self) -> bool {
        self.builds.iter().any(|(_, pool)| pool.current.has_written)
    }

    fn renew_setups(&mut self, order: StartOrder) {
        let started = Instant::now();
        for (_, pool) in &mut self.builds {
            pool.renew(order);
        }
        self.setup_time.add(started.elapsed());
    }

    fn stop_sharing_setups(&mut self) -> bool {
        let (started, mut was_sharing) = (Instant::now(), self.forked_workers > 0);
        for (_, pool) in &mut self.builds {
            was_sharing |= !pool.is_empty() || pool.current.is_used;
            *pool = SetupPool::default();
        }
        self.setup_time.add(started.elapsed());
        std::mem::take(&mut self.may_share_setups) && was_sharing
    }

    fn setup_time(&self) -> SetupTime {
        self.setup_time.clone()
    }

    fn inspector(&mut self) -> Option<&mut dyn Inspector> {
        // An emulator runs its own translation of the code, which breakpoints and samples would miss.
        (!is_emulated()).then_some(&mut self.inspector)
    }

    fn replay_command(&mut self, token: &str) -> Option<Vec<String>> {
        let mut command = (self.rerun_command)();
        command.push("--replay".to_owned());
        command.push(token.to_owned());
        Some(command)
    }
}
