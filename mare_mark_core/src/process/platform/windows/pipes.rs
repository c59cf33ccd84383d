//! Reads and writes a child process's standard streams without blocking, with a thread for each.

use super::helper_thread::HelperThread;
use super::wait_set::WaitSet;
use std::io::{self, Read, Write};
use std::sync::mpsc::TryRecvError;

const MAX_CHUNK_BYTES: usize = 16 << 10;

/// The parent's end of a child's standard output or standard error.
pub(crate) struct OutputPipe {
    reader: HelperThread<Vec<u8>>,
    chunk: Vec<u8>,
}

impl OutputPipe {
    pub fn new(mut pipe: impl Read + Send + 'static) -> io::Result<Self> {
        let reader = HelperThread::spawn(move |send| {
            let mut buffer = [0; MAX_CHUNK_BYTES];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                if !send(buffer[..length].to_vec()) {
                    break;
                }
            }
        })?;
        Ok(Self {
            reader,
            chunk: Vec::new(),
        })
    }

    /// Makes `set` wake when there is a chunk to read, or the stream has ended.
    pub fn register(&self, set: &mut WaitSet) {
        self.reader.register(set);
    }

    /// The next chunk of the stream, or `None` if none has arrived yet. An empty chunk means that
    /// the stream has ended or broken.
    pub fn try_read(&mut self) -> Option<&[u8]> {
        self.chunk = match self.reader.try_receive() {
            Ok(chunk) => chunk,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Vec::new(),
        };
        Some(&self.chunk)
    }
}

/// The parent's end of a child's standard input, which is closed once the bytes have been sent.
pub(crate) struct InputPipe {
    writer: HelperThread<()>,
}

impl InputPipe {
    pub fn new(mut pipe: impl Write + Send + 'static, bytes: Vec<u8>) -> io::Result<Self> {
        let writer = HelperThread::spawn(move |_| {
            // A program need not read all of its input.
            let _ = pipe.write_all(&bytes);
        })?;
        Ok(Self { writer })
    }

    /// Makes `set` wake once the writing is over.
    pub fn register(&self, set: &mut WaitSet) {
        self.writer.register(set);
    }

    /// Returns `true` once everything is written, or the child has closed its end.
    pub fn try_finish(&mut self) -> bool {
        self.writer.try_receive() == Err(TryRecvError::Disconnected)
    }
}
