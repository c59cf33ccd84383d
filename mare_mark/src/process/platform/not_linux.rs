//! Stand-ins for the items of the `linux` module, on systems that can neither pin a thread to a
//! core nor adopt orphaned processes.

use std::io;

pub(crate) fn cores() -> io::Result<Vec<usize>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn pin(_process: u32, _core: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn current_core() -> Option<u32> {
    None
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
