//! Gives a copy what git ignores in the working tree, because it may be data that the benches read.

use super::file_tree::{FileTree, Source};
use std::fs;
use std::path::{Path, PathBuf};

/// A file or a folder with more bytes or more files than this is linked to, and not copied.
const MAX_COPIED_BYTES: u64 = 16 << 20;
const MAX_COPIED_FILES: usize = 256;

/// Adds the file or folder `root/path` to `tree`, unless something else is in its place.
///
/// It is copied if it is small, because a build script that generates it would write through a link.
pub(super) fn add_ignored(tree: &mut FileTree, root: &Path, path: PathBuf) {
    let mut from_here = tree.files.range(path.clone()..);
    if from_here.next().is_some_and(|it| it.0.starts_with(&path))
        || path.ancestors().any(|it| tree.files.contains_key(it))
    {
        return;
    }
    match list_if_small(root, &path) {
        Some(files) => {
            for file in files {
                let source = Source::Ignored(root.join(&file));
                tree.files.insert(file, source);
            }
        }
        None => {
            _ = tree
                .files
                .insert(path.clone(), Source::Link(root.join(path)))
        }
    }
}

/// Lists the files of `root/path`. Returns `None` if they are too much to copy, or are not all plain files.
fn list_if_small(root: &Path, path: &Path) -> Option<Vec<PathBuf>> {
    let (mut pending, mut files, mut bytes) = (vec![path.to_owned()], Vec::new(), 0);
    while let Some(path) = pending.pop() {
        let full = root.join(&path);
        let metadata = full.symlink_metadata().ok()?;
        if metadata.is_dir() {
            for entry in fs::read_dir(&full).ok()? {
                pending.push(path.join(entry.ok()?.file_name()));
            }
            continue;
        }
        bytes += metadata.len();
        files.push(path);
        let is_readable = metadata.is_file() && fs::File::open(full).is_ok();
        if !is_readable || bytes > MAX_COPIED_BYTES || files.len() > MAX_COPIED_FILES {
            return None;
        }
    }
    Some(files)
}
