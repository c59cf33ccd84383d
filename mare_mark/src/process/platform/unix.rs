//! A worker's channel, signals and executable on Unix.

use rustix::process::Signal;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::{net::UnixStream, process::ExitStatusExt};
use std::path::Path;
use std::process::ExitStatus;
use std::task::Context;
use tokio::process::Command;
use tokio::signal::unix::{self as signals, SignalKind};

const IS_LINUX: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// A folder whose files never reach a disk.
pub(crate) const MEMORY_FOLDER: Option<&str> = if IS_LINUX { Some("/dev/shm") } else { None };

/// The variable in which Cargo lists the folders that it built into.
pub(crate) const LIBRARY_PATH: &str = if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// The supervisor's end of a channel.
pub(crate) type Socket = tokio::net::UnixStream;

/// Gives `command` a process group, the name `argv0`, and the other end of the returned channel as standard input.
pub(crate) fn prepare_worker(
    command: &mut Command,
    argv0: &Path,
    _marks: &Path,
) -> io::Result<Socket> {
    let (ours, theirs) = UnixStream::pair()?;
    command
        .arg0(argv0)
        .process_group(0)
        .stdin(OwnedFd::from(theirs));
    ours.set_nonblocking(true)?;
    Socket::from_std(ours)
}

/// Waits until the worker has its end of the channel, which it was born with.
pub(crate) async fn accept(_: &Socket) -> io::Result<()> {
    Ok(())
}

/// The worker's end of its channel, moved to where neither user code nor its children will read from it.
pub(crate) fn connect(_marks: &Path) -> io::Result<File> {
    let channel = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(channel.into())
}

/// Runs `work` with standard output pointed at standard error.
pub(crate) fn with_stdout_diverted<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    let stdout = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    let value = work();
    let _ = io::stdout().flush();
    rustix::stdio::dup2_stdout(stdout)?;
    Ok(value)
}

/// A path to the running executable, which was at `path`. On Linux it holds even after a rebuild has replaced the file.
pub(crate) fn own_executable(path: &Path) -> &Path {
    let is_replaced =
        IS_LINUX && !(std::env::current_exe().is_ok_and(|now| now == path) && path.exists());
    if is_replaced {
        Path::new("/proc/self/exe")
    } else {
        path
    }
}

pub(crate) fn open_files() -> Option<u32> {
    fs::read_dir(if IS_LINUX { "/proc/self/fd" } else { "/dev/fd" })
        .ok()?
        .count()
        .try_into()
        .ok()
}

/// The signal that ended a process.
pub(crate) fn violent_end(status: ExitStatus) -> Option<String> {
    const NAMES: [(Signal, &str); 15] = [
        (Signal::SEGV, "SIGSEGV (an invalid memory access)"),
        (Signal::BUS, "SIGBUS (an invalid memory access)"),
        (Signal::ILL, "SIGILL (an illegal instruction)"),
        (Signal::FPE, "SIGFPE (an arithmetic error)"),
        (Signal::KILL, "SIGKILL (perhaps for want of memory)"),
        (Signal::ABORT, "SIGABRT"),
        (Signal::ALARM, "SIGALRM"),
        (Signal::HUP, "SIGHUP"),
        (Signal::INT, "SIGINT"),
        (Signal::PIPE, "SIGPIPE"),
        (Signal::SYS, "SIGSYS"),
        (Signal::TERM, "SIGTERM"),
        (Signal::TRAP, "SIGTRAP"),
        (Signal::XCPU, "SIGXCPU"),
        (Signal::XFSZ, "SIGXFSZ"),
    ];
    let number = status.signal()?;
    let named = NAMES.iter().find(|(signal, _)| signal.as_raw() == number);
    Some(named.map_or_else(
        || format!("signal {number}"),
        |(_, name)| (*name).to_owned(),
    ))
}

/// Ctrl-C and `SIGTERM`.
pub(crate) struct Interrupts {
    signals: [signals::Signal; 2],
    has_come: bool,
}

impl Interrupts {
    pub fn listen() -> io::Result<Self> {
        let signals = [
            signals::signal(SignalKind::interrupt())?,
            signals::signal(SignalKind::terminate())?,
        ];
        Ok(Self {
            signals,
            has_come: false,
        })
    }

    /// Whether one has ever come. If not, the next one wakes `cx`.
    pub fn has_come(&mut self, cx: &mut Context<'_>) -> bool {
        self.has_come |= self
            .signals
            .iter_mut()
            .any(|signal| signal.poll_recv(cx).is_ready());
        self.has_come
    }
}
