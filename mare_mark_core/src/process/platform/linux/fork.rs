//! Forks a worker in such a way that it becomes a child of the supervisor, like any other worker.

#![allow(unsafe_code)]

use crate::process::platform::unix::{ExitNotifier, ProcessGroup, ProcessGroups, sys};
use std::io::{self, Read, Write};
use std::mem;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// Forks this process. Returns the id of the new process, and `None` in the new process itself.
///
/// The new process leads a process group. It is the child of a short-lived process in between, so
/// the supervisor has adopted it by the time this returns its id.
pub(crate) fn fork_for_supervisor() -> io::Result<Option<u32>> {
    __mare_mark_not_compared_fork()
}

/// This has a name that the comparison of code skips, or it would take the benchmark to start processes.
#[inline(never)]
fn __mare_mark_not_compared_fork() -> io::Result<Option<u32>> {
    if super::resources::thread_count() != Some(1) {
        return Err(io::Error::other("the process has several threads"));
    }
    let (mut reader, mut writer) = io::pipe()?;
    // SAFETY: this is the only thread, so no lock is held by a thread that the copy lacks.
    let between = sys::check(unsafe { libc::fork() })?;
    if between == 0 {
        // SAFETY: this process has one thread too.
        let worker = unsafe { libc::fork() };
        if worker == 0 {
            return Ok(None);
        }
        // SAFETY: the call takes only integers.
        if worker > 0 && unsafe { libc::setpgid(worker, worker) } == 0 {
            let _ = writer.write_all(&worker.to_ne_bytes());
        }
        // SAFETY: the call takes only an integer. It runs none of the user's exit handlers.
        unsafe { libc::_exit(0) }
    }
    drop(writer);
    // If the user's code ignores `SIGCHLD` this fails, but only after the process has ended.
    let _ = sys::reap(between.cast_unsigned());
    let mut id = [0; 4];
    reader.read_exact(&mut id)?;
    Ok(Some(u32::from_ne_bytes(id)))
}

/// A worker that was forked by another process, and that this process has adopted.
pub(crate) struct ForkedProcess {
    id: u32,
    /// How it ended, once it has been waited for. Its id may then belong to another process.
    status: Option<ExitStatus>,
}

impl ForkedProcess {
    /// Takes charge of the process `id`. It fails unless that is a child of this process.
    pub fn adopt(id: u32) -> io::Result<Self> {
        // SAFETY: this is a plain C structure, for which all zeros is a valid value.
        let mut info: libc::siginfo_t = unsafe { mem::zeroed() };
        let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        // SAFETY: `info` is valid for writing.
        sys::retry(&mut || unsafe { libc::waitid(libc::P_PID, id, &mut info, options) })?;
        Ok(Self { id, status: None })
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn exit_notifier(&self) -> io::Result<ExitNotifier> {
        ExitNotifier::of_id(self.id)
    }

    /// Starts tracking its process group.
    pub fn add_to(&self, groups: &ProcessGroups) -> ProcessGroup {
        groups.add_led_by(self.id)
    }

    /// Returns how it ended, or `None` if it is still running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.wait_with(libc::WNOHANG)
    }

    /// Kills it unless it has already ended, and waits until it is gone.
    pub fn kill_and_wait(&mut self) {
        if self.status.is_none() && sys::kill_process(self.id).is_ok() {
            let _ = self.wait_with(0);
        }
    }

    fn wait_with(&mut self, options: libc::c_int) -> io::Result<Option<ExitStatus>> {
        if self.status.is_none() {
            let (id, mut status, mut ended) = (self.id.cast_signed(), 0, 0);
            sys::retry(&mut || {
                // SAFETY: `status` is valid for writing.
                ended = unsafe { libc::waitpid(id, &mut status, options) };
                ended
            })?;
            self.status = (ended == id).then(|| ExitStatus::from_raw(status));
        }
        Ok(self.status)
    }
}
