//! File operations that name their path when they fail, and never leave a file half written.

use super::error::StoreError;
use crate::model::CompactSort;
use crate::process;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// How the name of a temporary file starts. The file is renamed once it is complete.
const UNFINISHED_PREFIX: &str = ".mare-mark-unfinished-";

/// Replaces the file at `path`, so that a reader sees either all of the old bytes or all of the
/// new.
#[inline(never)]
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    replace(path, &|temporary| fs::write(temporary, bytes))
}

/// Has `write` make a temporary file beside `path`, and then renames that file to `path`.
pub(super) fn replace(
    path: &Path,
    write: &dyn Fn(&Path) -> io::Result<()>,
) -> Result<(), StoreError> {
    let temporary = path.with_file_name(format!("{UNFINISHED_PREFIX}{}", process::id()));
    // A killed process with the same id may have left a hard link here, which must not be written through.
    let _ = fs::remove_file(&temporary);
    let written = write(&temporary).and_then(|()| fs::rename(&temporary, path));
    if written.is_err() {
        // The write's error is the one to report, and there may be nothing to remove.
        let _ = fs::remove_file(&temporary);
    }
    written.map_err(StoreError::io("write", path))
}

/// Removes the temporary files that killed runs left in `folder`, and down to `depth` folders
/// below.
pub(super) fn remove_unfinished(folder: &Path, depth: u32) {
    for entry in readable_entries(folder) {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(UNFINISHED_PREFIX)
        {
            // The file only takes space, so failing to remove it should not fail the run.
            let _ = fs::remove_file(entry.path());
        } else if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_unfinished(&entry.path(), depth - 1);
        }
    }
}

/// Returns the entries of `folder` that can be read, which is none if the folder itself cannot be.
#[inline(never)]
pub(super) fn readable_entries(folder: &Path) -> Vec<fs::DirEntry> {
    let mut readable = Vec::new();
    if let Ok(entries) = fs::read_dir(folder) {
        for entry in entries.flatten() {
            readable.push(entry);
        }
    }
    readable
}

/// Returns the sorted paths of the entries of `folder` that have this extension.
#[inline(never)]
pub(super) fn list(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, StoreError> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(StoreError::io("list", folder))? {
        let path = entry.map_err(StoreError::io("list", folder))?.path();
        if path.extension().unwrap_or_default() == extension {
            paths.push(path);
        }
    }
    paths.compact_sort_by(Ord::cmp);
    Ok(paths)
}

/// Returns a file's name without its extension, or an empty string if that is not UTF-8.
pub(super) fn stem(path: &Path) -> &str {
    path.file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or_default()
}

/// Creates a folder and any missing parents.
#[inline(never)]
pub(super) fn create_folder(path: &Path) -> Result<(), StoreError> {
    fs::create_dir_all(path).map_err(StoreError::io("create", path))
}

/// Removes a file, if it exists.
#[inline(never)]
pub(super) fn remove(path: &Path) -> Result<(), StoreError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(StoreError::io("remove", path)(error))
        }
        _ => Ok(()),
    }
}
