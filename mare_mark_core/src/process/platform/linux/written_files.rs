//! Finds out whether another process has written to files.

use std::fs;

/// Returns whether `process` is known to have written to a file on a disk. Pipes, sockets and file
/// systems in memory are not counted.
pub(crate) fn has_written_files(process: u32) -> bool {
    let counters = fs::read_to_string(format!("/proc/{process}/io")).unwrap_or_default();
    let mut lines = counters.lines();
    let bytes = lines.find_map(|line| line.strip_prefix("write_bytes: "));
    bytes.is_some_and(|bytes| bytes != "0")
}
