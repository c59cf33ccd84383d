//! Reads and writes a child process's standard streams without blocking.

use super::sys;
use super::wait_set::WaitSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};

const MAX_CHUNK_BYTES: usize = 16 << 10;

fn nonblocking(pipe: OwnedFd) -> io::Result<File> {
    sys::set_nonblocking(pipe.as_fd())?;
    Ok(pipe.into())
}

/// The parent's end of a child's standard output or standard error.
pub(crate) struct OutputPipe {
    pipe: File,
    buffer: Vec<u8>,
}

impl OutputPipe {
    pub fn new(pipe: impl Into<OwnedFd>) -> io::Result<Self> {
        Ok(Self {
            pipe: nonblocking(pipe.into())?,
            buffer: vec![0; MAX_CHUNK_BYTES],
        })
    }

    /// Makes `set` wake when there is a chunk to read, or the stream has ended.
    pub fn register(&self, set: &mut WaitSet) {
        set.add_readable(self.pipe.as_fd());
    }

    /// The next chunk of the stream, or `None` if none has arrived yet. An empty chunk means that
    /// the stream has ended or broken.
    pub fn try_read(&mut self) -> Option<&[u8]> {
        match self.pipe.read(&mut self.buffer) {
            Ok(length) => Some(&self.buffer[..length]),
            Err(error) if is_temporary(&error) => None,
            Err(_) => Some(&[]),
        }
    }
}

/// The parent's end of a child's standard input, with the bytes to send. Dropping it closes the
/// pipe.
pub(crate) struct InputPipe {
    pipe: File,
    outgoing: Outgoing,
}

impl InputPipe {
    pub fn new(pipe: impl Into<OwnedFd>, bytes: Vec<u8>) -> io::Result<Self> {
        Ok(Self {
            pipe: nonblocking(pipe.into())?,
            outgoing: Outgoing::new(bytes),
        })
    }

    /// Makes `set` wake when [`try_finish`](Self::try_finish) can make progress.
    pub fn register(&self, set: &mut WaitSet) {
        set.add_writable(self.pipe.as_fd());
    }

    /// Writes as much as the pipe takes. Returns `true` once everything is written, or the child
    /// has closed its end: a program need not read all of its input.
    pub fn try_finish(&mut self) -> bool {
        self.outgoing.write_to(&mut self.pipe).is_err() || self.outgoing.is_sent()
    }
}

/// Bytes that are written a part at a time, as the reader makes room for them.
pub(super) struct Outgoing {
    bytes: Vec<u8>,
    sent: usize,
}

impl Outgoing {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, sent: 0 }
    }

    pub fn is_sent(&self) -> bool {
        self.sent == self.bytes.len()
    }

    /// Writes as much of the rest as `writer` takes without blocking.
    pub fn write_to(&mut self, writer: &mut dyn Write) -> io::Result<()> {
        if self.is_sent() {
            return Ok(());
        }
        match writer.write(&self.bytes[self.sent..]) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(length) => self.sent += length,
            Err(error) if is_temporary(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// Whether a read or write that failed with `error` should be tried again after the next wait.
pub(super) fn is_temporary(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
