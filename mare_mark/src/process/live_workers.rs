//! Keeps track of the workers that are alive, so that the processes that they started can be killed
//! with them.

use super::platform::{Orphans, ProcessGroup, ProcessGroups};
use super::worker_process::WorkerProcess;
use std::cell::{Cell, RefCell};
use std::io;
use std::path::Path;

/// The worker processes of a run that have been started and not yet killed.
pub(super) struct LiveWorkers {
    groups: ProcessGroups,
    /// Finds processes that have escaped their worker's group. It is `None` where the system cannot.
    orphans: Option<Orphans>,
    count: Cell<usize>,
    /// The ids of those that only wait to fork others. No orphan is theirs.
    waiting: RefCell<Vec<u32>>,
}

impl LiveWorkers {
    pub fn new(own_executable: &Path) -> io::Result<Self> {
        // `groups` may start the process that kills the workers if the supervisor dies. It is started
        // before `Orphans::adopt`, which spares only the children that exist by then.
        let groups = ProcessGroups::new(own_executable)?;
        Ok(Self {
            groups,
            orphans: Orphans::adopt(),
            count: Cell::new(0),
            waiting: RefCell::default(),
        })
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
    }
}
