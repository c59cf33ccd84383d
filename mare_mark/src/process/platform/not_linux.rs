//! Stand-ins for the items of the `linux` module, on the systems that lack its features.

use crate::runner::payload::Activity;
use std::io;
use std::time::Duration;

pub(crate) fn cores() -> io::Result<Vec<usize>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn pin(_process: u32, _core: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn current_core() -> Option<u32> {
    None
}

pub(crate) fn private_memory_bytes(_process: u32) -> Option<u64> {
    None
}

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

    pub fn kill_all(&self) {}
}
