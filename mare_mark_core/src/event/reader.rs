//! Reads the events of a record from a stream, tolerating a last line that was cut short.

use super::fault::Fault;
use super::line::{self, Decoded, MAX_LINE_BYTES};
use crate::model::Event;
use std::fmt;
use std::io::{BufRead, Read};

/// How every record that this crate writes starts. It cannot occur inside a JSON string, where its
/// quotes would be escaped.
const RECORD_START: &str = r#"{"artifact_version":"mmka_1","type":"run_start""#;

/// The most names of unknown event types that a reader remembers.
const MAX_UNKNOWN_TYPES: usize = 8;

/// Why a record cannot be read past some line.
#[derive(Debug)]
#[non_exhaustive]
pub struct ReadError {
    /// The line's number, counted from 1.
    pub line: u64,
    /// What is wrong with the line.
    pub fault: Fault,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.fault)
    }
}

impl std::error::Error for ReadError {}

/// A warning that the last line of a run was cut short, and was skipped.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadWarning {
    /// The line's number, counted from 1.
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

/// An iterator over the events of a record, or of several records that were concatenated. It ends
/// after its first error.
///
/// It skips unknown event types and fields, blank lines and byte-order marks, and accepts a line
/// with no `artifact_version`. It holds only one line in memory at a time.
pub struct Reader<R> {
    input: R,
    state: ReaderState,
}

impl<R: BufRead> Reader<R> {
    /// Creates a reader of `input`.
    pub fn new(input: R) -> Self {
        Self {
            input,
            state: ReaderState::default(),
        }
    }

    /// Returns a warning for each line so far that was cut short.
    pub fn warnings(&self) -> &[ReadWarning] {
        &self.state.warnings
    }

    /// Returns the names of the first few event types that were skipped as unknown.
    pub fn unknown_types(&self) -> &[String] {
        &self.state.unknown_types
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Event, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.state.next(&mut self.input)
    }
}

/// All of a [`Reader`] but its input. It is not generic, so its code is compiled only once.
#[derive(Default)]
struct ReaderState {
    /// The current line, without its ending.
    text: String,
    /// How many bytes of `text` have been decoded. A line can hold several objects, because a file
    /// that lacks its last newline runs into the file that was concatenated to it.
    offset: usize,
    line_number: u64,
    /// The number of a line that was just found to be cut short. That is only a warning if the
    /// input ends or another run starts next, and an error otherwise.
    cut_line: Option<u64>,
    warnings: Vec<ReadWarning>,
    unknown_types: Vec<String>,
    has_failed: bool,
}

impl ReaderState {
    fn next(&mut self, input: &mut dyn BufRead) -> Option<Result<Event, ReadError>> {
        if self.has_failed {
            return None;
        }
        let mut result = self.read_event(input);
        if let Err(error) = &mut result {
            self.has_failed = true;
            // ASCII text in UTF-16 or UTF-32 is valid UTF-8, but is full of zero bytes.
            if self.text.contains('\0') {
                error.fault = Fault::NotUtf8;
            }
        }
        result.transpose()
    }

    /// Returns the next event of a known type, or `None` at the end of the input.
    fn read_event(&mut self, input: &mut dyn BufRead) -> Result<Option<Event>, ReadError> {
        loop {
            let rest = self.text[self.offset..].trim_start_matches([' ', '\t', '\r', '\u{feff}']);
            if rest.is_empty() {
                if self.read_line(input).map_err(|fault| self.error(fault))? {
                    continue;
                }
                if let Some(line) = self.cut_line.take() {
                    self.warnings.push(ReadWarning { line });
                }
                return Ok(None);
            }
            let start = self.text.len() - rest.len();
            let decoded = line::decode(rest);
            if let Some(line) = self.cut_line.take() {
                if !matches!(decoded, Ok((Decoded::Event(Event::RunStart(_)), _))) {
                    let fault = Fault::Cut;
                    return Err(ReadError { line, fault });
                }
                self.warnings.push(ReadWarning { line });
            }
            match decoded {
                Ok((Decoded::Event(event), length)) => {
                    self.offset = start + length;
                    return Ok(Some(event));
                }
                Ok((Decoded::UnknownType(name), length)) => {
                    self.offset = start + length;
                    if self.unknown_types.len() < MAX_UNKNOWN_TYPES
                        && !self.unknown_types.contains(&name)
                    {
                        self.unknown_types.push(name);
                    }
                }
                Err(fault) => {
                    self.offset = start + cut_object_length(rest).ok_or(self.error(fault))?;
                    self.cut_line = Some(self.line_number);
                }
            }
        }
    }

    /// Replaces the current line with the next. Returns `false` at the end of the input.
    fn read_line(&mut self, input: &mut dyn BufRead) -> Result<bool, Fault> {
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        self.line_number += 1;
        self.offset = 0;
        let mut limited = Read::take(input, (MAX_LINE_BYTES + "\r\n".len()) as u64);
        let length = limited.read_until(b'\n', &mut bytes).map_err(Fault::Io)?;
        for ending in [b'\n', b'\r'] {
            bytes.pop_if(|last| *last == ending);
        }
        if bytes.len() > MAX_LINE_BYTES {
            return Err(Fault::TooLong);
        }
        self.text = String::from_utf8(bytes).or_else(without_cut_character)?;
        Ok(length > 0)
    }

    /// Returns an error on the current line.
    fn error(&self, fault: Fault) -> ReadError {
        let line = self.line_number;
        ReadError { line, fault }
    }
}

/// If `text` starts with an object that was cut short, returns that object's length. Such an object
/// runs to the end of the text, or to the start of another record.
fn cut_object_length(text: &str) -> Option<usize> {
    let length = text
        .match_indices(RECORD_START)
        .map(|(at, _)| at)
        .find(|&at| at > 0)
        .unwrap_or(text.len());
    let object = text[..length].trim_end_matches('\u{feff}');
    matches!(line::decode(object), Err(Fault::Cut)).then_some(length)
}

/// Recovers a line that is invalid UTF-8 only because it was cut in the middle of a character, by
/// dropping that character. The cut must be at the end of the line, or just before another record.
fn without_cut_character(error: std::string::FromUtf8Error) -> Result<String, Fault> {
    let (bytes, error) = (error.as_bytes(), error.utf8_error());
    let (valid, rest) = bytes.split_at(error.valid_up_to());
    let rest = &rest[error.error_len().unwrap_or(rest.len())..];
    let is_cut = error.error_len().is_none() || rest.starts_with(RECORD_START.as_bytes());
    String::from_utf8([valid, rest].concat())
        .ok()
        .filter(|_| is_cut)
        .ok_or(Fault::NotUtf8)
}
