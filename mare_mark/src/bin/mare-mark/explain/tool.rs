//! Runs the external tools, any of which may be missing.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::thread;

/// Runs `command` with `input`, and returns what it prints, if its exit code is at most `max_code`.
/// The error is a clause that says why not.
pub(super) fn output(command: &mut Command, input: &str, max_code: i32) -> Result<String, String> {
    command
        .env("LC_ALL", "C")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|it| not_started(command, &it))?;
    let stdin = child.stdin.take();
    let output = thread::scope(|scope| {
        // A tool that stops reading has failed, which its exit code shows.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    });
    let output = output.map_err(|it| not_started(command, &it))?;
    if (output.status.code()).is_some_and(|code| (0..=max_code).contains(&code)) {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let status = output.status.to_string();
    let reason = stderr.lines().next().unwrap_or(&status);
    let program = command.get_program().display();
    Err(format!("`{program}` failed ({reason:.200})"))
}

/// Returns a clause that says why `command` did not start.
fn not_started(command: &Command, error: &io::Error) -> String {
    let program = command.get_program().display();
    match error.kind() {
        io::ErrorKind::NotFound => format!("`{program}` is not installed"),
        _ => format!("`{program}` cannot run ({error})"),
    }
}
