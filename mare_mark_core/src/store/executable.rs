//! Identifies a bench executable by a hash of its bytes, and copies it.

use super::error::StoreError;
use super::files;
use super::used_files::{FOLDER_EXTENSION, copied_files, used_files};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

/// How many bytes of an executable's hash make its id.
const ID_BYTES: usize = 8;

/// An open executable. Because it is open, it can still be copied after a rebuild has replaced it.
pub(crate) struct Executable {
    file: File,
    /// A hash of its bytes, in hexadecimal.
    hash: String,
    /// That hash, or one that also covers its `used` files.
    pub id: String,
    /// The programs and libraries that were built with it and that it may use, by their paths in the
    /// folder of Cargo's profile.
    used: Vec<(PathBuf, Executable)>,
}

impl Executable {
    /// Opens and hashes the executable at `path`.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        Self::open_and_hash(path).map_err(StoreError::io("read", path))
    }

    /// Adds the files in a profile's `folder` that this executable, which is at `path`, may use. A
    /// change to one of them then gives it another id.
    pub fn add_used_files(&mut self, path: &Path, folder: &Path) -> Result<(), StoreError> {
        self.add_files(used_files(path, folder), folder)
    }

    /// Checks that the copy at `path` and the files beside it are still those of the build `id`.
    pub(super) fn check_copy(path: &Path, id: &str) -> Result<(), StoreError> {
        let (mut copy, folder) = (Self::open(path)?, path.with_extension(FOLDER_EXTENSION));
        copy.add_files(copied_files(&folder), &folder)?;
        if copy.id == id {
            return Ok(());
        }
        let error = io::Error::other("it is damaged: its contents have changed since it was saved");
        Err(StoreError::io("use", path)(error))
    }

    fn add_files(&mut self, names: Vec<PathBuf>, folder: &Path) -> Result<(), StoreError> {
        for name in names {
            let file = Self::open(&folder.join(&name))?;
            self.id = id_of(&Sha256::digest(format!("{}{}", self.id, file.id)));
            self.used.push((name, file));
        }
        Ok(())
    }

    fn open_and_hash(path: &Path) -> io::Result<Self> {
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let mut file = File::open(path)?;
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 64 << 10]);
        while let length @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
        }
        let hash = id_of(&hasher.finalize());
        Ok(Self {
            file,
            id: hash.clone(),
            hash,
            used: Vec::new(),
        })
    }

    /// Returns whether `text` has the form of an executable's id.
    pub(super) fn is_id(text: &str) -> bool {
        text.len() == 2 * ID_BYTES && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Copies the executable to `path`, unless an identical file is there already, and the files that
    /// it uses to a folder beside that. A hard link would not do, because a linker may overwrite its
    /// output in place.
    ///
    /// Nothing overwrites a copy in place. So if there is an intact one at `twin`, the two share their bytes.
    pub(super) fn copy_to(&self, path: &Path, twin: &Path) -> Result<(), StoreError> {
        for (name, file) in &self.used {
            let beside = |executable: &Path| executable.with_extension(FOLDER_EXTENSION).join(name);
            let copy = beside(path);
            files::create_folder(copy.parent().unwrap_or(path))?;
            file.copy_to(&copy, &beside(twin))?;
        }
        let is_intact = |path| Self::open(path).is_ok_and(|existing| existing.hash == self.hash);
        let metadata = self
            .file
            .metadata()
            .map_err(StoreError::io("write", path))?;
        if is_intact(path) {
            return fs::set_permissions(path, metadata.permissions())
                .map_err(StoreError::io("write", path));
        }
        files::replace(path, &|temporary| {
            // Some file systems have no hard links.
            if !is_intact(twin) || fs::hard_link(twin, temporary).is_err() {
                let mut source = &self.file;
                source.rewind()?;
                io::copy(&mut source, &mut File::create(temporary)?)?;
            }
            fs::set_permissions(temporary, metadata.permissions())
        })
    }
}

/// Removes a copy that [`Executable::copy_to`] made.
pub(super) fn remove_copy(path: &Path) -> Result<(), StoreError> {
    // Most executables have no such folder, and one that stays only takes space.
    let _ = fs::remove_dir_all(path.with_extension(FOLDER_EXTENSION));
    files::remove(path)
}

fn id_of(hash: &[u8]) -> String {
    let mut id = String::new();
    for byte in &hash[..ID_BYTES] {
        id += &format!("{byte:02x}");
    }
    id
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Version 0.2.0 kept a build in this way, under this id. If either changed, every such build would
    /// count as damaged.
    #[test]
    fn a_released_copy_with_its_program_and_library_still_has_its_id() {
        const ID: &str = "28f076c0fcbb9831";
        let folder = std::env::temp_dir().join(format!("mare-mark-copy-{}", std::process::id()));
        let (copy, used) = (folder.join(ID), folder.join(format!("{ID}.files")));
        fs::create_dir_all(used.join("deps")).unwrap();
        fs::write(&copy, "bench").unwrap();
        fs::write(used.join("deps/libuser.so"), "library").unwrap();
        fs::write(used.join("user"), "program").unwrap();
        let is_intact = Executable::check_copy(&copy, ID).is_ok();
        fs::write(used.join("user"), "another program").unwrap();
        let is_damaged = Executable::check_copy(&copy, ID).is_err();
        fs::remove_dir_all(folder).unwrap();
        assert!(is_intact && is_damaged);
    }
}
