//! Runs the program of an external command once: feeds its input, and collects its output.

use super::capture::{CapturedOutput, OutputReader};
use super::child::{self, Ending};
use super::faults;
use super::platform::{InputPipe, WaitSet};
use super::program::Program;
use crate::model::OutcomeKind;
use crate::runner::payload::Fault;
use std::ffi::OsString;
use std::io;
use std::path::{self, Path};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

/// The most bytes of standard output that can be decoded.
const MAX_STDOUT_BYTES: usize = 64 << 20;

/// Runs the program, and passes its standard output to `decode`.
///
/// The program stays in the worker's process group, so whatever it starts is killed with the
/// worker.
pub(super) fn run_program(
    program: &Program,
    arguments: Vec<OsString>,
    stdin: Option<Vec<u8>>,
    decode: &mut dyn FnMut(&[u8]) -> Result<(), String>,
) -> Result<(), Box<Fault>> {
    let mut child =
        spawn(program, arguments, stdin.is_some()).map_err(|error| cannot_run(program, &error))?;
    let deadline = program
        .timeout
        .and_then(|timeout| Instant::now().checked_add(timeout));
    let outcome = communicate(&mut child, stdin, deadline);
    child::kill_and_wait(&mut child);
    let (ending, mut output) = outcome.map_err(|error| cannot_run(program, &error))?;

    let mut fault = match ending {
        Ending::Exited(status) if status.success() => {
            match output.stdout.complete_bytes().map(decode) {
                Some(Ok(())) => return Ok(()),
                Some(Err(reason)) => cannot_decode(&reason),
                None => cannot_decode(&format!(
                    "it is longer than the limit of {} MiB",
                    MAX_STDOUT_BYTES >> 20
                )),
            }
        }
        Ending::Exited(status) => faults::ended(status),
        // Interrupts are not listened for here, so only the deadline can end the wait early.
        Ending::TimedOut | Ending::Interrupted => {
            faults::timed_out(program.timeout.unwrap_or_default())
        }
    };
    fault.stdout = output.stdout.text_for_record();
    fault.stderr = output.stderr.text_for_record();
    Err(Box::new(fault))
}

fn spawn(program: &Program, arguments: Vec<OsString>, has_stdin: bool) -> io::Result<Child> {
    let mut command = Command::new(&program.path);
    command.args(arguments);
    for (name, value) in &program.env {
        command.env(name, value);
    }
    if let Some(folder) = &program.folder {
        command.current_dir(folder);
    }
    let stdin = if has_stdin {
        Stdio::piped()
    } else {
        Stdio::null()
    };
    command
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
}

fn cannot_run(program: &Program, error: &io::Error) -> Box<Fault> {
    let folder = program.folder.as_deref().unwrap_or(Path::new("."));
    Box::new(faults::aborted(format!(
        "cannot run {} in {}: {error}",
        program.path.display(),
        path::absolute(folder).unwrap_or_default().display()
    )))
}

/// Writes `stdin` to `child` while reading its output to the end, and then waits for it to exit.
/// All of that stops at `deadline`.
fn communicate(
    child: &mut Child,
    stdin: Option<Vec<u8>>,
    deadline: Option<Instant>,
) -> io::Result<(Ending, CapturedOutput)> {
    let pipes = (child.stdout.take(), child.stderr.take());
    let mut output = OutputReader::new(pipes, MAX_STDOUT_BYTES, false)?;
    let mut input = match child.stdin.take().zip(stdin) {
        Some((pipe, bytes)) => Some(InputPipe::new(pipe, bytes)?),
        None => None,
    };
    let ending = loop {
        if input.as_mut().is_some_and(InputPipe::try_finish) {
            // Closing the pipe tells the program that its input has ended.
            input = None;
        }
        if input.is_none() && output.has_ended() {
            break child::wait_until(child, deadline, None)?;
        }
        let mut set = WaitSet::default();
        if let Some(deadline) = deadline {
            if Instant::now() >= deadline {
                break Ending::TimedOut;
            }
            set.add_deadline(deadline);
        }
        if let Some(input) = &input {
            input.register(&mut set);
        }
        output.register(&mut set);
        set.wait();
        output.read_available();
    };
    Ok((ending, output.captured))
}

/// The fault of a program that succeeded, but whose output is unusable. The fault's site leaves out
/// `reason`, which may differ from one input to the next.
fn cannot_decode(reason: &str) -> Fault {
    let mut fault = Fault::new(OutcomeKind::ParseFailure, "its output cannot be decoded");
    fault.cause = format!("{}: {reason}", fault.cause);
    fault.exit_code = Some(0);
    fault
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::time::Duration;

    /// Runs a shell script, and returns what it printed.
    fn run(script: &str, stdin: Option<Vec<u8>>, timeout: Duration) -> Result<Vec<u8>, Box<Fault>> {
        let program = Program {
            path: "sh".into(),
            folder: None,
            env: Vec::new(),
            timeout: Some(timeout),
        };
        let mut printed = Vec::new();
        run_program(
            &program,
            vec!["-c".into(), script.into()],
            stdin,
            &mut |bytes| {
                printed = bytes.to_vec();
                Ok(())
            },
        )?;
        Ok(printed)
    }

    #[test]
    fn a_program_need_not_read_its_input() {
        let printed = run("echo done", Some(vec![0; 1 << 20]), Duration::MAX);
        assert_eq!(printed.unwrap(), b"done\n");
    }

    #[test]
    fn empty_input_is_closed_at_once() {
        assert_eq!(run("cat", Some(Vec::new()), Duration::MAX).unwrap(), b"");
    }

    #[test]
    fn the_timeout_holds_whatever_the_program_does_with_its_output() {
        for script in ["exec sleep 600 >&- 2>&-", "exec yes >&2"] {
            let fault = run(script, None, Duration::from_millis(100)).unwrap_err();
            assert_eq!(fault.cause, "did not finish within 0.1 s");
        }
    }
}
