//! Safe wrappers around the Windows calls that the standard library does not offer.

#![allow(unsafe_code)]

use std::fs::File;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::{io, ptr};
use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Console::{STD_OUTPUT_HANDLE, SetConsoleCtrlHandler, SetStdHandle};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_TYPE_BYTE,
};
use windows_sys::Win32::System::Threading::{INFINITE, WaitForSingleObject};
use windows_sys::core::BOOL;

const PIPE_BUFFER_BYTES: u32 = 64 << 10;

/// Converts the result of a call that returns 0 and sets the last error when it fails.
fn check(result: BOOL) -> io::Result<()> {
    if result == 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

/// Puts `process` in a new job object. The system kills every process in the job when the returned
/// handle is closed, and a process that crashes in it ends without showing a dialog.
pub(super) fn create_job_for(process: BorrowedHandle<'_>) -> io::Result<OwnedHandle> {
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
    let class = JobObjectExtendedLimitInformation;
    let size = size_of_val(&limits) as u32;
    // SAFETY: the handle is open, and `limits` is the structure of that class and size.
    check(unsafe {
        SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
    })?;
    // SAFETY: both handles are open.
    check(unsafe { AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle()) })?;
    Ok(job)
}

/// Creates the server's end of a blocking, two-way named pipe for one local client. It fails if a
/// pipe of that name exists.
pub(super) fn create_named_pipe(name: &str) -> io::Result<File> {
    let name: Vec<u16> = name.encode_utf16().chain([0]).collect();
    let (max_instances, default_timeout) = (1, 0);
    // SAFETY: `name` ends with a zero, and the security attributes may be null.
    let pipe = unsafe {
        CreateNamedPipeW(
            name.as_ptr(),
            PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
            PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS,
            max_instances,
            PIPE_BUFFER_BYTES,
            PIPE_BUFFER_BYTES,
            default_timeout,
            ptr::null(),
        )
    };
    if pipe == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is open, and nothing else owns it.
    Ok(unsafe { File::from_raw_handle(pipe) })
}

/// Blocks until a client has opened `pipe`, which comes from [`create_named_pipe`].
///
/// The call's result is ignored because it also reports an error if the client came first. After a
/// real failure, reading from the pipe fails too.
pub(super) fn wait_for_client(pipe: &File) {
    // SAFETY: the handle is open. It is not in overlapped mode, so the second argument may be null.
    unsafe { ConnectNamedPipe(pipe.as_raw_handle(), ptr::null_mut()) };
}

/// Blocks until `process` has ended.
pub(super) fn wait_for_exit(process: BorrowedHandle<'_>) {
    // SAFETY: the handle stays open throughout the call.
    unsafe { WaitForSingleObject(process.as_raw_handle(), INFINITE) };
}

/// The handle of one of this process's standard streams. Nothing closes those, so it stays valid.
pub(super) struct StandardHandle(usize);

impl StandardHandle {
    pub fn output() -> Self {
        Self(io::stdout().as_raw_handle().expose_provenance())
    }

    pub fn error() -> Self {
        Self(io::stderr().as_raw_handle().expose_provenance())
    }

    /// Makes this the handle of standard output. The standard library looks that up for each write.
    pub fn set_as_output(&self) -> io::Result<()> {
        let handle = ptr::with_exposed_provenance_mut(self.0);
        // SAFETY: the handle is open, or it is null because the process has no such stream.
        check(unsafe { SetStdHandle(STD_OUTPUT_HANDLE, handle) })
    }
}

/// Adds or removes a function that the system calls, on a new thread, for events such as Ctrl-C.
pub(super) fn set_console_handler(
    handler: extern "system" fn(u32) -> BOOL,
    is_added: bool,
) -> io::Result<()> {
    // SAFETY: `handler` is a safe function with the signature that the system expects.
    check(unsafe { SetConsoleCtrlHandler(Some(handler), is_added.into()) })
}
