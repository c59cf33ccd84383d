//! Prints the end of a run: the summary, the report's path and what the gate found.
//!
//! `mare-mark compare` runs several bench targets, and prints one ending for them all. It sets
//! `MARE_MARK_ENDING` to a file. A run then prints no ending, and appends to that file the few lines
//! that cannot be made from its record, and its exit code.

use super::output::{append_line, print_path, printable};
use crate::analysis::RunResults;
use crate::cli::bench::console::{Stdout, eprint_line};
use crate::cli::bench::error::Exit;
use crate::cli::variables::variable;
use crate::report::{Format, Printer};
use std::path::{Path, PathBuf};

/// The file of `mare-mark compare`, if that command prints the ending.
fn shared_file() -> Option<PathBuf> {
    variable("MARE_MARK_ENDING").map(PathBuf::from)
}

/// Hands `line` to `mare-mark compare`. Returns `false` if the caller must print it.
fn hand_over(line: &str) -> bool {
    shared_file().is_some_and(|file| append_line(&file, line.as_bytes()).is_ok())
}

/// Finishes the results. Only the pretty format has room for the summary on standard output.
pub(in crate::cli::bench) fn print_summary(
    runs: &[RunResults],
    printer: &Printer,
    format: Format,
    stdout: &Stdout,
) {
    let is_shared = shared_file().is_some();
    if format != Format::Pretty || !is_shared {
        stdout.print(&printer.finish(runs));
    }
    if format != Format::Pretty && !is_shared {
        eprint_line(Printer::ending(runs).trim_end());
    }
}

pub(in crate::cli::bench) fn print_report_path(path: &Path, format: Format, stdout: &Stdout) {
    if !hand_over(&format!("report: {}", printable(path))) {
        print_path("report", path, format, stdout);
    }
}

/// Prints a line that goes between the report's path and the gate's line.
pub(super) fn print_note(line: &str) {
    if !hand_over(line) {
        eprint_line(line);
    }
}

/// Returns the code to exit with. `mare-mark compare` gets `exit` through its file instead, because
/// Cargo would report it as an error in the middle of the results.
pub(super) fn final_exit(exit: Exit) -> Exit {
    if hand_over(&format!("exit: {}", exit as u8)) {
        Exit::Success
    } else {
        exit
    }
}

pub(super) fn print_gate_line(line: &str) {
    if shared_file().is_none() {
        eprint_line(line);
    }
}
