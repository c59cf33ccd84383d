//! Making runs that share an output folder take turns.

use super::{Home, StoreError};
use std::fs::{File, TryLockError};
use std::io;

impl Home {
    /// Holds the folder until the returned file is dropped. `waiting` is called first if another run has it.
    pub(crate) fn lock(&self, waiting: &dyn Fn()) -> Result<File, StoreError> {
        let path = self.root().join("lock");
        let lock = || {
            let file = File::options().create(true).write(true).truncate(false).open(&path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    waiting();
                    file.lock()?;
                }
                // As Cargo does, work on where the file system has no locks.
                Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => {}
                Err(TryLockError::Error(error)) => return Err(error),
            }
            Ok(file)
        };
        lock().map_err(StoreError::io("lock", &path))
    }
}
