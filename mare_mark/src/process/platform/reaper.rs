//! Ending each worker's process group, even when the supervisor is killed outright.
//!
//! The supervisor tells a helper process through a pipe of each group that starts and ends. The pipe closes however the
//! supervisor dies, and the helper then kills the groups that are left.

use rustix::process::{Pid, Signal, kill_process_group};
use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Child, Command, Stdio};

const REAPER_ARGUMENT: &str = "--mare-mark-reaper";

/// A worker and all that it started.
pub(crate) struct Group(i32);

/// The groups of a run.
pub(crate) struct Groups {
    reaper: Child,
}

impl Groups {
    pub fn new(own_executable: &Path) -> io::Result<Self> {
        let mut command = Command::new(own_executable);
        // In a group of its own, it outlives a signal to the supervisor's.
        command
            .arg(REAPER_ARGUMENT)
            .arg(process::id().to_string())
            .process_group(0);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(Self {
            reaper: command.spawn()?,
        })
    }

    /// Takes charge of a worker that has just started.
    pub fn adopt(&self, worker: &tokio::process::Child) -> io::Result<Group> {
        let id = worker
            .id()
            .and_then(|id| i32::try_from(id).ok())
            .ok_or(io::ErrorKind::NotFound)?;
        self.tell(id);
        Ok(Group(id))
    }

    pub fn kill(&self, group: Group) {
        kill(group.0);
        self.tell(-group.0);
    }

    /// A group's id when it starts, and the negative of that when it has ended.
    fn tell(&self, news: i32) {
        if let Some(mut pipe) = self.reaper.stdin.as_ref() {
            // Without its reaper a run is still whole, unless it is also killed.
            let _ = pipe.write_all(&news.to_ne_bytes());
        }
    }
}

impl Drop for Groups {
    fn drop(&mut self) {
        // Every worker has ended by now, so the reaper has nothing left to do.
        let _ = self.reaper.kill();
        let _ = self.reaper.wait();
    }
}

fn kill(group: i32) {
    // To the system, group 1 would mean every process.
    if let Some(group) = Pid::from_raw(group).filter(|group| !group.is_init()) {
        // It fails when the group is empty already.
        let _ = kill_process_group(group, Signal::KILL);
    }
}

/// Acts as the reaper and exits, if that is what the process's first argument asks for.
///
/// The second is the supervisor's id, and `tidy` removes the files that it left.
pub(crate) fn serve_as_helper(first_argument: &OsStr, tidy: &dyn Fn()) {
    if first_argument != REAPER_ARGUMENT {
        return;
    }
    let (mut live, mut news) = (Vec::new(), [0; 4]);
    while io::stdin().read_exact(&mut news).is_ok() {
        match i32::from_ne_bytes(news) {
            started @ 1.. => live.push(started),
            ended => live.retain(|group| -group != ended),
        }
    }
    live.into_iter().for_each(kill);
    tidy();
    process::exit(0)
}
