//! Locks a folder, so that runs which share it take turns.

use super::files;
use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// Locks the file at `path`, until the returned file is dropped. If another process holds the lock,
/// calls `on_wait` and then waits for it. Also returns whether the lock is held, which it is not
/// on a file system without locks.
///
/// # Errors
///
/// Fails if the file cannot be opened, or cannot be locked for another reason.
pub fn lock_file(path: &Path, on_wait: &dyn Fn()) -> io::Result<(File, bool)> {
    // NFS grants an exclusive lock only on a file that is open for writing.
    let file = File::options()
        .create(true)
        .write(true)
        .truncate(false)
        .open(path)?;
    let locked = match file.try_lock() {
        Ok(()) => Ok(()),
        Err(TryLockError::WouldBlock) => {
            on_wait();
            file.lock()
        }
        Err(TryLockError::Error(error)) => Err(error),
    };
    match locked {
        Ok(()) => Ok((file, true)),
        Err(error) if means_no_locks(&error) => Ok((file, false)),
        Err(error) => Err(error),
    }
}

fn means_no_locks(error: &io::Error) -> bool {
    // An NFS client says `ENOLCK` if the server runs no lock manager. On macOS, `ENOTSUP` is not the
    // error that the standard library knows as `Unsupported`.
    #[cfg(unix)]
    if let Some(libc::ENOLCK | libc::ENOTSUP) = error.raw_os_error() {
        return true;
    }
    error.kind() == io::ErrorKind::Unsupported
}

/// Locks the output folder `root` with [`lock_file`].
///
/// Once the lock is held, any half-written file must have been left by a killed run, and is
/// removed.
pub(super) fn acquire(root: &Path, lock_path: &Path, on_wait: &dyn Fn()) -> io::Result<File> {
    let (file, is_held) = lock_file(lock_path, on_wait)?;
    if is_held {
        files::remove_unfinished(root, 0);
        for folder in ["baselines", "builds", "digests", "plots", "policies"] {
            files::remove_unfinished(&root.join(folder), 2);
        }
    }
    Ok(file)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_system_without_locks_lets_a_run_go_on_unlocked() {
        let goes_on = |code| means_no_locks(&io::Error::from_raw_os_error(code));
        let absent = [libc::ENOLCK, libc::ENOSYS, libc::ENOTSUP, libc::EOPNOTSUPP];
        assert!(absent.into_iter().all(goes_on) && !goes_on(libc::EIO));
    }
}
