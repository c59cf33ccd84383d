//! The lister: a process that runs `main` only to report what it declares.
//!
//! A hand-written `main` may end in any way, without a last call to this crate. So the lister
//! writes each entry to a file as soon as it is declared, and the listing is complete once the
//! lister has exited.

use super::declaration::{Declaration, Preference};
use mare_mark::__bridge::MAX_BENCHMARKS;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, fmt, process};

/// The variable that makes a process a lister. Its value is the file to write to. It is not an
/// argument, because `main` may read its arguments.
pub(super) const FILE_VARIABLE: &str = "MARE_MARK_LISTER_FILE";
/// If this variable is set too, the lister calls each benchmark's closure once.
pub(super) const CALLS_VARIABLE: &str = "MARE_MARK_LISTER_CALLS";

/// One JSON value in the file that the lister writes.
#[derive(Serialize, Deserialize)]
pub(crate) enum ListingEntry {
    Benchmark(Declaration),
    Preference(Preference),
    /// The name of a setting that has no effect.
    Ignored(String),
    /// The workers of the benchmarks so far would end here, this long after the start of `main`.
    WorkersEnd(Duration),
}

/// Writes the listing, in the lister process.
pub(super) struct Lister {
    pub calls_closures: bool,
    file: File,
    started: Instant,
    /// How many benchmarks have been written.
    benchmarks: AtomicUsize,
}

fn exit_with_error(cause: &dyn fmt::Display) -> ! {
    let _ = writeln!(io::stderr(), "error: cannot list the benchmarks: {cause}");
    process::exit(1)
}

impl Lister {
    /// Returns the lister if this process was started as one.
    pub fn of_this_process() -> Option<Self> {
        let file = File::options()
            .append(true)
            .open(env::var_os(FILE_VARIABLE)?)
            .unwrap_or_else(|error| exit_with_error(&error));
        Some(Self {
            calls_closures: env::var_os(CALLS_VARIABLE).is_some(),
            file,
            started: Instant::now(),
            benchmarks: AtomicUsize::new(0),
        })
    }

    /// Appends an entry to the listing. Exits the process if that fails.
    pub fn write(&self, entry: &ListingEntry) {
        if matches!(entry, ListingEntry::Benchmark(_))
            && self.benchmarks.fetch_add(1, Relaxed) == MAX_BENCHMARKS
        {
            exit_with_error(&format_args!(
                "there are more than the limit of {MAX_BENCHMARKS}"
            ));
        }
        let line = serde_json::to_vec(entry).unwrap_or_else(|error| exit_with_error(&error));
        (&self.file)
            .write_all(&line)
            .unwrap_or_else(|error| exit_with_error(&error));
    }

    /// Records that the workers of the benchmarks so far would end at this point of `main`.
    pub fn mark_end_of_workers(&self) {
        self.write(&ListingEntry::WorkersEnd(self.started.elapsed()));
    }
}
