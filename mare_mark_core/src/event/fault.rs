//! The ways in which a line of a record can be unreadable.

use crate::model::{ARTIFACT_VERSION, json};
use std::{fmt, io};

/// What is wrong with a line of a record.
#[derive(Debug)]
#[non_exhaustive]
pub enum Fault {
    /// Reading from the stream failed.
    Io(io::Error),
    /// The line is in an encoding other than UTF-8, or is not text.
    NotUtf8,
    /// The line is longer than the limit of 16 MiB.
    TooLong,
    /// The line has more than the limit of 128 nested arrays and objects.
    TooDeep,
    /// The line has this `artifact_version`, which this crate does not read.
    Version(String),
    /// The line ends before its object does.
    Cut,
    /// The line is not JSON, or is not an event. The text says why.
    Malformed(String),
}

impl Fault {
    /// Describes an error from reading `text`, which is part of one line.
    pub(super) fn from_json(error: &json::Error, text: &str) -> Self {
        if error.is_eof() {
            return Self::Cut;
        }
        // The parser sees one line at a time, so its own line number is always 1.
        let message = error
            .to_string()
            .replace(" at line 1 column ", " at column ");
        Self::Malformed(if error.is_syntax() {
            format!("not valid JSON: {message}")
        } else {
            json::name_field(message, text, error.column())
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(f, "{error}"),
            Self::NotUtf8 => f.write_str("not UTF-8; a record is uncompressed UTF-8 text"),
            Self::TooLong => f.write_str("longer than the limit of 16 MiB"),
            Self::TooDeep => write!(f, "nested deeper than the limit of {}", json::MAX_DEPTH),
            Self::Version(version) => write!(
                f,
                "artifact_version is {version}, and this version of mare_mark reads only \
                 \"{ARTIFACT_VERSION}\""
            ),
            Self::Cut => f.write_str(
                "the JSON object is cut short; a record has one whole object on each line",
            ),
            Self::Malformed(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Fault {}
