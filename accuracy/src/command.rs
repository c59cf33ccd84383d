//! Runs other programs to completion and captures their output.

use crate::error::Result;
use std::process::Command;
use std::time::Instant;

/// A command for the Cargo that started this program, or else the one on the path.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Runs a command and returns its standard output. It is an error if the command fails.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .map_err(|error| format!("{command:?}: {error}"))?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if !output.status.success() {
        return Err(format!("{command:?}: {}\n{stderr}", output.status).into());
    }
    Ok(stdout.into_owned())
}

/// Like [`output`], but also returns the seconds that the command took.
pub fn timed(command: &mut Command) -> Result<(String, f64)> {
    let started = Instant::now();
    Ok((output(command)?, started.elapsed().as_secs_f64()))
}
