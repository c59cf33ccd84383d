//! Prints the results of a case, and the paths of saved files, to the stream that suits the format.

use crate::analysis::CaseResults;
use crate::cli::bench::console::{Stdout, eprint_line};
use crate::report::{Format, Printer, plain, policy_text};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// Returns a path as text that is safe to print on a terminal.
pub(super) fn printable(path: &Path) -> String {
    plain(&path.to_string_lossy()).into_owned()
}

/// Appends a line to a file that the `mare-mark` command reads.
pub(super) fn append_line(file: &Path, line: &[u8]) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(file)?;
    file.write_all(&[line, b"\n"].concat())
}

/// Prints `label: path`. Only the pretty format has room for it on standard output.
pub(super) fn print_path(label: &str, path: &Path, format: Format, stdout: &Stdout) {
    let line = format!("{label}: {}", printable(path));
    if format == Format::Pretty {
        stdout.print(&(line + "\n"));
    } else {
        eprint_line(&line);
    }
}

pub(in crate::cli::bench) fn print_case(
    results: &CaseResults,
    printer: &mut Printer,
    format: Format,
    stdout: &Stdout,
) {
    stdout.print(&printer.case(results));
    // These formats have no place for a tuned policy, so it goes to standard error.
    if matches!(format, Format::Bencher | Format::Bmf) && results.tuning.is_some() {
        eprint_line(policy_text(results).trim());
    }
}
