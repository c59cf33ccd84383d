//! Workers on Windows: a named pipe for a channel, and a job object for a process group.

use super::Machine;
use std::ffi::OsStr;
use std::fs::File;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::task::Context;
use std::{env, io, ptr};
use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use tokio::process::{Child, Command};
use tokio::signal::windows::{CtrlC, ctrl_c};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

pub(crate) const MEMORY_FOLDER: Option<&str> = None;

/// The variable in which Cargo lists the folders that it built into.
pub(crate) const LIBRARY_PATH: &str = "PATH";

/// The supervisor's end of a channel.
pub(crate) type Socket = NamedPipeServer;

fn pipe_name(marks: &Path) -> String {
    format!(
        r"\\.\pipe\{}",
        marks.file_name().unwrap_or_default().display()
    )
}

/// Shields `command` from Ctrl-C, and opens a channel named after its marks.
pub(crate) fn prepare_worker(
    command: &mut Command,
    _argv0: &Path,
    marks: &Path,
) -> io::Result<Socket> {
    command
        .creation_flags(CREATE_NEW_PROCESS_GROUP)
        .stdin(Stdio::null());
    ServerOptions::new()
        .first_pipe_instance(true)
        .create(pipe_name(marks))
}

/// Waits until the worker has its end of the channel.
pub(crate) async fn accept(socket: &Socket) -> io::Result<()> {
    socket.connect().await
}

/// The worker's end of its channel.
pub(crate) fn connect(marks: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .write(true)
        .open(pipe_name(marks))
}

/// Runs `work`. Only Unix diverts what it prints.
pub(crate) fn with_stdout_diverted<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    Ok(work())
}

/// Windows lets nothing replace a running executable.
pub(crate) fn own_executable(path: &Path) -> &Path {
    path
}

pub(crate) fn open_files() -> Option<u32> {
    None
}

/// The exception that ended a process.
pub(crate) fn violent_end(status: ExitStatus) -> Option<String> {
    Some(match status.code()?.cast_unsigned() {
        0xC000_0005 => "an access violation".to_owned(),
        0xC000_001D => "an illegal instruction".to_owned(),
        0xC000_00FD => "a stack overflow".to_owned(),
        0xC000_0409 => "an abort".to_owned(),
        code @ 0xC000_0000..=0xCFFF_FFFF => format!("exception {code:#X}"),
        _ => return None,
    })
}

/// Ctrl-C.
pub(crate) struct Interrupts {
    signal: CtrlC,
    has_come: bool,
}

impl Interrupts {
    pub fn listen() -> io::Result<Self> {
        Ok(Self {
            signal: ctrl_c()?,
            has_come: false,
        })
    }

    /// Whether one has ever come. If not, the next one wakes `cx`.
    pub fn has_come(&mut self, cx: &mut Context<'_>) -> bool {
        self.has_come |= self.signal.poll_recv(cx).is_ready();
        self.has_come
    }
}

/// A job that holds a worker and all that it started. The system ends them when the handle closes, however it does.
pub(crate) struct Group(OwnedHandle);

/// The groups of a run.
pub(crate) struct Groups;

impl Groups {
    pub fn new(_own_executable: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    /// Takes charge of a worker that has just started.
    #[allow(unsafe_code)]
    pub fn adopt(&self, worker: &Child) -> io::Result<Group> {
        let process = worker.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: both arguments may be null.
        let job = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
        if job.is_null() {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is open, and nothing else owns it.
        let job = unsafe { OwnedHandle::from_raw_handle(job) };
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (
            JobObjectExtendedLimitInformation,
            size_of_val(&limits) as u32,
        );
        // SAFETY: both handles are open, and `limits` is the structure of that class and size.
        let is_adopted = unsafe {
            SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
                != 0
                && AssignProcessToJobObject(job.as_raw_handle(), process) != 0
        };
        if is_adopted {
            Ok(Group(job))
        } else {
            Err(io::Error::last_os_error())
        }
    }

    pub fn kill(&self, group: Group) {
        drop(group.0);
    }
}

/// Jobs need no helper process.
pub(crate) fn serve_as_helper(_first_argument: &OsStr, _tidy: &dyn Fn()) {}

pub(crate) fn machine() -> Machine {
    Machine {
        os: "Windows".to_owned(),
        hostname: env::var("COMPUTERNAME").ok(),
        cpu: env::var("PROCESSOR_IDENTIFIER").ok(),
        frequency_policy: None,
        clock: "QueryPerformanceCounter".to_owned(),
    }
}

pub(crate) fn cores() -> io::Result<Vec<usize>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn pin(_process: u32, _core: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
