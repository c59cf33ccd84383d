//! The named pipe over which the supervisor and a worker exchange lines.
//!
//! The pipe is named after the worker's progress file. That is part of the worker protocol.

use super::helper_thread::HelperThread;
use super::sys;
use super::wait_set::WaitSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Duration;

/// How long to wait for the last line of a worker that has exited. The wait takes that long only if the
/// worker never connected.
const LAST_LINE_TIMEOUT: Duration = Duration::from_secs(2);

/// The supervisor's end of the pipe. The worker sends the first line, and then one line in reply to
/// each line that it is sent.
///
/// A pipe that breaks reports no error, and just never yields another line. The caller learns the
/// reason from the worker's exit status, or else times out.
pub(crate) struct WorkerSocket {
    requests: Sender<Vec<u8>>,
    replies: HelperThread<Vec<u8>>,
    /// The path that the pipe is named after, until the worker is known to have connected.
    unconnected_path: Option<PathBuf>,
    is_broken: bool,
}

impl WorkerSocket {
    /// Creates a pipe for the worker that `command` will start. A line that is longer than
    /// `max_reply_bytes` breaks the pipe.
    pub fn create(
        command: &mut Command,
        progress_path: &Path,
        max_reply_bytes: u64,
    ) -> io::Result<Self> {
        command.stdin(Stdio::null());
        let pipe = sys::create_named_pipe(&pipe_name(progress_path))?;
        let (requests, queue) = mpsc::channel();
        let replies = HelperThread::spawn(move |send_reply| {
            let _ = relay(&pipe, &queue, send_reply, max_reply_bytes);
        })?;
        Ok(Self {
            requests,
            replies,
            unconnected_path: Some(progress_path.to_owned()),
            is_broken: false,
        })
    }

    /// Starts sending `line`.
    pub fn send(&mut self, line: Vec<u8>) {
        // This fails only if the pipe is broken, which `try_receive` will find.
        let _ = self.requests.send(line);
    }

    /// Tells the worker that no more lines will come.
    pub fn close(&mut self) {
        // The helper thread closes the pipe when the sender of its queue is dropped.
        self.requests = mpsc::channel().0;
    }

    /// Makes `set` wake when [`try_receive`](Self::try_receive) can make progress.
    pub fn register(&self, set: &mut WaitSet) {
        if !self.is_broken {
            self.replies.register(set);
        }
    }

    /// The worker's next line, if all of it has arrived.
    pub fn try_receive(&mut self) -> Option<Vec<u8>> {
        let reply = self.replies.try_receive();
        self.is_broken = reply == Err(TryRecvError::Disconnected);
        if reply.is_ok() {
            self.unconnected_path = None;
        }
        reply.ok()
    }

    /// The line that the worker sent before it exited, if it sent one. The helper thread may not have
    /// read it yet.
    pub fn receive_after_exit(&mut self) -> Option<Vec<u8>> {
        self.replies.receive_within(LAST_LINE_TIMEOUT)
    }
}

impl Drop for WorkerSocket {
    fn drop(&mut self) {
        // If the worker died before it connected, the helper thread is still waiting for it.
        // Connecting and closing at once lets that thread finish.
        if let Some(path) = &self.unconnected_path {
            drop(connect_to_supervisor(path));
        }
    }
}

/// The helper thread's loop, which reads a line and writes a line in turn until either end goes
/// away. One thread does both because a blocked read of a pipe would also block a write to it.
fn relay(
    mut pipe: &File,
    requests: &Receiver<Vec<u8>>,
    send_reply: &dyn Fn(Vec<u8>) -> bool,
    max_reply_bytes: u64,
) -> io::Result<()> {
    sys::wait_for_client(pipe);
    let mut reader = BufReader::new(pipe);
    loop {
        let mut reply = Vec::new();
        let mut limited = reader.by_ref().take(max_reply_bytes);
        limited.read_until(b'\n', &mut reply)?;
        if !reply.ends_with(b"\n") || !send_reply(reply) {
            return Ok(());
        }
        let Ok(request) = requests.recv() else {
            return Ok(());
        };
        pipe.write_all(&request)?;
    }
}

fn pipe_name(progress_path: &Path) -> String {
    let file_name = progress_path.file_name().unwrap_or_default();
    format!(r"\\.\pipe\{}", file_name.display())
}

/// Opens a worker's end of the pipe.
pub(crate) fn connect_to_supervisor(progress_path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .write(true)
        .open(pipe_name(progress_path))
}
