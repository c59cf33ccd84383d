//! Reading events from a stream of lines.

use super::line::{self, Fault, MAX_BYTES};
use crate::model::Event;
use std::fmt;
use std::io::{BufRead, Read};

/// How every record of ours starts. Inside a JSON string its quotes would be escaped.
const RECORD_START: &str = r#"{"artifact_version":"mmka_1","type":"run_start""#;

const MAX_UNKNOWN_TYPES: usize = 8;

/// Why a record cannot be read past some line.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {fault}")]
#[non_exhaustive]
pub struct ReadError {
    /// The line, from 1.
    pub line: u64,
    /// What is wrong with it.
    pub fault: Fault,
}

/// A run's last line was cut short, and was skipped.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadWarning {
    /// The line, from 1.
    pub line: u64,
}

impl fmt::Display for ReadWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "line {}: skipped, as it is cut short; the run may have been killed while writing it",
            self.line
        )
    }
}

/// The events of a record, or of several that were concatenated. It ends after its first error.
///
/// It skips unknown types and fields, blank lines and byte-order marks, and accepts a line with no `artifact_version`.
/// It holds one line at a time.
pub struct Reader<R> {
    input: R,
    text: String,
    /// How much of `text` has been decoded. A file with no last newline leaves the next file on the same line.
    taken: usize,
    line: u64,
    /// A line that was cut short, until what follows shows whether it ended a run.
    cut: Option<u64>,
    warnings: Vec<ReadWarning>,
    unknown_types: Vec<String>,
    failed: bool,
}

impl<R: BufRead> Reader<R> {
    /// Reads from `input`.
    pub fn new(input: R) -> Self {
        Self {
            input,
            text: String::new(),
            taken: 0,
            line: 0,
            cut: None,
            warnings: Vec::new(),
            unknown_types: Vec::new(),
            failed: false,
        }
    }

    /// The lines so far that were cut short.
    pub fn warnings(&self) -> &[ReadWarning] {
        &self.warnings
    }

    /// The first few types that were skipped as unknown.
    pub fn unknown_types(&self) -> &[String] {
        &self.unknown_types
    }

    /// `false` at the end of the input.
    fn read_line(&mut self) -> Result<bool, Fault> {
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        (self.line, self.taken) = (self.line + 1, 0);
        let mut limited = self.input.by_ref().take((MAX_BYTES + "\r\n".len()) as u64);
        let read = limited.read_until(b'\n', &mut bytes).map_err(Fault::Io)?;
        for ending in [b'\n', b'\r'] {
            bytes.pop_if(|last| *last == ending);
        }
        if bytes.len() > MAX_BYTES {
            return Err(Fault::TooLong);
        }
        self.text = String::from_utf8(bytes).or_else(without_cut_character)?;
        Ok(read > 0)
    }

    fn read_event(&mut self) -> Result<Option<Event>, ReadError> {
        loop {
            let rest = self.text[self.taken..].trim_start_matches([' ', '\t', '\r', '\u{feff}']);
            if rest.is_empty() {
                if self.read_line().map_err(|fault| ReadError {
                    line: self.line,
                    fault,
                })? {
                    continue;
                }
                self.warnings
                    .extend(self.cut.take().map(|line| ReadWarning { line }));
                return Ok(None);
            }
            let decoded = line::decode(rest);
            if let Some(line) = self.cut.take() {
                if !matches!(decoded, Ok((Ok(Event::RunStart(_)), _))) {
                    return Err(ReadError {
                        line,
                        fault: Fault::Cut,
                    });
                }
                self.warnings.push(ReadWarning { line });
            }
            let (event, length) = match decoded {
                Ok((Ok(event), length)) => (Some(event), length),
                Ok((Err(unknown), length)) => {
                    if self.unknown_types.len() < MAX_UNKNOWN_TYPES
                        && !self.unknown_types.contains(&unknown)
                    {
                        self.unknown_types.push(unknown);
                    }
                    (None, length)
                }
                Err(fault) => {
                    let length = cut_length(rest).ok_or(ReadError {
                        line: self.line,
                        fault,
                    })?;
                    self.cut = Some(self.line);
                    (None, length)
                }
            };
            self.taken = self.text.len() - rest.len() + length;
            if event.is_some() {
                return Ok(event);
            }
        }
    }
}

/// The length of the cut object that `text` starts with, which runs to its end or to the start of another record.
fn cut_length(text: &str) -> Option<usize> {
    let length = text
        .match_indices(RECORD_START)
        .map(|(at, _)| at)
        .find(|&at| at > 0)
        .unwrap_or(text.len());
    let object = text[..length].trim_end_matches('\u{feff}');
    // The parser calls a number that stops after its point, sign or `e` invalid, not unfinished.
    let is_cut = |text: &str| matches!(line::decode(text), Err(Fault::Cut));
    (is_cut(object) || is_cut(&format!("{object}0"))).then_some(length)
}

/// A line can be cut in the middle of a character, which says nothing about its encoding.
fn without_cut_character(error: std::string::FromUtf8Error) -> Result<String, Fault> {
    let (bytes, error) = (error.as_bytes(), error.utf8_error());
    let (whole, rest) = bytes.split_at(error.valid_up_to());
    let rest = &rest[error.error_len().unwrap_or(rest.len())..];
    let is_cut = error.error_len().is_none() || rest.starts_with(RECORD_START.as_bytes());
    String::from_utf8([whole, rest].concat())
        .ok()
        .filter(|_| is_cut)
        .ok_or(Fault::NotUtf8)
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Event, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let mut result = self.read_event();
        if let Err(error) = &mut result {
            self.failed = true;
            // ASCII in a wider encoding is valid UTF-8, and full of zeros.
            if self.text.contains('\0') {
                error.fault = Fault::NotUtf8;
            }
        }
        result.transpose()
    }
}
