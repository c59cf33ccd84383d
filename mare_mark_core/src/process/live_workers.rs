//! Keeps track of the workers that are alive, so that the processes that they started and the
//! temporary files that they made go with them.

#[cfg(unix)]
use super::cleaner::FOLDER_VARIABLE;
use super::emulator::bench_command;
use super::platform::{self, Orphans, ProcessGroup, ProcessGroups};
#[cfg(unix)]
use super::temporary_folder::TemporaryFolder;
use super::worker_process::WorkerProcess;
use std::cell::{Cell, RefCell};
use std::io;
use std::path::Path;
use std::process::Command;

/// The most descriptors that the supervisor holds for one worker: a socket, two pipes, and both ends of
/// a pipe that tells when it has ended.
const DESCRIPTORS_PER_WORKER: usize = 5;
/// The descriptors that are allowed for everything else.
const OTHER_DESCRIPTORS: usize = 128;

/// The worker processes of a run that have been started and not yet killed.
pub(super) struct LiveWorkers {
    /// It is dropped before `groups`, whose cleaner removes it if the supervisor is killed first.
    #[cfg(unix)]
    temporary_folder: Option<TemporaryFolder>,
    groups: ProcessGroups,
    /// Finds processes that have escaped their worker's group. It is `None` where the system cannot.
    orphans: Option<Orphans>,
    count: Cell<usize>,
    /// The ids of those that only wait to fork others. No orphan is theirs.
    waiting: RefCell<Vec<u32>>,
}

impl LiveWorkers {
    pub fn new(own_executable: &Path) -> io::Result<Self> {
        let mut cleaner = bench_command(own_executable);
        #[cfg(unix)]
        let folder = TemporaryFolder::choose_path();
        #[cfg(unix)]
        cleaner.env(FOLDER_VARIABLE, &folder);
        // `groups` may start the process that kills the workers if the supervisor dies. It is started
        // before `Orphans::adopt`, which spares only the children that exist by then.
        let groups = ProcessGroups::new(&mut cleaner)?;
        Ok(Self {
            // The folder is made only once there is a cleaner to remove it.
            #[cfg(unix)]
            temporary_folder: TemporaryFolder::create(folder).ok(),
            groups,
            orphans: Orphans::adopt(),
            count: Cell::new(0),
            waiting: RefCell::default(),
        })
    }

    /// Has `command` use the workers' temporary folder.
    pub fn set_temporary_folder(&self, _command: &mut Command) {
        #[cfg(unix)]
        if let Some(folder) = &self.temporary_folder {
            _command.env("TMPDIR", &folder.path);
        }
    }

    /// Whether a process that a worker forks and abandons becomes a child of this process.
    pub fn adopts_orphans(&self) -> bool {
        self.orphans.is_some()
    }

    /// Records whether the worker with this id only waits to fork others.
    pub fn set_waiting(&self, worker: u32, is_waiting: bool) {
        let mut waiting = self.waiting.borrow_mut();
        waiting.retain(|&id| id != worker);
        waiting.extend(is_waiting.then_some(worker));
    }

    /// Adds a worker that has just been started. Pass the result to [`kill`](Self::kill) later.
    pub fn add(&self, worker: &WorkerProcess) -> io::Result<ProcessGroup> {
        let group = worker.add_to(&self.groups)?;
        self.count.set(self.count.get() + 1);
        platform::allow_open_files(OTHER_DESCRIPTORS + DESCRIPTORS_PER_WORKER * self.count.get());
        Ok(group)
    }

    /// Kills a worker and the processes in its group. If the others are all waiting to fork, this
    /// also kills the processes that have escaped from the group of any worker.
    pub fn kill(&self, worker: &mut WorkerProcess, group: ProcessGroup) {
        self.groups.kill(group);
        // The user's code may have moved the worker itself out of its group.
        worker.kill_and_wait();
        self.set_waiting(worker.id(), false);
        self.count.set(self.count.get() - 1);
        let waiting = self.waiting.borrow();
        if let Some(orphans) = &self.orphans
            && self.count.get() == waiting.len()
        {
            orphans.kill_all(&waiting);
        }
        #[cfg(unix)]
        if let (0, Some(folder)) = (self.count.get(), &self.temporary_folder) {
            folder.remove_random_names();
        }
    }
}
