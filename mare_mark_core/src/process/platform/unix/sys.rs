//! Safe wrappers around the Unix system calls that the standard library does not offer.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::{io, mem};

#[cfg(any(target_os = "linux", target_os = "android"))]
pub(crate) use linux::*;

/// Converts the result of a call that returns -1 and sets `errno` when it fails.
pub(crate) fn check(result: c_int) -> io::Result<c_int> {
    if result == -1 {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}

/// Repeats `call` for as long as a signal interrupts it.
pub(crate) fn retry(call: &mut dyn FnMut() -> c_int) -> io::Result<()> {
    loop {
        match check(call()) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map(drop),
        }
    }
}

/// Converts the id of another process. It rejects 0 and 1, because `kill` takes group 0 to mean the
/// caller's own group, and group 1 to mean every process.
fn other_process(id: u32) -> io::Result<libc::pid_t> {
    match id.try_into() {
        Ok(id @ 2..) => Ok(id),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    }
}

/// Blocks until one of `descriptors` is ready, a signal arrives or the timeout passes. A negative
/// timeout never passes.
pub(super) fn poll(descriptors: &mut [libc::pollfd], timeout_ms: c_int) -> io::Result<()> {
    let count = descriptors.len() as libc::nfds_t;
    // SAFETY: the pointer and the count describe one slice, which is borrowed mutably.
    check(unsafe { libc::poll(descriptors.as_mut_ptr(), count, timeout_ms) }).map(drop)
}

/// Makes reads and writes of `descriptor` fail with `WouldBlock` instead of blocking.
pub(super) fn set_nonblocking(descriptor: BorrowedFd<'_>) -> io::Result<()> {
    let descriptor = descriptor.as_raw_fd();
    // SAFETY: the descriptor is open, and this command takes no argument.
    let flags = check(unsafe { libc::fcntl(descriptor, libc::F_GETFL) })?;
    // SAFETY: the descriptor is open, and this command takes an integer.
    check(unsafe { libc::fcntl(descriptor, libc::F_SETFL, flags | libc::O_NONBLOCK) }).map(drop)
}

/// Raises this process's limit on open files to `count`, as far as the hard limit permits. It asks for
/// no more than that, because macOS refuses a very large limit, and children inherit it.
pub(crate) fn allow_open_files(count: usize) {
    // SAFETY: this is a plain C structure, for which all zeros is a valid value.
    let mut limit: libc::rlimit = unsafe { mem::zeroed() };
    // SAFETY: `limit` is valid for writing. If the call fails it stays zero, and nothing is raised.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) };
    let wanted = limit.rlim_max.min(count as libc::rlim_t);
    if limit.rlim_cur < wanted {
        limit.rlim_cur = wanted;
        // SAFETY: `limit` is valid for reading. If the call fails, the old limit stays.
        unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &limit) };
    }
}

/// A standard stream that [`redirect`] can replace.
pub(crate) enum StandardStream {
    Input = 0,
    Output = 1,
    #[cfg(any(target_os = "linux", target_os = "android"))]
    Error = 2,
}

/// Makes `stream` refer to the same file as `target`.
pub(crate) fn redirect(stream: StandardStream, target: BorrowedFd<'_>) -> io::Result<()> {
    let stream = stream as RawFd;
    // SAFETY: `target` is open. No value owns a standard stream's descriptor, and it stays open.
    retry(&mut || unsafe { libc::dup2(target.as_raw_fd(), stream) })
}

/// Sends `SIGKILL` to every process in a process group. It fails if the group is empty.
pub fn kill_process_group(group: u32) -> io::Result<()> {
    signal_process_group(group, libc::SIGKILL)
}

/// Sends `signal` to every process in a process group. It fails if the group is empty.
pub(crate) fn signal_process_group(group: u32, signal: c_int) -> io::Result<()> {
    let group = other_process(group)?;
    // SAFETY: the call takes only integers.
    check(unsafe { libc::kill(-group, signal) }).map(drop)
}

/// Blocks until a child process changes state, and returns whether it has ended. The child is not
/// reaped, so its id stays reserved and its exit status can still be collected.
///
/// Only macOS returns `false`: it reports a stopped child even when it is asked for exits alone.
pub(super) fn wait_without_reaping(child: u32) -> io::Result<bool> {
    // SAFETY: this is a plain C structure, for which all zeros is a valid value.
    let mut info: libc::siginfo_t = unsafe { mem::zeroed() };
    let options = libc::WEXITED | libc::WNOWAIT;
    // SAFETY: `info` is valid for writing.
    retry(&mut || unsafe { libc::waitid(libc::P_PID, child as libc::id_t, &mut info, options) })?;
    Ok(info.si_code != libc::CLD_STOPPED)
}

/// The names that `uname` reports.
pub(super) struct SystemNames {
    pub system: String,
    pub release: String,
    pub host: String,
    pub architecture: String,
}

