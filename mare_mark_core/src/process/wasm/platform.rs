//! The answers of WebAssembly to what the command line asks of an operating system.

#[path = "../platform/machine.rs"]
mod machine;

use machine::Machine;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The variable that lists the folders of shared libraries. It is read only where there are processes.
pub(crate) const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// Returns a random number that stands for the id of this process, which WebAssembly does not reveal.
pub(crate) fn id() -> u32 {
    static ID: LazyLock<u32> = LazyLock::new(|| RandomState::new().hash_one(()) as u32);
    *ID
}

/// Describes the machine. The runner hides everything about the real one.
pub(crate) fn machine() -> Machine {
    Machine {
        os: env!("MARE_MARK_BUILD_TARGET").to_owned(),
        hostname: None,
        cpu: None,
        frequency_policy: None,
        clock: "monotonic".to_owned(),
    }
}

pub(crate) fn cores() -> io::Result<Vec<usize>> {
    Err(io::Error::other("WebAssembly cannot choose a core"))
}

pub(crate) fn pin(_process: u32, _core: usize) -> io::Result<()> {
    cores().map(drop)
}

pub(crate) fn own_executable(path: &Path) -> &Path {
    path
}

pub(crate) fn can_replace_files(_pairs: &[[PathBuf; 2]]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn stop_catching_interrupts() {}

/// Leaves standard output as it is, because WASI cannot duplicate a file descriptor.
pub struct StdoutDiversion;

impl StdoutDiversion {
    pub(crate) fn begin() -> io::Result<Self> {
        Ok(Self)
    }

    /// Ends the diversion.
    pub fn end(self) -> io::Result<()> {
        Ok(())
    }
}
