//! Locks the output folder, so that runs which share it take turns.

use super::files;
use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// Locks the folder `root` by means of the file at `lock_path`, until the returned file is dropped.
/// If another run holds the lock, calls `on_wait` and then waits for it.
///
/// Once the lock is held, any half-written file must have been left by a killed run, and is
/// removed.
pub(super) fn acquire(root: &Path, lock_path: &Path, on_wait: &dyn Fn()) -> io::Result<File> {
    let file = File::options()
        .create(true)
        .write(true)
        .truncate(false)
        .open(lock_path)?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            on_wait();
            file.lock()?;
        }
        // Where the file system has no locks, carry on without one, as Cargo does.
        Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => {
            return Ok(file);
        }
        Err(TryLockError::Error(error)) => return Err(error),
    }
    files::remove_unfinished(root, 0);
    for folder in ["baselines", "builds", "digests", "plots", "policies"] {
        files::remove_unfinished(&root.join(folder), 2);
    }
    Ok(file)
}
