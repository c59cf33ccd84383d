//! Stand-ins for the items of the `linux` module, on the systems that lack its features.

use super::{ExitNotifier, ProcessGroup, ProcessGroups, WorkerSocket};
use crate::model::Memory;
use crate::runner::payload::Activity;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{ChildStderr, ChildStdout, Command, ExitStatus};
use std::time::Duration;

pub(crate) fn cores() -> io::Result<Vec<usize>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn pin(_process: u32, _core: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn replace_files(_command: &mut Command, pairs: &[[PathBuf; 2]]) -> io::Result<()> {
    can_replace_files(pairs)
}

pub(crate) fn can_replace_files(_pairs: &[[PathBuf; 2]]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn current_core() -> Option<u32> {
    None
}

pub(crate) fn private_memory_bytes(_process: u32) -> Option<u64> {
    None
}

pub(crate) fn reset_peak_memory(_process: u32) -> bool {
    false
}

pub(crate) fn peak_memory(_process: u32) -> Option<Memory> {
    None
}

pub(crate) fn has_written_files(_process: u32) -> bool {
    false
}

pub(crate) fn shorten_time_slices() {}

pub(crate) fn core_wait() -> Option<Duration> {
    None
}

pub(crate) fn activity() -> Option<Activity> {
    None
}

pub(crate) struct ThreadWatch;

impl ThreadWatch {
    pub fn new(_worker: u32) -> Self {
        Self
    }

    pub fn reading(&self) -> u64 {
        0
    }
}

pub(crate) enum BackgroundThreads {}

impl BackgroundThreads {
    pub fn of(_worker: u32) -> Option<Self> {
        None
    }

    pub fn running_count(&self) -> usize {
        match *self {}
    }

    pub fn are_stopped(&self) -> bool {
        match *self {}
    }

    pub fn cpu_time(&self) -> Duration {
        match *self {}
    }

    pub fn stop(&self) {}

    pub fn resume(&self) {}
}

pub(crate) enum PinGuard {}

impl PinGuard {
    pub fn pin_to(_core: u32) -> Option<Self> {
        None
    }
}

pub(crate) enum Orphans {}

impl Orphans {
    pub fn adopt() -> Option<Self> {
        None
    }

    pub fn kill_all(&self, _spared: &[u32]) {}
}

/// Returns `false`, because only Linux can tell.
pub fn holds_file_lock() -> bool {
    false
}

pub(crate) fn holds_only_memory(_socket: &File) -> bool {
    false
}

pub(crate) fn write_count() -> Option<u64> {
    None
}

pub(crate) fn page_faults() -> u64 {
    0
}

#[derive(Clone, Copy, Default)]
pub(crate) struct MemoryUse {
    pub anonymous_bytes: u64,
    pub proportional_bytes: u64,
    pub shared_bytes: u64,
    pub unshared_bytes: u64,
}

impl MemoryUse {
    pub fn of(_process: u32) -> Option<Self> {
        None
    }
}

pub(crate) fn fork_for_supervisor() -> io::Result<Option<u32>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) enum ForkedProcess {}

impl ForkedProcess {
    pub fn adopt(_id: u32) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn id(&self) -> u32 {
        match *self {}
    }

    pub fn exit_notifier(&self) -> io::Result<ExitNotifier> {
        match *self {}
    }

    pub fn add_to(&self, _groups: &ProcessGroups) -> ProcessGroup {
        match *self {}
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        match *self {}
    }

    pub fn kill_and_wait(&mut self) {}
}

#[allow(dead_code, reason = "it is made only on Linux")]
pub(crate) struct SupervisorStreams {
    pub socket: WorkerSocket,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl SupervisorStreams {
    pub fn send_to(_parent: &WorkerSocket, _max_reply_bytes: u64) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub(crate) enum WorkerStreams {}

impl WorkerStreams {
    #[allow(clippy::ptr_arg, reason = "the function on Linux appends to it")]
    pub fn receive(_socket: &File, _line: &mut Vec<u8>) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub fn install(self) -> io::Result<File> {
        match self {}
    }
}
