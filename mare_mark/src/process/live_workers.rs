//! Keeps track of the workers that are alive, so that no process outlives the worker that started
//! it.

use super::child::kill_and_wait;
use super::platform::{Orphans, ProcessGroup, ProcessGroups};
use std::cell::Cell;
use std::io;
use std::path::Path;
use std::process::Child;

/// The worker processes of a run that have been started and not yet killed.
pub(super) struct LiveWorkers {
    groups: ProcessGroups,
    orphans: Option<Orphans>,
    count: Cell<usize>,
}

impl LiveWorkers {
    pub fn new(own_executable: &Path) -> io::Result<Self> {
        // `groups` may start a helper process. It must exist first, or it would pass for an orphan.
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
    /// kills the processes that have left any worker's group.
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
