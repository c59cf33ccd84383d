//! Finds this process's executable, open files and folders on Unix, and diverts its output.

use super::sys::{self, StandardStream};
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::{env, fs};

const IS_LINUX: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// A folder whose files are kept in memory and never written to a disk, if the system has one.
pub(crate) const MEMORY_FOLDER: Option<&str> = if IS_LINUX { Some("/dev/shm") } else { None };

/// The library search path variable, in which Cargo lists the folders that it built into.
pub(crate) const LIBRARY_PATH: &str = if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// Sends everything that is written to standard output to standard error, until it is ended.
pub struct StdoutDiversion {
    original: OwnedFd,
}

impl StdoutDiversion {
    pub(crate) fn begin() -> io::Result<Self> {
        let original = io::stdout().as_fd().try_clone_to_owned()?;
        sys::redirect(StandardStream::Output, io::stderr().as_fd())?;
        Ok(Self { original })
    }

    /// Restores standard output. If this value is dropped instead, the diversion stays.
    pub fn end(self) -> io::Result<()> {
        let _ = io::stdout().flush();
        sys::redirect(StandardStream::Output, self.original.as_fd())
    }
}

/// A path to the running executable, which was at `path` earlier. On Linux the result is valid even
/// after a rebuild has replaced the file.
pub(crate) fn own_executable(path: &Path) -> &Path {
    let is_replaced =
        IS_LINUX && !(env::current_exe().is_ok_and(|now| now == path) && path.exists());
    if is_replaced {
        Path::new("/proc/self/exe")
    } else {
        path
    }
}

/// How many file descriptors this process has open, if the system can tell.
pub(crate) fn open_files() -> Option<u32> {
    let folder = if IS_LINUX { "/proc/self/fd" } else { "/dev/fd" };
    fs::read_dir(folder).ok()?.count().try_into().ok()
}
