//! Making runs that share an output folder take turns.

use super::{OutputFolder, StoreError, files};
use std::fs::{File, TryLockError};
use std::io;

impl OutputFolder {
    /// Holds the folder until the returned file is dropped. `waiting` is called first if another run has it.
    ///
    /// Whatever is half written by then was left by a killed run, and is removed.
    pub(crate) fn lock(&self, waiting: &dyn Fn()) -> Result<File, StoreError> {
        let path = self.root().join("lock");
        let lock = || {
            let file = File::options()
                .create(true)
                .write(true)
                .truncate(false)
                .open(&path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    waiting();
                    file.lock()?;
                }
                // As Cargo does, work on where the file system has no locks.
                Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => {
                    return Ok(file);
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
            files::remove_unfinished(self.root(), 0);
            for folder in ["baselines", "builds", "digests", "plots", "policies"] {
                files::remove_unfinished(&self.root().join(folder), 2);
            }
            Ok(file)
        };
        lock().map_err(StoreError::io("lock", &path))
    }
}
