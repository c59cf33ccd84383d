//! Identifies a bench executable by a hash of its bytes, and copies it.

use super::error::StoreError;
use super::files;
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;

/// How many bytes of an executable's hash make its id.
const ID_BYTES: usize = 8;

/// An open executable. Because it is open, it can still be copied after a rebuild has replaced it.
pub(crate) struct Executable {
    file: File,
    /// A hash of its bytes, in hexadecimal.
    pub id: String,
}

impl Executable {
    /// Opens and hashes the executable at `path`.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        Self::open_and_hash(path).map_err(StoreError::io("read", path))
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
        let mut id = String::new();
        for byte in &hasher.finalize()[..ID_BYTES] {
            id += &format!("{byte:02x}");
        }
        Ok(Self { file, id })
    }

    /// Returns whether `text` has the form of an executable's id.
    pub(super) fn is_id(text: &str) -> bool {
        text.len() == 2 * ID_BYTES && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Copies the executable to `path`, unless an identical file is there already. A hard link
    /// would not do, because a linker may overwrite its output in place.
    pub(super) fn copy_to(&self, path: &Path) -> Result<(), StoreError> {
        let metadata = self
            .file
            .metadata()
            .map_err(StoreError::io("write", path))?;
        if Self::open(path).is_ok_and(|existing| existing.id == self.id) {
            return fs::set_permissions(path, metadata.permissions())
                .map_err(StoreError::io("write", path));
        }
        files::replace(path, &|temporary| {
            let mut source = &self.file;
            source.rewind()?;
            io::copy(&mut source, &mut File::create(temporary)?)?;
            fs::set_permissions(temporary, metadata.permissions())
        })
    }
}
