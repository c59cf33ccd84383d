//! The socket over which the supervisor and a worker exchange lines.
//!
//! The worker receives its end as its standard input. That is part of the worker protocol.

use super::pipes::{Outgoing, is_temporary};
use super::sys::{self, StandardStream};
use super::wait_set::WaitSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::mem;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

/// The supervisor's end of the socket. The worker sends the first line, and then one line in reply
/// to each line that it is sent.
///
/// A socket that breaks reports no error, and just never yields another line. The caller learns the
/// reason from the worker's exit status, or else times out.
pub(crate) struct WorkerSocket {
    stream: BufReader<UnixStream>,
    request: Outgoing,
    /// The part of the next line that has arrived.
    reply: Vec<u8>,
    max_reply_bytes: u64,
    is_broken: bool,
}

impl WorkerSocket {
    /// Creates a socket for the worker that `command` will start. A line that is longer than
    /// `max_reply_bytes` breaks the socket.
    pub fn create(
        command: &mut Command,
        _progress_path: &Path,
        max_reply_bytes: u64,
    ) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        command.stdin(OwnedFd::from(theirs));
        Self::over(ours, max_reply_bytes)
    }

    /// Makes the supervisor's end of a socket from one of a pair of streams.
    pub fn over(ours: UnixStream, max_reply_bytes: u64) -> io::Result<Self> {
        ours.set_nonblocking(true)?;
        Ok(Self {
            stream: BufReader::new(ours),
            request: Outgoing::new(Vec::new()),
            reply: Vec::new(),
            max_reply_bytes,
            is_broken: false,
        })
    }

    /// Starts sending `line`. What does not fit now is sent by [`try_receive`](Self::try_receive).
    pub fn send(&mut self, line: Vec<u8>) {
        self.request = Outgoing::new(line);
        self.continue_sending();
    }

    /// Tells the worker that no more lines will come.
    pub fn close(&mut self) {
        // This fails only if the worker has gone already.
        let _ = self.stream.get_ref().shutdown(Shutdown::Write);
    }

    /// Makes `set` wake when [`try_receive`](Self::try_receive) can make progress.
    pub fn register(&self, set: &mut WaitSet) {
        if self.is_broken {
            return;
        }
        let descriptor = self.stream.get_ref().as_fd();
        if self.request.is_sent() {
            set.add_readable(descriptor);
        } else {
            set.add_writable(descriptor);
        }
    }

    /// The worker's next line, if all of it has arrived.
    pub fn try_receive(&mut self) -> Option<Vec<u8>> {
        self.continue_sending();
        if self.is_broken || !self.request.is_sent() {
            return None;
        }
        let room = self.max_reply_bytes - self.reply.len() as u64;
        let mut stream = self.stream.by_ref().take(room);
        match stream.read_until(b'\n', &mut self.reply) {
            Ok(_) if self.reply.ends_with(b"\n") => return Some(mem::take(&mut self.reply)),
            Err(error) if is_temporary(&error) => {}
            _ => self.is_broken = true,
        }
        None
    }

    /// The line that the worker sent before it exited, if it sent one.
    pub fn receive_after_exit(&mut self) -> Option<Vec<u8>> {
        self.try_receive()
    }

    fn continue_sending(&mut self) {
        self.is_broken = self.is_broken || self.request.write_to(self.stream.get_mut()).is_err();
    }
}

impl AsFd for WorkerSocket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stream.get_ref().as_fd()
    }
}

/// Returns a worker's end of the socket. Standard input is replaced by `/dev/null`, so that neither
/// the user's code nor its child processes can read the supervisor's requests.
pub(crate) fn connect_to_supervisor(_progress_path: &Path) -> io::Result<File> {
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    sys::redirect(StandardStream::Input, File::open("/dev/null")?.as_fd())?;
    Ok(socket.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::{Duration, Instant};

    /// Sends `line` to a shell script, and returns its reply, or `None` if the socket breaks.
    fn exchange(script: &str, line: &[u8], max_reply_bytes: u64) -> Option<Vec<u8>> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let mut socket =
            WorkerSocket::create(&mut command, Path::new(""), max_reply_bytes).unwrap();
        let mut child = command.spawn().unwrap();
        drop(command);
        socket.send(line.to_vec());
        let deadline = Instant::now() + Duration::from_secs(120);
        let mut reply = None;
        while reply.is_none() && !socket.is_broken {
            let mut set = WaitSet::default();
            set.add_deadline(deadline);
            socket.register(&mut set);
            set.wait();
            assert!(Instant::now() < deadline);
            reply = socket.try_receive();
        }
        drop(socket);
        child.wait().unwrap();
        reply
    }

    #[test]
    fn lines_longer_than_the_sockets_buffer_pass_both_ways() {
        let line = [&vec![b'x'; 2 << 20][..], b"\n"].concat();
        let echo = r#"line=$(head -n 1); echo "$line" >&0"#;
        assert!(exchange(echo, &line, 1 << 30) == Some(line));
    }

    #[test]
    fn an_unfinished_or_overlong_line_breaks_the_socket() {
        assert_eq!(exchange("read _; printf half >&0", b"\n", 8), None);
        assert_eq!(exchange("read _; echo 12345678 >&0", b"\n", 8), None);
        assert!(exchange("read _; echo 1234567 >&0", b"\n", 8).is_some());
    }
}
