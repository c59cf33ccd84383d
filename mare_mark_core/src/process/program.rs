//! Describes how to start the program of an external command.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// The parts of an external command that do not depend on the benchmark's input.
pub(super) struct Program {
    pub path: PathBuf,
    /// The working directory, if it is not this process's.
    pub folder: Option<PathBuf>,
    /// Environment variables to set, on top of the inherited ones.
    pub env: Vec<(OsString, OsString)>,
    pub timeout: Option<Duration>,
}
