//! Waits for a child process to end, with a deadline, or kills it.

use super::platform::{ExitNotifier, Interrupts, WaitSet};
use std::io;
use std::process::{Child, ExitStatus};
use std::time::Instant;

/// How a wait for a child process ended.
pub enum Ending {
    /// The child exited, or was killed by something else.
    Exited(ExitStatus),
    /// The deadline passed. The child is still running.
    TimedOut,
    /// The user asked this process to stop. The child may still be running.
    Interrupted,
}

/// Blocks until `child` ends, `deadline` passes or one of `interrupts` arrives.
pub fn wait_until(
    child: &mut Child,
    deadline: Option<Instant>,
    interrupts: Option<&Interrupts>,
) -> io::Result<Ending> {
    if deadline.is_none() && interrupts.is_none() {
        return child.wait().map(Ending::Exited);
    }
    let exit = ExitNotifier::new(child)?;
    loop {
        let mut set = WaitSet::default();
        exit.register(&mut set);
        if let Some(deadline) = deadline {
            set.add_deadline(deadline);
        }
        if let Some(interrupts) = interrupts {
            interrupts.register(&mut set);
        }
        set.wait();

        if interrupts.is_some_and(Interrupts::has_arrived) {
            return Ok(Ending::Interrupted);
        }
        if let Some(status) = child.try_wait()? {
            return Ok(Ending::Exited(status));
        }
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(Ending::TimedOut);
        }
    }
}

/// Kills `child` unless it has already ended, and waits until it is gone.
pub fn kill_and_wait(child: &mut Child) {
    // A child that may not be killed, such as one that changed its user, could run for ever.
    if child.kill().is_ok() {
        let _ = child.wait();
    }
}
