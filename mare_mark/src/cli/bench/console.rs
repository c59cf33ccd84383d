//! Results on standard output and remarks on standard error, either of which may be closed.

use super::error::Error;
use crate::process::Printed;
use crate::report::plain;
use std::cell::Cell;
use std::io::{self, Write};

/// Writes a line to standard error.
pub(super) fn say(line: &str) {
    // With standard error closed, there is nobody to tell.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub(super) fn warn(message: &str) {
    say(&format!("warning: {}", plain(message)));
}

/// Shows what the workers of `case` printed.
pub(super) fn show_output(case: &str, printed: Printed) {
    for (stream, mut tail) in [("stdout", printed.stdout), ("stderr", printed.stderr)] {
        if let Some(text) = tail.text() {
            let lines: Vec<_> = text.lines().map(plain).collect();
            say(&format!(
                "---- {} {stream} ----\n{}",
                plain(case),
                lines.join("\n")
            ));
        }
    }
}

/// Standard output. A failure is held back, so that results are saved before it is reported.
#[derive(Default)]
pub(super) struct Stdout {
    is_closed: Cell<bool>,
    failure: Cell<Option<io::Error>>,
}

impl Stdout {
    pub fn print(&self, text: &str) {
        let mut stdout = io::stdout().lock();
        if !self.is_closed()
            && let Err(error) = stdout
                .write_all(text.as_bytes())
                .and_then(|()| stdout.flush())
        {
            self.is_closed.set(true);
            self.failure
                .set(Some(error).filter(|error| error.kind() != io::ErrorKind::BrokenPipe));
        }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    /// An error, unless everything was written or the reader chose to leave.
    pub fn finish(&self) -> Result<(), Error> {
        self.failure
            .take()
            .map_or(Ok(()), |error| Err(Error::Stdout(error)))
    }
}
