//! Keeps track of the workers that are alive, so that the processes that they started can be killed
//! with them.

use super::child::kill_and_wait;
use super::platform::{Orphans, ProcessGroup, ProcessGroups};
use std::cell::Cell;
use std::io;
use std::path::Path;
use std::process::Child;

/// The worker processes of a run that have been started and not yet killed.
pub(super) struct LiveWorkers {
    groups: ProcessGroups,
    /// Finds processes that have escaped their worker's group. It is `None` where the system cannot.
    orphans: Option<Orphans>,
    count: Cell<usize>,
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
        })
    }

    /// Adds a worker that has just been started. Pass the result to [`kill`](Self::kill) later.
    pub fn add(&self, worker: &Child) -> io::Result<ProcessGroup> {
        let group = self.groups.add(worker)?;
        self.count.set(self.count.get() + 1);
        Ok(group)
    }

    /// Kills a worker and the processes in its group. If it was the last worker alive, this also
    /// kills the processes that have escaped from the group of any worker.
    pub fn kill(&self, worker: &mut Child, group: ProcessGroup) {
        self.groups.kill(group);
        // The user's code may have moved the worker itself out of its group.
        kill_and_wait(worker);
        self.count.set(self.count.get() - 1);
        if let (0, Some(orphans)) = (self.count.get(), &self.orphans) {
            orphans.kill_all();
        }
    }
}
