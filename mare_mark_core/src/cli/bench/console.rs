//! Writes results to standard output and messages to standard error. Either may be closed.

use crate::process::CapturedOutput;
use crate::report::{plain, without_ci_commands};
use std::cell::Cell;
use std::io::{self, Write};

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
#[inline(never)]
pub(super) fn eprint_line(line: &str) {
    let _ = io::stderr().write_all((without_ci_commands(line) + "\n").as_bytes());
}

#[inline(never)]
pub(super) fn warn(message: &str) {
    eprint_line(&format!("warning: {}", plain(message)));
}

/// Shows on standard error what the workers of `case` printed.
pub(super) fn show_output(case: &str, mut printed: CapturedOutput) {
    for (stream, output) in [
        ("stdout", &mut printed.stdout),
        ("stderr", &mut printed.stderr),
    ] {
        if let Some(text) = output.text() {
            let mut shown = format!("---- {} {stream} ----\n", plain(case));
            for (index, line) in text.lines().enumerate() {
                shown += if index == 0 { "" } else { "\n" };
                shown += &plain(line);
            }
            eprint_line(&shown);
        }
    }
}

/// Standard output. A write error is held back, so that results are saved before it is reported.
#[derive(Default)]
pub(super) struct Stdout {
    is_closed: Cell<bool>,
    error: Cell<Option<io::Error>>,
}

impl Stdout {
    /// Writes and flushes `text`. After a write has failed, it does nothing.
    #[inline(never)]
    pub fn print(&self, text: &str) {
        let mut stdout = io::stdout().lock();
        if !self.is_closed()
            && let Err(error) = stdout
                .write_all(without_ci_commands(text).as_bytes())
                .and_then(|()| stdout.flush())
        {
            self.is_closed.set(true);
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.error.set(Some(error));
            }
        }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    /// Returns the error that was held back. A pipe that its reader closed is not an error.
    pub fn finish(self) -> io::Result<()> {
        self.error.into_inner().map_or(Ok(()), Err)
    }
}
