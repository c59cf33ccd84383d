//! The errors that stop the `mare-mark` command, and the exit code of each.

use crate::exit_code::{FAILURE, USAGE};
use crate::streams;
use mare_mark::__command::{StoreError, SyntaxError};
use mare_mark::event::ReadError;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::process::Command;

pub(super) enum Error {
    /// The command line does not fit the table of options.
    Syntax(SyntaxError),
    /// What was asked for cannot be done, so trying again will not help.
    Usage(String),
    /// What was asked for is missing or ambiguous. Each of the `choices` is shown on its own line.
    Choice {
        problem: String,
        choices: Vec<String>,
    },
    /// Git or Cargo failed, or produced nothing that can be used.
    Failed(String),
    Store(StoreError),
    /// The record called `name` cannot be read.
    Record {
        name: String,
        source: ReadError,
    },
    /// A program cannot be started.
    Launch {
        program: String,
        source: io::Error,
    },
    Stdout(io::Error),
}

impl Error {
    pub fn launch(command: &Command, source: io::Error) -> Self {
        Self::Launch {
            program: command.get_program().to_string_lossy().into_owned(),
            source,
        }
    }

    /// Prints the error, and returns its exit code.
    pub fn report(&self) -> u8 {
        match self {
            // It has several lines, and starts with its own `error:`.
            Self::Syntax(error) => _ = writeln!(io::stderr(), "{error}"),
            _ => streams::eprint_line(&format!("error: {self}")),
        }
        if let Self::Choice { choices, .. } = self {
            for choice in choices {
                streams::eprint_line(&format!("  {choice}"));
            }
        }
        match self {
            Self::Syntax(_) | Self::Usage(_) | Self::Choice { .. } => USAGE,
            _ => FAILURE,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) => error.fmt(f),
            Self::Usage(message) | Self::Failed(message) => f.write_str(message),
            Self::Choice { problem, .. } => f.write_str(problem),
            Self::Store(error) => error.fmt(f),
            Self::Record { name, source } => write!(f, "{name}: {source}"),
            Self::Launch { program, source } => write!(f, "cannot run `{program}`: {source}"),
            Self::Stdout(error) => write!(f, "cannot write to standard output: {error}"),
        }
    }
}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}
