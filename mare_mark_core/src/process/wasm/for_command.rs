//! Lets the `mare-mark` command compile for WebAssembly. It cannot start a child there, so it never
//! has one to wait for.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::Instant;

/// How a wait for a child process ended.
pub enum Ending {
    /// The child exited.
    Exited(ExitStatus),
    /// The deadline passed.
    TimedOut,
    /// The user asked this process to stop.
    Interrupted,
}

/// The user's requests to stop. WebAssembly has no signals, so none ever arrives.
pub struct Interrupts;

impl Interrupts {
    /// Starts to listen.
    pub fn listen() -> io::Result<Self> {
        Ok(Self)
    }

    /// Starts to listen, also for the closing of the terminal.
    pub fn listen_with_hangup() -> io::Result<Self> {
        Ok(Self)
    }

    /// Returns whether the user has asked this process to stop.
    pub fn has_arrived(&self) -> bool {
        false
    }
}

/// Fails, because there are no child processes.
pub fn wait_until(_: &mut Child, _: Option<Instant>, _: Option<&Interrupts>) -> io::Result<Ending> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Does nothing, because there are no child processes.
pub fn kill_and_wait(_: &mut Child) {}

/// Returns whether `wanted`, which must not be empty, is somewhere in `bytes`.
pub fn holds_bytes(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}
