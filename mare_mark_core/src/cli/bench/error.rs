//! The exit codes of a bench executable, and the errors that stop it.

use super::console;
use crate::cli::command_line::SyntaxError;
use crate::model::Problems;
use crate::report::plain;
use crate::runner::schedule::ReplayError;
use crate::store::StoreError;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    Success = 0,
    /// A benchmark failed, there was an I/O error, or the gate had nothing to compare.
    Failure = 1,
    /// The arguments are wrong, or the plan is invalid.
    Usage = 2,
    /// The gate found a benchmark that has become slower.
    Regression = 3,
    /// A strict gate found no regression, but could not clear every benchmark.
    NotCleared = 4,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// A reason to stop before the run is done.
#[cfg_attr(test, derive(Debug))]
pub(super) enum Error {
    /// The user asked for this help text. It stops the run as an error does, but with success.
    Help(String),
    /// The command line does not fit the table of options.
    Syntax(SyntaxError),
    /// The options ask for something that cannot be done.
    Usage(String),
    /// The cases or the protocol are invalid.
    InvalidPlan(Problems),
    Replay(ReplayError),
    Store(StoreError),
    /// The file at this path cannot be written.
    Write(PathBuf, io::Error),
    Stdout(io::Error),
    /// Workers cannot be started.
    Workers(io::Error),
    Interrupted,
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Help(text) | Self::Usage(text) => f.write_str(text),
            Self::Syntax(error) => error.fmt(f),
            Self::InvalidPlan(problems) => problems.fmt(f),
            Self::Replay(error) => error.fmt(f),
            Self::Store(error) => error.fmt(f),
            Self::Write(path, error) => write!(f, "cannot write {}: {error}", path.display()),
            Self::Stdout(error) => write!(f, "cannot write to standard output: {error}"),
            Self::Workers(error) => write!(
                f,
                "cannot start the processes that run the benchmarks: {error}"
            ),
            Self::Interrupted => f.write_str("interrupted"),
        }
    }
}

impl Error {
    /// Prints the error, and returns its exit code.
    pub fn report(self) -> Exit {
        let print = |error: &dyn Display| {
            console::eprint_line(&format!("error: {}", plain(&error.to_string())));
        };
        match &self {
            // If standard output is closed, nobody is waiting for the help.
            Self::Help(text) => _ = io::stdout().write_all(text.as_bytes()),
            Self::Syntax(error) => console::eprint_line(&error.to_string()),
            Self::InvalidPlan(problems) => problems.iter().for_each(|problem| print(problem)),
            other => print(other),
        }
        match self {
            Self::Help(_) => Exit::Success,
            Self::Syntax(_) | Self::Usage(_) | Self::InvalidPlan(_) | Self::Replay(_) => {
                Exit::Usage
            }
            Self::Store(_) | Self::Write(..) | Self::Stdout(_) | Self::Workers(_) => Exit::Failure,
            Self::Interrupted => Exit::Interrupted,
        }
    }
}
