//! Describes the files that a folder should hold, and makes it so.
//!
//! Cargo rebuilds whatever has a new time of modification, so only files that differ are written.

use mare_mark::__command::StoreError;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Where the contents of a file come from.
#[derive(Clone)]
pub(super) enum Source {
    /// A file to copy. If it is a symbolic link, the copy is a link with the same text.
    File(PathBuf),
    Bytes(Cow<'static, [u8]>),
    /// A file or folder to link to, because it may be too large to copy.
    Link(PathBuf),
}

/// Files by their paths, which are relative to the folder that they are written to.
#[derive(Default)]
pub(super) struct FileTree {
    pub files: BTreeMap<PathBuf, Source>,
}

impl FileTree {
    /// Adds the file or the whole folder `root/path` as `path`, apart from what `is_left_out`.
    pub fn add_all(
        &mut self,
        root: &Path,
        path: &Path,
        is_left_out: &dyn Fn(&Path) -> bool,
    ) -> Result<(), StoreError> {
        let full = root.join(path);
        if is_left_out(path) {
            return Ok(());
        }
        if full.is_symlink() || full.is_file() {
            self.files.insert(path.to_owned(), Source::File(full));
        } else if full.is_dir() {
            for entry in fs::read_dir(&full).map_err(StoreError::io("list", &full))? {
                let name = entry.map_err(StoreError::io("list", &full))?.file_name();
                self.add_all(root, &path.join(name), is_left_out)?;
            }
        }
        Ok(())
    }

    /// Returns the text of a file, if it has any.
    pub fn text(&self, path: &Path) -> Option<String> {
        match self.files.get(path)? {
            Source::File(file) | Source::Link(file) => fs::read_to_string(file).ok(),
            Source::Bytes(bytes) => String::from_utf8(bytes.to_vec()).ok(),
        }
    }

    pub fn set_text(&mut self, path: impl Into<PathBuf>, text: String) {
        let bytes = Source::Bytes(text.into_bytes().into());
        self.files.insert(path.into(), bytes);
    }

    /// Makes `folder` hold these files and no others. A path for which `is_left_alone` holds is not
    /// removed.
    pub fn write(
        &self,
        folder: &Path,
        is_left_alone: &dyn Fn(&Path) -> bool,
    ) -> Result<(), StoreError> {
        let mut present = Self::default();
        present.add_all(folder, Path::new(""), is_left_alone)?;
        for path in present.files.keys() {
            if !self.files.contains_key(path) {
                let file = folder.join(path);
                fs::remove_file(&file).map_err(StoreError::io("remove", &file))?;
                // A folder that is left empty could be in the way of a file, or match a pattern of
                // workspace members.
                let mut parents = path.ancestors().skip(1);
                parents.any(|it| it == "" || fs::remove_dir(folder.join(it)).is_err());
            }
        }
        for (path, source) in &self.files {
            let file = folder.join(path);
            update(&file, source).map_err(StoreError::io("write", &file))?;
        }
        Ok(())
    }
}

/// Writes `text` to `file`, unless it is there already.
pub(super) fn update_text(file: &Path, text: String) -> Result<(), StoreError> {
    let source = Source::Bytes(text.into_bytes().into());
    update(file, &source).map_err(StoreError::io("write", file))
}

fn update(file: &Path, source: &Source) -> io::Result<()> {
    let (bytes, permissions) = match source {
        Source::Link(target) => return update_link(file, target),
        Source::File(link) if link.is_symlink() => return update_link(file, &fs::read_link(link)?),
        Source::File(original) => (
            Cow::Owned(fs::read(original)?),
            Some(fs::metadata(original)?.permissions()),
        ),
        Source::Bytes(bytes) => (Cow::Borrowed(&**bytes), None),
    };
    if file.is_symlink() || !fs::read(file).is_ok_and(|old| old == *bytes) {
        make_room(file)?;
        fs::write(file, bytes)?;
    }
    permissions.map_or(Ok(()), |it| fs::set_permissions(file, it))
}

fn update_link(file: &Path, target: &Path) -> io::Result<()> {
    if fs::read_link(file).is_ok_and(|old| old == target) {
        return Ok(());
    }
    make_room(file)?;
    // Windows lets few users make links, so a build that needs this one fails there and says so.
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, file)?;
    Ok(())
}

/// Removes `file`, so that nothing is written through a link, and creates its folder.
fn make_room(file: &Path) -> io::Result<()> {
    if file.symlink_metadata().is_ok() {
        fs::remove_file(file)?;
    }
    fs::create_dir_all(file.parent().unwrap_or(file))
}
