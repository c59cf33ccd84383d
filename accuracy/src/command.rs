//! Running other programs to their end.

use crate::Result;
use std::process::Command;
use std::time::Instant;

pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// The standard output of a command that must succeed.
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

/// The same, and the seconds that it took.
pub fn timed(command: &mut Command) -> Result<(String, f64)> {
    let started = Instant::now();
    Ok((output(command)?, started.elapsed().as_secs_f64()))
}
