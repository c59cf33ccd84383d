//! A worker's process, whether the supervisor started it or another process forked it.

use super::child::kill_and_wait;
use super::platform::{ExitNotifier, ForkedProcess, ProcessGroup, ProcessGroups};
use std::io;
use std::process::{Child, ExitStatus};

/// A child of the supervisor that is a worker.
pub(super) enum WorkerProcess {
    Started(Child),
    Forked(ForkedProcess),
}

impl WorkerProcess {
    pub fn id(&self) -> u32 {
        match self {
            Self::Started(child) => child.id(),
            Self::Forked(fork) => fork.id(),
        }
    }

    pub fn exit_notifier(&self) -> io::Result<ExitNotifier> {
        match self {
            Self::Started(child) => ExitNotifier::new(child),
            Self::Forked(fork) => fork.exit_notifier(),
        }
    }

    /// Starts tracking its process group.
    pub fn add_to(&self, groups: &ProcessGroups) -> io::Result<ProcessGroup> {
        match self {
            Self::Started(child) => groups.add(child),
            Self::Forked(fork) => Ok(fork.add_to(groups)),
        }
    }

    /// Returns how it ended, or `None` if it is still running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        match self {
            Self::Started(child) => child.try_wait(),
            Self::Forked(fork) => fork.try_wait(),
        }
    }

    /// Kills it unless it has already ended, and waits until it is gone.
    pub fn kill_and_wait(&mut self) {
        match self {
            Self::Started(child) => kill_and_wait(child),
            Self::Forked(fork) => fork.kill_and_wait(),
        }
    }
}
