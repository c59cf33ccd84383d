//! Kills each worker together with the processes that it started, by keeping them in a job object.
//!
//! The system kills a job's processes when the job's handle is closed. That also happens if the
//! supervisor is itself killed without warning.

use super::sys;
use std::io;
use std::os::windows::io::{AsHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

/// The job that holds a worker and the processes that it starts.
pub(crate) struct ProcessGroup {
    job: OwnedHandle,
}

/// Creates and kills the jobs of a run's workers.
pub(crate) struct ProcessGroups;

impl ProcessGroups {
    pub fn new(_cleaner: &mut Command) -> io::Result<Self> {
        Ok(Self)
    }

    /// Makes `command` start a process that does not receive the console's Ctrl-C.
    pub fn configure(command: &mut Command, _argv0: Option<&Path>) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    /// Puts a worker that has just been started in a new job.
    pub fn add(&self, worker: &Child) -> io::Result<ProcessGroup> {
        let job = sys::create_job_for(worker.as_handle())?;
        Ok(ProcessGroup { job })
    }

    /// Kills every process in `group`.
    pub fn kill(&self, group: ProcessGroup) {
        drop(group.job);
    }
}
