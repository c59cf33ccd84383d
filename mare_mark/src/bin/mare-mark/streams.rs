//! Standard output for results and standard error for people. Either may be closed.

use super::Error;
use mare_mark::__command::plain;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

/// Prints results. A reader that has seen enough is no error.
pub(super) fn print(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::Stdout(error)),
        _ => Ok(()),
    }
}

/// Prints one line, which may hold a record's text.
pub(super) fn tell(line: impl Display) {
    // There is nowhere left to say that this failed.
    let _ = writeln!(io::stderr(), "{}", plain(&line.to_string()));
}

pub(super) fn has_color(matches: &clap::ArgMatches) -> bool {
    match matches.get_one::<String>("color").map(String::as_str) {
        Some("always") => true,
        Some("never") => false,
        _ => {
            io::stdout().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        }
    }
}
