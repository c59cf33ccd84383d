//! Runs a command with a time limit, and kills the processes that it leaves behind.

pub(super) use mare_mark::__command::Ending;
use mare_mark::__command::{Interrupts, kill_and_wait, wait_until};
use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Runs `command` until it exits, `limit` has passed or the user asks this process to stop.
pub(super) fn run(mut command: Command, limit: Duration) -> io::Result<Ending> {
    command.stdin(Stdio::null());
    // In a process group of its own, the command can be killed together with its children. But the
    // terminal's signals no longer reach it, so this process must catch them and kill it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let interrupts = Interrupts::listen_with_hangup()?;

    let mut child = command.spawn()?;
    let deadline = Instant::now().checked_add(limit);
    let ending = wait_until(&mut child, deadline, Some(&interrupts));
    // This fails if nothing is left of the group, which is the aim.
    #[cfg(unix)]
    let _ = mare_mark::__command::kill_process_group(child.id());
    kill_and_wait(&mut child);
    ending
}
