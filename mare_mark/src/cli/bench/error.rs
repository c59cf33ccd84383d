//! How a bench executable ends: its exit codes, and the errors that stop it.

use super::console;
use crate::model::Problems;
use crate::report::plain;
use crate::runner::schedule::ReplayError;
use crate::store::StoreError;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Success = 0,
    /// A failed benchmark, an I/O error, or a gate with nothing to judge.
    Failure = 1,
    /// Wrong arguments or an invalid plan.
    Usage = 2,
    Regression = 3,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    /// Also `--help`.
    #[error(transparent)]
    Arguments(#[from] clap::Error),
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Invalid(#[from] Problems),
    #[error(transparent)]
    Replay(#[from] ReplayError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    #[error("cannot write to standard output: {0}")]
    Stdout(io::Error),
    #[error("cannot start workers: {0}")]
    Workers(io::Error),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Tells the user, and gives the exit code.
    pub fn report(self) -> Exit {
        match &self {
            // A closed stream has no reader to disappoint.
            Self::Arguments(error) => _ = error.print(),
            Self::Invalid(problems) => {
                problems.iter().for_each(|problem| {
                    console::say(&format!("error: {}", plain(&problem.to_string())))
                });
            }
            other => console::say(&format!("error: {}", plain(&other.to_string()))),
        }
        match self {
            Self::Arguments(error) if !error.use_stderr() => Exit::Success,
            Self::Arguments(_) | Self::Usage(_) | Self::Invalid(_) | Self::Replay(_) => Exit::Usage,
            Self::Store(_) | Self::Write(..) | Self::Stdout(_) | Self::Workers(_) => Exit::Failure,
            Self::Interrupted => Exit::Interrupted,
        }
    }
}
