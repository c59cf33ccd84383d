//! Describes a Windows machine, finds this process's executable and folders, and diverts its output.

use super::sys::StandardHandle;
use crate::process::platform::machine::Machine;
use std::env;
use std::io::{self, Write};
use std::path::Path;

/// Windows has no folder whose files are kept only in memory.
pub(crate) const MEMORY_FOLDER: Option<&str> = None;

/// The library search path variable, in which Cargo lists the folders that it built into.
pub(crate) const LIBRARY_PATH: &str = "PATH";

/// Whether [`at_exit`] works on this system. Windows runs no hook when a program calls `exit`.
pub const HAS_EXIT_HOOKS: bool = false;

/// Does nothing; see [`HAS_EXIT_HOOKS`].
pub fn at_exit(_hook: Box<dyn FnOnce() -> Option<u8> + Send>) {}

/// Does nothing, because Ctrl-C is caught only while a listener exists.
pub(crate) fn stop_catching_interrupts() {}

/// Sends everything that Rust code or a child process writes to standard output to standard error,
/// until it is ended.
pub struct StdoutDiversion {
    original: StandardHandle,
}

impl StdoutDiversion {
    pub(crate) fn begin() -> io::Result<Self> {
        let original = StandardHandle::output();
        StandardHandle::error().set_as_output()?;
        Ok(Self { original })
    }

    /// Restores standard output. If this value is dropped instead, the diversion stays.
    pub fn end(self) -> io::Result<()> {
        let _ = io::stdout().flush();
        self.original.set_as_output()
    }
}

/// Returns `path`, because Windows does not let a rebuild replace a running executable.
pub(crate) fn own_executable(path: &Path) -> &Path {
    path
}

/// Returns `None`, because open files are counted only on Unix.
pub(crate) fn open_files() -> Option<u32> {
    None
}

/// Does nothing, because Windows allows millions of handles.
pub(crate) fn allow_open_files(_count: usize) {}

/// Describes the machine that this process runs on.
pub(crate) fn machine() -> Machine {
    Machine {
        os: "Windows".to_owned(),
        hostname: env::var("COMPUTERNAME").ok(),
        cpu: env::var("PROCESSOR_IDENTIFIER").ok(),
        // As on a Unix that has no governor to read. An unknown policy would match no other run's.
        frequency_policy: Some("unmanaged".to_owned()),
        clock: "QueryPerformanceCounter".to_owned(),
    }
}
