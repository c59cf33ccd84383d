//! Gives the workers of a run a temporary folder of their own, so that their scratch files can be removed.
//!
//! A static is never dropped, so a `TempDir` in one would otherwise stay behind for every worker. In the
//! system's folder, nothing would tell it from another program's.
//!
//! Windows has no such folder, because making a link there takes a privilege that most users lack.

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{self, PathBuf};
use std::time::UNIX_EPOCH;
use std::{env, fs, io, process};

/// How the random names of the `tempfile` crate start. No other process looks for such a file.
const RANDOM_PREFIX: &str = ".tmp";
/// How the names of this crate's own temporary files start.
const OWN_PREFIX: &str = "mare-mark-";

/// A folder within the system's temporary folder, which stands in for that one until this is dropped.
///
/// A benchmark may read a file that was put in the system's folder earlier, so this one starts with a
/// link to each entry there. It may also write a file for the user or for its next run, so whatever has
/// no random name is moved there at the end.
pub(super) struct TemporaryFolder {
    pub path: PathBuf,
}

impl TemporaryFolder {
    /// Returns a path that no other run has. It is short, because the path of a Unix socket has little
    /// more than 100 bytes.
    pub fn choose_path() -> PathBuf {
        // Containers that share the system's folder may give two runs one process id.
        let moment = UNIX_EPOCH.elapsed().unwrap_or_default().subsec_micros();
        let path = env::temp_dir().join(format!("{OWN_PREFIX}{:x}-{moment:x}", process::id()));
        path::absolute(&path).unwrap_or(path)
    }

    /// Makes the folder at a path from [`choose_path`](Self::choose_path). If this fails, the workers can
    /// use the system's folder.
    pub fn create(path: PathBuf) -> io::Result<Self> {
        let system = path.with_file_name("");
        fs::create_dir(&path)?;
        let folder = Self { path };
        for entry in fs::read_dir(&system)? {
            let name = entry?.file_name();
            if is_shared(&name) {
                symlink(system.join(&name), folder.path.join(&name))?;
            }
        }
        Ok(folder)
    }

    /// Removes the entries with random names. Call it when no worker is alive. The others stay,
    /// because a later worker may use one as a cache.
    pub fn remove_random_names(&self) {
        let Ok(entries) = fs::read_dir(&self.path) else {
            return;
        };
        for entry in entries.flatten() {
            if starts_with(&entry.file_name(), RANDOM_PREFIX) {
                // Whatever cannot be removed only takes space.
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name(), entry.path());
            let outside = self.path.with_file_name(&name);
            if is_shared(&name) && !fs::read_link(&path).is_ok_and(|target| target == outside) {
                // This fails rather than replace a folder that has files in it.
                let _ = fs::rename(path, outside);
            }
        }
        let _ = fs::remove_dir_all(&self.path);
    }
}

/// Whether other programs may look for an entry with this name.
fn is_shared(name: &OsStr) -> bool {
    !starts_with(name, RANDOM_PREFIX) && !starts_with(name, OWN_PREFIX)
}

fn starts_with(name: &OsStr, prefix: &str) -> bool {
    name.as_encoded_bytes().starts_with(prefix.as_bytes())
}
