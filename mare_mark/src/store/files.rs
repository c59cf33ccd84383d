//! Replacing, listing and removing files so that a killed run leaves each one whole.

use super::StoreError;
use crate::model::CompactSort;
use std::path::{Path, PathBuf};
use std::{fs, io, process};

/// How the name of a file starts until it is whole.
const UNFINISHED: &str = ".mare-mark-unfinished-";

/// Replaces `path`, so that a reader sees either the old bytes or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    replace(path, &|aside| fs::write(aside, bytes))
}

/// Replaces `path` with the file that `write` makes beside it.
pub(super) fn replace(
    path: &Path,
    write: &dyn Fn(&Path) -> io::Result<()>,
) -> Result<(), StoreError> {
    let aside = path.with_file_name(format!("{UNFINISHED}{}", process::id()));
    let written = write(&aside).and_then(|()| fs::rename(&aside, path));
    if written.is_err() {
        // The write's error is the one to report, and there may be nothing to remove.
        let _ = fs::remove_file(&aside);
    }
    written.map_err(StoreError::io("write", path))
}

/// Removes what killed runs were writing, in `folder` and down to `depth` folders below it.
pub(super) fn remove_unfinished(folder: &Path, depth: u32) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            // It only takes space, so it is no reason to fail a run.
            let _ = fs::remove_file(entry.path());
        } else if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_unfinished(&entry.path(), depth - 1);
        }
    }
}

/// The entries of `folder` with this extension, sorted.
pub(super) fn list(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, StoreError> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(StoreError::io("list", folder))?;
    paths.retain(|path| path.extension().unwrap_or_default() == extension);
    paths.compact_sort_by(Ord::cmp);
    Ok(paths)
}

pub(super) fn create_folder(path: &Path) -> Result<(), StoreError> {
    fs::create_dir_all(path).map_err(StoreError::io("create", path))
}

/// Removes a file, if it is there.
pub(super) fn remove(path: &Path) -> Result<(), StoreError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(StoreError::io("remove", path)(error))
        }
        _ => Ok(()),
    }
}
