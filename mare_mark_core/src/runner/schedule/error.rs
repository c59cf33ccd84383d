//! The errors that end a whole run.

use std::{error, fmt, io};

/// The reason why a run ended early. A benchmark that fails is not an error: its failure is written
/// to the record, and the run continues.
#[derive(Debug)]
#[non_exhaustive]
pub enum RunError {
    /// The sink refused an event.
    Io(io::Error),
    /// The user asked the run to stop.
    Interrupted,
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(f, "cannot write the record: {error}"),
            Self::Interrupted => f.write_str("interrupted"),
        }
    }
}

impl error::Error for RunError {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        match self {
            Self::Io(error) => Some(error),
            Self::Interrupted => None,
        }
    }
}

impl From<io::Error> for RunError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
