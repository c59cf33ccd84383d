//! Captures what a child process prints. Only the end is kept, so a flood cannot exhaust memory.

use super::platform::{OutputPipe, WaitSet};
use crate::model::MAX_TEXT;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::{ChildStderr, ChildStdout};
use std::time::{Duration, Instant};

/// The most bytes that are kept of one stream, unless the caller needs more.
pub(super) const MAX_CAPTURED_BYTES: usize = 1 << 20;
/// The most chunks that are read in one go, so that a flood cannot keep the caller from its checks.
const MAX_CHUNKS_PER_READ: usize = 16;
/// Stands in for the start of a text that was too long.
const CUT_MARKER: &str = "[cut]…";

/// The last bytes of a stream, up to a limit.
pub(crate) struct Tail {
    bytes: VecDeque<u8>,
    max_bytes: usize,
    /// Whether earlier bytes have been discarded.
    is_cut: bool,
}

impl Default for Tail {
    fn default() -> Self {
        Self::new(MAX_CAPTURED_BYTES)
    }
}

impl Tail {
    fn new(max_bytes: usize) -> Self {
        Self {
            bytes: VecDeque::new(),
            max_bytes,
            is_cut: false,
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        let excess = self.bytes.len().saturating_sub(self.max_bytes);
        self.bytes.drain(..excess);
        self.is_cut |= excess > 0;
    }

    fn append(&mut self, other: &mut Self) {
        self.push(other.bytes.make_contiguous());
        self.is_cut |= other.is_cut;
    }

    /// Every byte of the stream, or `None` if some were discarded.
    pub(super) fn complete_bytes(&mut self) -> Option<&[u8]> {
        (!self.is_cut).then(|| &*self.bytes.make_contiguous())
    }

    /// Everything that was kept, as text, or `None` if the stream was empty.
    pub fn text(&mut self) -> Option<String> {
        self.text_within(self.max_bytes)
    }

    /// As much of the end as fits in a field of the record, or `None` if the stream was empty.
    pub(super) fn text_for_record(&mut self) -> Option<String> {
        self.text_within(MAX_TEXT)
    }

    /// The end of the stream in at most `max_bytes`. It starts with [`CUT_MARKER`] if there was
    /// more.
    fn text_within(&mut self, max_bytes: usize) -> Option<String> {
        let text = String::from_utf8_lossy(self.bytes.make_contiguous());
        if !self.is_cut && text.len() <= max_bytes {
            return (!text.is_empty()).then(|| text.into_owned());
        }
        let mut start = text.len().saturating_sub(max_bytes - CUT_MARKER.len());
        while !text.is_char_boundary(start) {
            start += 1;
        }
        Some(format!("{CUT_MARKER}{}", &text[start..]))
    }
}

/// The end of what one or more processes printed to standard output and to standard error.
#[derive(Default)]
pub(crate) struct CapturedOutput {
    pub stdout: Tail,
    pub stderr: Tail,
}

impl CapturedOutput {
    /// Adds what a later process printed.
    pub(super) fn append(&mut self, other: &mut Self) {
        self.stdout.append(&mut other.stdout);
        self.stderr.append(&mut other.stderr);
    }
}

/// The parent's ends of a child's standard output and standard error.
pub(super) type OutputPipes = (Option<ChildStdout>, Option<ChildStderr>);

/// Reads a child's standard output and standard error.
pub(super) struct OutputReader {
    /// The pipes of standard output and standard error. Each is `None` once its stream has ended.
    pipes: [Option<OutputPipe>; 2],
    /// Whether everything that is read is also copied to this process's standard error.
    forwards: bool,
    /// Whether what is read from now on is thrown away.
    discards: bool,
    pub captured: CapturedOutput,
}

impl OutputReader {
    /// Reads a child's pipes, and keeps up to `max_stdout_bytes` of its standard output.
    pub fn new(
        (stdout, stderr): OutputPipes,
        max_stdout_bytes: usize,
        forwards: bool,
    ) -> io::Result<Self> {
        Ok(Self {
            pipes: [
                stdout.map(OutputPipe::new).transpose()?,
                stderr.map(OutputPipe::new).transpose()?,
            ],
            forwards,
            discards: false,
            captured: CapturedOutput {
                stdout: Tail::new(max_stdout_bytes),
                stderr: Tail::default(),
            },
        })
    }

    /// Throws away whatever is read from now on.
    pub fn discard_rest(&mut self) {
        self.discards = true;
    }

    /// Whether both streams have been read to their ends.
    pub fn has_ended(&self) -> bool {
        matches!(self.pipes, [None, None])
    }

    /// Makes `set` wake when there is something to read.
    pub fn register(&self, set: &mut WaitSet) {
        for pipe in self.pipes.iter().flatten() {
            pipe.register(set);
        }
    }

    /// Reads what has arrived on both streams, without blocking.
    pub fn read_available(&mut self) {
        let [stdout, stderr] = &mut self.pipes;
        let keeps = !self.discards;
        read_chunks(
            stdout,
            keeps.then_some(&mut self.captured.stdout),
            self.forwards,
        );
        read_chunks(
            stderr,
            keeps.then_some(&mut self.captured.stderr),
            self.forwards,
        );
    }

    /// Reads until both streams have ended, or `timeout` has passed.
    pub fn read_to_end(&mut self, timeout: Duration) {
        let deadline = Instant::now() + timeout;
        while !self.has_ended() {
            let mut set = WaitSet::default();
            set.add_deadline(deadline);
            self.register(&mut set);
            set.wait();
            self.read_available();
            if Instant::now() >= deadline {
                return;
            }
        }
    }
}

/// Moves the chunks that have arrived from `pipe` to `tail`, and closes the pipe at its end. Without a
/// `tail`, they are thrown away.
fn read_chunks(pipe: &mut Option<OutputPipe>, mut tail: Option<&mut Tail>, forwards: bool) {
    for _ in 0..MAX_CHUNKS_PER_READ {
        match pipe.as_mut().and_then(OutputPipe::try_read) {
            None => return,
            Some([]) => *pipe = None,
            Some(chunk) => {
                let Some(tail) = &mut tail else { continue };
                tail.push(chunk);
                if forwards {
                    // If standard error is closed, there is nowhere to report that.
                    let _ = io::stderr().write_all(chunk);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_keeps_its_end_after_a_marker() {
        let mut tail = Tail::default();
        assert_eq!(tail.text_for_record(), None);
        (0..3).for_each(|_| tail.push("é".repeat(MAX_CAPTURED_BYTES / 3).as_bytes()));
        tail.push(b"\xff last");
        assert_eq!(
            (tail.bytes.len(), tail.complete_bytes()),
            (MAX_CAPTURED_BYTES, None)
        );
        let text = tail.text_for_record().unwrap();
        assert!(
            text.len() <= MAX_TEXT
                && text.starts_with("[cut]…é")
                && text.ends_with("é\u{fffd} last")
        );
    }
}
