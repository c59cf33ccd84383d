//! Reads and writes whole folders, and leaves unchanged files alone so that Cargo does not rebuild
//! them.

use crate::error::Result;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The contents of files, by their paths within a folder.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Reads the `entries` of the folder `root`. An entry that is a folder is read with all it holds.
pub fn read(root: &Path, entries: &[&str]) -> Result<Files> {
    let mut pending: Vec<PathBuf> = entries.iter().map(|entry| root.join(entry)).collect();
    let mut files = Files::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(path)? {
                pending.push(entry?.path());
            }
        } else {
            let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
            files.insert(path.strip_prefix(root)?.to_owned(), bytes);
        }
    }
    Ok(files)
}

/// Makes the folder `root` hold exactly `files`.
pub fn mirror(root: &Path, files: &Files) -> Result<()> {
    fs::create_dir_all(root)?;
    for path in read(root, &[""])?.keys() {
        if !files.contains_key(path) {
            fs::remove_file(root.join(path))?;
        }
    }
    files
        .iter()
        .try_for_each(|(path, bytes)| write(&root.join(path), bytes))
}

/// Writes a file and the folders above it, unless it already has these contents. An interruption
/// never leaves part of a file behind.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents.as_ref()) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().ok_or("a file needs a folder")?)?;
    let partial = path.with_extension("partial");
    fs::write(&partial, contents)?;
    Ok(fs::rename(partial, path)?)
}

/// Creates an empty folder, in place of any that is at `path`.
pub fn fresh_folder(path: PathBuf) -> Result<PathBuf> {
    if path.exists() {
        fs::remove_dir_all(&path)?;
    }
    fs::create_dir_all(&path)?;
    Ok(path)
}
