//! Gives a forked worker a socket and output pipes of its own, by sending their descriptors over
//! the socket of the process that forks.

#![allow(unsafe_code)]

use crate::process::platform::unix::WorkerSocket;
use crate::process::platform::unix::sys::{self, StandardStream};
use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::process::{ChildStderr, ChildStdout};
use std::{io, mem};

/// A control message that carries the socket, standard output and standard error, in that order.
#[repr(C)]
struct Descriptors {
    header: libc::cmsghdr,
    numbers: [RawFd; 3],
}

impl Descriptors {
    /// The length of the message without its padding.
    const LENGTH: usize = size_of::<libc::cmsghdr>() + size_of::<[RawFd; 3]>();

    fn empty() -> Self {
        // SAFETY: this is a plain C structure, for which all zeros is a valid value.
        unsafe { mem::zeroed() }
    }

    /// Calls `transfer` with a message of `byte` and these descriptors, and returns its result.
    fn transfer_with(
        &mut self,
        byte: &mut u8,
        transfer: &dyn Fn(&mut libc::msghdr) -> isize,
    ) -> io::Result<usize> {
        let mut data = libc::iovec {
            iov_base: (&raw mut *byte).cast(),
            iov_len: 1,
        };
        // SAFETY: this is a plain C structure, for which all zeros is a valid value.
        let mut message: libc::msghdr = unsafe { mem::zeroed() };
        (message.msg_iov, message.msg_iovlen) = (&raw mut data, 1);
        message.msg_control = (&raw mut *self).cast();
        message.msg_controllen = size_of::<Self>() as _;
        let mut length = 0;
        sys::retry(&mut || {
            length = transfer(&mut message);
            length as c_int
        })?;
        Ok(length as usize)
    }
}

/// The supervisor's ends of the streams of a worker that is about to be forked.
pub(crate) struct SupervisorStreams {
    pub socket: WorkerSocket,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl SupervisorStreams {
    /// Creates the streams, and sends their other ends to the process at the end of `parent`. They
    /// travel with a space, which becomes the start of the next request.
    pub fn send_to(parent: &WorkerSocket, max_reply_bytes: u64) -> io::Result<Self> {
        let (socket, stdout, stderr) = (UnixStream::pair()?, io::pipe()?, io::pipe()?);
        let mut descriptors = Descriptors::empty();
        descriptors.header.cmsg_len = Descriptors::LENGTH as _;
        descriptors.header.cmsg_level = libc::SOL_SOCKET;
        descriptors.header.cmsg_type = libc::SCM_RIGHTS;
        descriptors.numbers = [
            socket.1.as_raw_fd(),
            stdout.1.as_raw_fd(),
            stderr.1.as_raw_fd(),
        ];
        let (parent, mut space) = (parent.as_fd().as_raw_fd(), b' ');
        descriptors.transfer_with(&mut space, &|message| {
            // SAFETY: the socket is open, and the message points to buffers of the sizes it states.
            unsafe { libc::sendmsg(parent, message, libc::MSG_NOSIGNAL) }
        })?;
        Ok(Self {
            socket: WorkerSocket::over(socket.0, max_reply_bytes)?,
            stdout: OwnedFd::from(stdout.0).into(),
            stderr: OwnedFd::from(stderr.0).into(),
        })
    }
}

/// A worker's ends of the streams that the supervisor has sent.
pub(crate) struct WorkerStreams([OwnedFd; 3]);

impl WorkerStreams {
    /// Waits for the first byte of a request on `socket`, and appends it to `line`. Returns the
    /// streams that came with it, if any did.
    pub fn receive(socket: &File, line: &mut Vec<u8>) -> io::Result<Option<Self>> {
        let (mut descriptors, mut byte) = (Descriptors::empty(), 0);
        let length = descriptors.transfer_with(&mut byte, &|message| {
            // SAFETY: the socket is open, and the message points to buffers of the sizes it states.
            unsafe { libc::recvmsg(socket.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC) }
        })?;
        line.extend_from_slice(&[byte][..length]);
        #[allow(clippy::unnecessary_cast, reason = "its type depends on the C library")]
        let has_streams = descriptors.header.cmsg_type == libc::SCM_RIGHTS
            && descriptors.header.cmsg_len as usize == Descriptors::LENGTH;
        // SAFETY: the system has just opened these descriptors, and nothing else owns them.
        let own = |number| unsafe { OwnedFd::from_raw_fd(number) };
        Ok(has_streams.then(|| Self(descriptors.numbers.map(own))))
    }

    /// Makes the pipes this process's standard output and standard error, and returns the socket.
    pub fn install(self) -> io::Result<File> {
        let [socket, stdout, stderr] = self.0;
        sys::redirect(StandardStream::Output, stdout.as_fd())?;
        sys::redirect(StandardStream::Error, stderr.as_fd())?;
        Ok(socket.into())
    }
}
