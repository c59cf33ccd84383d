//! Kills the processes that a worker started and that left its process group, as daemons do.
//!
//! Killing the worker's group misses them. But Linux can make the supervisor the parent of every
//! descendant whose own parent has died, so they can be found among the supervisor's children.

use super::children::own_children;
use crate::process::platform::unix::sys;

/// While this value lives, this process becomes the parent of each of its orphaned descendants.
pub(crate) struct Orphans {
    /// The children that this process had before it started any worker. They are never killed.
    earlier_children: Vec<u32>,
}

impl Orphans {
    /// Starts adopting orphans. Returns `None` if the system cannot list this process's children or
    /// cannot hand orphans to it.
    pub fn adopt() -> Option<Self> {
        let earlier_children = own_children()?;
        sys::set_child_subreaper(true).ok()?;
        Some(Self { earlier_children })
    }

    /// Kills every adopted process and its descendants, apart from the children in `spared`.
    ///
    /// Call it only when no worker is alive, because nothing tells which worker an orphan came
    /// from.
    pub fn kill_all(&self, spared: &[u32]) {
        // When an orphan dies, this process adopts its children, so the list is read again until
        // there is nothing left to kill.
        loop {
            let mut has_killed = false;
            for child in own_children().unwrap_or_default() {
                // A child's id cannot be reused until the child has been waited for, so the signal
                // cannot reach an unrelated process.
                has_killed |= !self.earlier_children.contains(&child)
                    && !spared.contains(&child)
                    && sys::kill_process(child).is_ok()
                    && sys::reap(child).is_ok();
            }
            if !has_killed {
                return;
            }
        }
    }
}

impl Drop for Orphans {
    fn drop(&mut self) {
        // The same call succeeded in `adopt`, so it does not fail here.
        let _ = sys::set_child_subreaper(false);
    }
}
