//! Lists the child processes that a thread has started or adopted.

use std::{fs, process};

/// The ids of the children of the thread whose folder in `/proc` is `thread_folder`.
pub(super) fn children_of(thread_folder: &str) -> Option<Vec<u32>> {
    let list = fs::read_to_string(format!("{thread_folder}/children")).ok()?;
    let mut children = Vec::new();
    for id in list.split_ascii_whitespace() {
        if let Ok(id) = id.parse() {
            children.push(id);
        }
    }
    Some(children)
}

/// The ids of the children of this process's main thread. The system gives orphans to that thread.
pub(super) fn own_children() -> Option<Vec<u32>> {
    children_of(&format!("/proc/self/task/{}", process::id()))
}
