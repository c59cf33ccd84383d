//! Notices that a child process has ended, and names the signal that killed it.

use super::sys;
use super::wait_set::WaitSet;
use std::ffi::c_int;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::time::Duration;
use std::{io, thread};

/// How often to look again at a stopped child, on a system that cannot block until it ends.
const STOPPED_CHILD_INTERVAL: Duration = Duration::from_millis(50);

/// A descriptor that becomes ready when a child process ends, but not when it is merely stopped.
///
/// The child's pipes cannot serve for this, because its descendants may hold them open. A `SIGCHLD`
/// handler is avoided because it would be shared with the user's code.
pub(crate) struct ExitNotifier(OwnedFd);

impl ExitNotifier {
    /// Watches `child`, which must not have been waited for yet.
    pub fn new(child: &Child) -> io::Result<Self> {
        Self::of_id(child.id())
    }

    /// Watches the child with this id, which must not have been waited for yet.
    pub fn of_id(child: u32) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        {
            use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

            // A Valgrind that lacks the call prints a warning each time that it is made.
            static IS_MISSING: AtomicBool = AtomicBool::new(false);
            if !IS_MISSING.load(Relaxed) {
                match sys::pidfd_open(child) {
                    Ok(descriptor) => return Ok(Self(descriptor)),
                    Err(error) => {
                        IS_MISSING.store(error.kind() == io::ErrorKind::Unsupported, Relaxed)
                    }
                }
            }
        }
        Self::with_thread(child)
    }

    /// The portable way: a thread blocks until the child has ended, and then closes a pipe.
    fn with_thread(child: u32) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        thread::Builder::new().spawn(move || {
            while let Ok(false) = sys::wait_without_reaping(child) {
                thread::sleep(STOPPED_CHILD_INTERVAL);
            }
            drop(writer);
        })?;
        Ok(Self(reader.into()))
    }

    /// Makes `set` wake once the child has ended.
    pub fn register(&self, set: &mut WaitSet) {
        set.add_readable(self.0.as_fd());
    }
}

const SIGNAL_NAMES: [(c_int, &str); 15] = [
    (libc::SIGSEGV, "SIGSEGV (an invalid memory access)"),
    (libc::SIGBUS, "SIGBUS (an invalid memory access)"),
    (libc::SIGILL, "SIGILL (an illegal instruction)"),
    (libc::SIGFPE, "SIGFPE (an arithmetic error)"),
    (libc::SIGKILL, "SIGKILL (perhaps because memory ran out)"),
    (libc::SIGABRT, "SIGABRT"),
    (libc::SIGALRM, "SIGALRM"),
    (libc::SIGHUP, "SIGHUP"),
    (libc::SIGINT, "SIGINT"),
    (libc::SIGPIPE, "SIGPIPE"),
    (libc::SIGSYS, "SIGSYS"),
    (libc::SIGTERM, "SIGTERM"),
    (libc::SIGTRAP, "SIGTRAP"),
    (libc::SIGXCPU, "SIGXCPU"),
    (libc::SIGXFSZ, "SIGXFSZ"),
];

/// The name of the signal that killed a process, or `None` if the process exited by itself.
pub(crate) fn crash_cause(status: ExitStatus) -> Option<String> {
    let number = status.signal()?;
    let known = SIGNAL_NAMES.iter().find(|(signal, _)| *signal == number);
    Some(match known {
        Some((_, name)) => (*name).to_owned(),
        None => format!("signal {number}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::{Command, Stdio};
    use std::time::Instant;

    /// Whether `notifier` ends a wait before `limit` has passed.
    fn wakes_within(notifier: &ExitNotifier, limit: Duration) -> bool {
        let deadline = Instant::now() + limit;
        let mut set = WaitSet::default();
        set.add_deadline(deadline);
        notifier.register(&mut set);
        set.wait();
        Instant::now() < deadline
    }

    #[test]
    fn both_kinds_of_notifier_ignore_a_stop_and_leave_the_exit_status() {
        for uses_thread in [false, true] {
            let mut child = Command::new("sh")
                .args(["-c", "kill -STOP $$"])
                .stdin(Stdio::null())
                .spawn()
                .unwrap();
            let notifier = if uses_thread {
                ExitNotifier::with_thread(child.id()).unwrap()
            } else {
                ExitNotifier::new(&child).unwrap()
            };
            let woke_early = wakes_within(&notifier, Duration::from_millis(200));
            child.kill().unwrap();
            assert!(!woke_early && wakes_within(&notifier, Duration::from_secs(60)));
            let cause = crash_cause(child.wait().unwrap()).unwrap();
            assert!(cause.starts_with("SIGKILL"));
        }
    }
}
