//! Why a command stopped, and the exit code that says so.

use super::{FAILURE, USAGE, streams};
use mare_mark::__command::StoreError;
use mare_mark::event::ReadError;
use std::io;
use std::process::Command;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    /// What was asked for cannot be done, however often it is tried.
    #[error("{0}")]
    Usage(String),
    /// Git or Cargo failed, or what they made is of no use.
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{name}: {source}")]
    Record { name: String, source: ReadError },
    #[error("cannot run `{program}`: {source}")]
    Launch { program: String, source: io::Error },
    #[error("cannot write to standard output: {0}")]
    Stdout(io::Error),
}

impl Error {
    pub fn launch(command: &Command, source: io::Error) -> Self {
        Self::Launch {
            program: command.get_program().to_string_lossy().into_owned(),
            source,
        }
    }

    /// Prints it, and gives its exit code.
    pub fn announce(&self) -> u8 {
        streams::tell(format_args!("error: {self}"));
        if matches!(self, Self::Usage(_)) {
            USAGE
        } else {
            FAILURE
        }
    }
}