pub(super) fn uname() -> SystemNames {
    fn text(field: &[c_char]) -> String {
        let mut bytes = Vec::new();
        for character in field {
            match character.to_ne_bytes() {
                [0] => break,
                [byte] => bytes.push(byte),
            }
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    // SAFETY: the structure holds only arrays of characters, so all zeros is a valid value.
    let mut names: libc::utsname = unsafe { mem::zeroed() };
    // SAFETY: `names` is valid for writing. An invalid pointer is the only way for the call to
    // fail.
    unsafe { libc::uname(&mut names) };
    SystemNames {
        system: text(&names.sysname),
        release: text(&names.release),
        host: text(&names.nodename),
        architecture: text(&names.machine),
    }
}

/// Opens a descriptor that becomes readable when `process` ends. This needs Linux 5.3 or later.
#[cfg(target_os = "linux")]
pub(super) fn pidfd_open(process: u32) -> io::Result<std::os::fd::OwnedFd> {
    use std::os::fd::{FromRawFd, OwnedFd};

    let process = other_process(process)? as libc::c_long;
    let flags: libc::c_long = 0;
    // SAFETY: the call takes only integers.
    let result = unsafe { libc::syscall(libc::SYS_pidfd_open, process, flags) };
    let descriptor = check(result as c_int)?;
    // SAFETY: the descriptor has just been opened, and nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(descriptor) })
}

/// The calls that `platform::linux` needs.
#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux {
    use super::{check, other_process, retry};
    use std::ffi::c_ulong;
    use std::time::Duration;
    use std::{io, mem, ptr};

    /// Sends `SIGKILL` to one process.
    pub(crate) fn kill_process(process: u32) -> io::Result<()> {
        let process = other_process(process)?;
        // SAFETY: the call takes only integers.
        check(unsafe { libc::kill(process, libc::SIGKILL) }).map(drop)
    }

    /// The id of the process group that `process` is in.
    pub(crate) fn process_group_of(process: u32) -> io::Result<u32> {
        let process = other_process(process)?;
        // SAFETY: the call takes only an integer.
        check(unsafe { libc::getpgid(process) }).map(i32::cast_unsigned)
    }

    /// Blocks until a child process has ended, and discards its exit status.
    pub(crate) fn reap(child: u32) -> io::Result<()> {
        let child = other_process(child)?;
        // SAFETY: the pointer to the status may be null.
        retry(&mut || unsafe { libc::waitpid(child, ptr::null_mut(), 0) })
    }

    /// Sets whether this process becomes the parent of its orphaned descendants.
    pub(crate) fn set_child_subreaper(is_enabled: bool) -> io::Result<()> {
        let (value, unused): (c_ulong, c_ulong) = (is_enabled.into(), 0);
        let option = libc::PR_SET_CHILD_SUBREAPER;
        // SAFETY: this option takes only integers.
        check(unsafe { libc::prctl(option, value, unused, unused, unused) }).map(drop)
    }

    /// The core that this thread is running on.
    pub(crate) fn current_core() -> io::Result<u32> {
        // SAFETY: the call takes no argument.
        check(unsafe { libc::sched_getcpu() }).map(i32::cast_unsigned)
    }

    /// Sets the length of this thread's time slices, and keeps its policy and its priority.
    pub(crate) fn set_time_slice(slice: Duration) -> io::Result<()> {
        // SAFETY: this is a plain C structure, for which all zeros is a valid value.
        let mut attributes: libc::sched_attr = unsafe { mem::zeroed() };
        let size = size_of::<libc::sched_attr>();
        // SAFETY: `attributes` is valid for writing `size` bytes.
        let read =
            unsafe { libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size, 0) };
        check(read as i32)?;
        attributes.sched_runtime = slice.as_nanos() as u64;
        // SAFETY: `attributes` is valid for reading, and the call above has set its size field.
        let set = unsafe { libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0) };
        check(set as i32).map(drop)
    }

    /// The processor time that this thread has used.
    pub(crate) fn thread_cpu_time() -> io::Result<Duration> {
        // SAFETY: this is a plain C structure, for which all zeros is a valid value.
        let mut time: libc::timespec = unsafe { mem::zeroed() };
        // SAFETY: `time` is valid for writing.
        check(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) })?;
        Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }

    /// The resources that all threads of this process have used, including those that have ended.
    pub(crate) fn process_usage() -> io::Result<libc::rusage> {
        // SAFETY: this is a plain C structure, for which all zeros is a valid value.
        let mut usage: libc::rusage = unsafe { mem::zeroed() };
        // SAFETY: `usage` is valid for writing.
        check(unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut usage) })?;
        Ok(usage)
    }

    /// A set of processor cores.
    pub(crate) struct CoreSet(libc::cpu_set_t);

    impl CoreSet {
        const BYTES: usize = size_of::<libc::cpu_set_t>();
        /// A set can hold only the cores whose numbers are below this.
        pub const MAX_CORES: usize = 8 * Self::BYTES;

        fn empty() -> Self {
            // SAFETY: the set is an array of integers, and all zeros is the empty set.
            Self(unsafe { mem::zeroed() })
        }

        /// The set that holds just `core`.
        pub fn only(core: usize) -> Self {
            let mut set = Self::empty();
            if core < Self::MAX_CORES {
                // SAFETY: `core` is within the set's bounds.
                unsafe { libc::CPU_SET(core, &mut set.0) };
            }
            set
        }

        /// The cores that this thread may run on.
        pub fn allowed() -> io::Result<Self> {
            let mut set = Self::empty();
            // SAFETY: the set is valid for writing, and has the size that is passed.
            check(unsafe { libc::sched_getaffinity(0, Self::BYTES, &mut set.0) })?;
            Ok(set)
        }

        pub fn contains(&self, core: usize) -> bool {
            // SAFETY: `core` is within the set's bounds.
            core < Self::MAX_CORES && unsafe { libc::CPU_ISSET(core, &self.0) }
        }

        /// Restricts a thread to these cores. A process's id names its main thread, and 0 names the
        /// calling thread.
        pub fn apply_to(&self, thread: u32) -> io::Result<()> {
            let thread = thread.cast_signed();
            // SAFETY: the set is valid for reading, and has the size that is passed.
            check(unsafe { libc::sched_setaffinity(thread, Self::BYTES, &self.0) }).map(drop)
        }
    }
}
