//! Holds a worker at one moment of a run, so that a test can send the run a signal just then.

use std::time::Duration;
use std::{fs, thread};

/// Creates the file `paused`, and returns once the test has created the file `resume`.
pub fn pause() {
    while !fs::exists("resume").unwrap() {
        fs::write("paused", "").unwrap();
        thread::sleep(Duration::from_millis(5));
    }
}
