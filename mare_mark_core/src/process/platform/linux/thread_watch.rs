//! Notices that a worker has started a thread or a process, cheaply enough to do so after every
//! batch.

use std::fs::File;
use std::os::unix::fs::{FileExt, MetadataExt};

/// Watches the number of a worker's threads, and the children of its main thread. It keeps their
/// entries in `/proc` open, since opening one costs several times as much as reading it.
pub(crate) struct ThreadWatch {
    threads: Option<File>,
    children: Option<File>,
}

impl ThreadWatch {
    pub fn new(worker: u32) -> Self {
        Self {
            threads: File::open(format!("/proc/{worker}/task")).ok(),
            children: File::open(format!("/proc/{worker}/task/{worker}/children")).ok(),
        }
    }

    /// Returns a number that grows when the worker starts a thread or a child, and shrinks when one
    /// of them ends.
    pub fn reading(&self) -> u64 {
        let (mut links, mut list_length) = (0, 0);
        // The folder has one link for each thread.
        if let Some(Ok(folder)) = self.threads.as_ref().map(File::metadata) {
            links = folder.nlink();
        }
        if let Some(children) = &self.children {
            list_length = children.read_at(&mut [0; 1024], 0).unwrap_or(0);
        }
        links + list_length as u64
    }
}
