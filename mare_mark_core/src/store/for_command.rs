//! What the `mare-mark` command does with an output folder.

use super::builds::KeptBuilds;
use super::error::StoreError;
use super::executable::Executable;
use super::output_folder::OutputFolder;
use super::used_files::{folder_of_used_files, used_files};
use crate::model::Suite;
use std::path::{Path, PathBuf};

pub use super::lock::lock_file;

/// Returns the id that a run gives to the build at `path`.
pub fn build_id(path: &Path) -> Result<String, StoreError> {
    let mut executable = Executable::open(path)?;
    executable.add_used_files(path, &folder_of_used_files(path))?;
    Ok(executable.id)
}

/// Returns a program or library that the bench executable at `path` may use, and that Cargo built
/// with it. Such an executable cannot be moved by itself.
pub fn first_used_file(path: &Path) -> Option<PathBuf> {
    let mut used = used_files(path, &folder_of_used_files(path)).into_iter();
    used.next()
}

/// Returns the copy of the build `id` of `suite`, if the output folder at `root` has kept one intact.
pub fn kept_executable(root: &Path, suite: &Suite, id: &str) -> Option<PathBuf> {
    let builds = KeptBuilds::open(&OutputFolder::create(root.to_owned()).ok()?, suite).ok()?;
    let kept = builds.with_id(id)?;
    builds.check(kept).ok().map(|()| builds.executable(kept))
}

/// Rebuilds the report of the output folder at `root`, and returns its path. If a run has the
/// folder, this calls `on_wait` and then waits for it.
pub fn refresh_report(root: &Path, on_wait: &dyn Fn()) -> Result<PathBuf, StoreError> {
    let folder = OutputFolder::create(root.to_owned())?;
    let _lock = folder.lock(on_wait)?;
    Ok(folder.refresh_report()?.path)
}
