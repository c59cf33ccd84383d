//! Prepares the bench executables that these tests run, and reads what they report.

use mare_mark_workspace::bench::{Bench, executable};
use mare_mark_workspace::files::append;
use serde_json::Value;
use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Prepares the executable, and takes a lock so that these tests run one at a time. One of them
/// writes a copy of the executable. A process that another test forked meanwhile would inherit the
/// open file, and Linux refuses to run a file that is open for writing.
pub fn bench(name: &str, test: &str) -> (Bench, MutexGuard<'static, ()>) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    (Bench::new(name, test), guard)
}

pub fn microseconds(row: &Value) -> f64 {
    row["time_ns"]["estimate"].as_f64().unwrap().round() / 1e3
}

/// Replaces the executable with a copy that behaves as another build.
pub fn edit(bench: &mut Bench) {
    bench.executable = bench
        .folder
        .join("built")
        .with_extension(std::env::consts::EXE_EXTENSION);
    fs::copy(executable("criterion_suite"), &bench.executable).unwrap();
    append(&bench.executable, "edited");
}

/// Returns the lines that the executable has logged.
pub fn log(bench: &Bench) -> String {
    fs::read_to_string(bench.folder.join("log")).unwrap_or_default()
}
