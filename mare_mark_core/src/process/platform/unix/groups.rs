//! Kills each worker's process group, even if the supervisor is itself killed without warning.
//!
//! The supervisor starts a helper process, the *cleaner*, and tells it through a pipe about each
//! group that starts or ends. The pipe closes however the supervisor dies. The cleaner then kills
//! the groups that are left.

use super::sys;
use std::env;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Child, Command, Stdio};

/// The variable that makes a process the cleaner. Its value is the supervisor's process id.
const CLEANER_VARIABLE: &str = "MARE_MARK_CLEANER_OF";
/// The cleaner's argument, which is only there to name it in a list of processes.
const CLEANER_ARGUMENT: &str = "--mare-mark-reaper";

/// The process group that holds a worker and the processes that it starts.
pub(crate) struct ProcessGroup {
    id: u32,
}

/// Creates and kills the process groups of a run's workers.
pub(crate) struct ProcessGroups {
    cleaner: Child,
}

impl ProcessGroups {
    /// Starts the cleaner, with a `command` that runs this process's executable.
    pub fn new(command: &mut Command) -> io::Result<Self> {
        let cleaner = command
            .arg(CLEANER_ARGUMENT)
            .env(CLEANER_VARIABLE, process::id().to_string())
            // In a group of its own, the cleaner survives a signal to the supervisor's group.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { cleaner })
    }

    /// Makes `command` start its process in a new group, with `argv0` as its program name if that is
    /// given.
    pub fn configure(command: &mut Command, argv0: Option<&Path>) {
        command.process_group(0);
        if let Some(name) = argv0 {
            command.arg0(name);
        }
    }

    /// Starts tracking the group of a worker that has just been started by a configured command.
    pub fn add(&self, worker: &Child) -> io::Result<ProcessGroup> {
        Ok(self.add_led_by(worker.id()))
    }

    /// Starts tracking the group that the process `id` leads.
    pub fn add_led_by(&self, id: u32) -> ProcessGroup {
        self.notify_cleaner(id.cast_signed());
        ProcessGroup { id }
    }

    /// Kills every process in `group`.
    pub fn kill(&self, group: ProcessGroup) {
        // This fails if the group is already empty.
        let _ = sys::kill_process_group(group.id);
        self.notify_cleaner(-group.id.cast_signed());
    }

    /// `message` is a group's id when the group starts, and the negated id when it has ended.
    fn notify_cleaner(&self, message: i32) {
        if let Some(mut pipe) = self.cleaner.stdin.as_ref() {
            // If the cleaner has died the run can go on. It matters only if the supervisor is
            // killed.
            let _ = pipe.write_all(&message.to_ne_bytes());
        }
    }
}

impl Drop for ProcessGroups {
    fn drop(&mut self) {
        // Every worker has ended by now, so the cleaner has nothing left to do.
        let _ = self.cleaner.kill();
        let _ = self.cleaner.wait();
    }
}

/// If this process was started as a cleaner, does the cleaner's job and exits.
///
/// `remove_files` is called with the supervisor's id after it has died, to remove the files that it
/// left.
pub(crate) fn run_cleaner_if_asked(remove_files: fn(u32)) {
    let Some(Ok(supervisor)) = env::var(CLEANER_VARIABLE).ok().map(|id| id.parse()) else {
        return;
    };
    let mut live_groups = Vec::new();
    let mut message = [0; 4];
    while io::stdin().read_exact(&mut message).is_ok() {
        let message = i32::from_ne_bytes(message);
        let group = message.unsigned_abs();
        if message > 0 {
            live_groups.push(group);
        } else {
            live_groups.retain(|&live| live != group);
        }
    }
    for group in live_groups {
        // This fails if the group is already empty.
        let _ = sys::kill_process_group(group);
    }
    remove_files(supervisor);
    process::exit(0)
}
