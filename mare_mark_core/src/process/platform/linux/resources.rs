//! Finds out what this process holds apart from its own memory.

use super::children::own_children;
use std::fs::{self, File};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::parent_id;

/// Whether a fork of this worker would behave as a worker that had run `main` by itself.
///
/// A fork lacks the other threads and the children. It shares open files with its parent, along
/// with their offsets and locks, and it shares writable mappings. So the worker must have none of
/// these, apart from its `socket`, its progress file, and what it inherited from the supervisor.
pub(crate) fn holds_only_memory(socket: &File) -> bool {
    let is_harmless = |file: &OpenFile| file.number == socket.as_raw_fd() || file.is_inherited();
    thread_count() == Some(1)
        && own_children().is_some_and(|children| children.is_empty())
        && open_files().is_some_and(|files| files.iter().all(is_harmless))
        && fs::read("/proc/self/maps")
            .is_ok_and(|maps| String::from_utf8_lossy(&maps).matches(" rw-s ").count() == 1)
}

/// Whether this process has taken a lock on a file.
pub fn holds_file_lock() -> bool {
    let is_locked = |file: &OpenFile| file.closes_on_exec() && file.info.contains("\nlock:");
    open_files().is_some_and(|files| files.iter().any(is_locked))
}

/// How many times this process and its ended children have written to a file, a pipe or a socket.
pub(crate) fn write_count() -> Option<u64> {
    let counts = fs::read_to_string("/proc/self/io").ok()?;
    let count = counts.lines().find_map(|it| it.strip_prefix("syscw:"))?;
    count.trim().parse().ok()
}

pub(super) fn thread_count() -> Option<usize> {
    Some(fs::read_dir("/proc/self/task").ok()?.count())
}

/// A descriptor of this process, other than a standard stream.
struct OpenFile {
    number: RawFd,
    /// What the system says about it, in lines of `name: value`.
    info: String,
}

impl OpenFile {
    fn closes_on_exec(&self) -> bool {
        let flags = self.info.lines().find_map(|it| it.strip_prefix("flags:"));
        let flags = flags.and_then(|octal| i32::from_str_radix(octal.trim(), 8).ok());
        flags.is_none_or(|flags| flags & libc::O_CLOEXEC != 0)
    }

    fn is_inherited(&self) -> bool {
        let target = |process| fs::read_link(format!("/proc/{process}/fd/{}", self.number)).ok();
        !self.closes_on_exec() && target(std::process::id()) == target(parent_id())
    }
}

fn open_files() -> Option<Vec<OpenFile>> {
    let mut numbers = Vec::new();
    for entry in fs::read_dir("/proc/self/fd").ok()? {
        numbers.push(entry.ok()?.file_name().to_str()?.parse().ok()?);
    }
    let mut files = Vec::new();
    for number in numbers {
        // The descriptor that read the folder is in the list, but it has been closed by now.
        if number > 2 && fs::read_link(format!("/proc/self/fd/{number}")).is_ok() {
            let info = fs::read_to_string(format!("/proc/self/fdinfo/{number}")).ok()?;
            files.push(OpenFile { number, info });
        }
    }
    Some(files)
}
