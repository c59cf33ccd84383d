//! Kept executables: the last few of each bench target, and those that were given a name.
//!
//! Both kinds have a folder per target, holding copies of executables named by content, and a JSON file for each build
//! or name. The copy is complete before its JSON is written, and outlasts it.

use super::kept::{KeptBuild, surplus};
use super::{OutputFolder, StoreError, files, write_atomically};
use crate::generator::stable_fingerprint;
use crate::model::Suite;
use sha2::{Digest, Sha256};
use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

const UNNAMED: &str = "builds";
const NAMED: &str = "baselines";
/// How much of an executable's hash is its id.
const ID_BYTES: usize = 8;

/// An open executable, which can still be copied after a rebuild has replaced it.
#[derive(Debug)]
pub(crate) struct Executable {
    file: File,
    /// A hash of its bytes.
    pub id: String,
}

impl Executable {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let hash = || {
            if !fs::metadata(path)?.is_file() {
                return Err(io::Error::other("it is not a file"));
            }
            let (mut file, mut hasher, mut buffer) =
                (File::open(path)?, Sha256::new(), vec![0; 64 << 10]);
            while let read @ 1.. = file.read(&mut buffer)? {
                hasher.update(&buffer[..read]);
            }
            Ok(Self {
                file,
                id: hasher.finalize()[..ID_BYTES]
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect(),
            })
        };
        hash().map_err(StoreError::io("read", path))
    }

    /// Leaves a copy at `path`. A link would not do, since a linker may write over its output in place.
    fn copy_to(&self, path: &Path) -> Result<(), StoreError> {
        let permissions = self
            .file
            .metadata()
            .map_err(StoreError::io("write", path))?
            .permissions();
        if Self::open(path).is_ok_and(|held| held.id == self.id) {
            return fs::set_permissions(path, permissions).map_err(StoreError::io("write", path));
        }
        files::replace(path, &|aside| {
            let mut source = &self.file;
            source.rewind()?;
            io::copy(&mut source, &mut File::create(aside)?)?;
            fs::set_permissions(aside, permissions.clone())
        })
    }
}

/// The kept builds of one bench target.
#[derive(Debug)]
pub(crate) struct KeptBuilds {
    root: PathBuf,
    key: String,
    unnamed: Vec<KeptBuild>,
    named: Vec<KeptBuild>,
    /// One for each description that cannot be read.
    pub warnings: Vec<String>,
}

/// A file name for any text: a part for people to read, and a hash that tells apart what that part does not.
fn file_name(text: &str) -> String {
    let readable = text.chars().take(48).map(|c| {
        if c.is_ascii_alphanumeric() || c == '-' {
            c
        } else {
            '_'
        }
    });
    let hash = stable_fingerprint(text).to_string();
    format!(
        "{}-{}",
        readable.collect::<String>(),
        &hash[hash.len() - 12..]
    )
}

fn load(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<KeptBuild>, StoreError> {
    let paths = if folder.is_dir() {
        files::list(folder, "json")?
    } else {
        Vec::new()
    };
    let read = paths
        .iter()
        .map(|path| KeptBuild::read(path).map_err(|error| warnings.push(error.to_string())));
    Ok(read.flatten().collect())
}

impl KeptBuilds {
    pub fn open(home: &OutputFolder, suite: &Suite) -> Result<Self, StoreError> {
        // Only Cargo knows whether a target's name has dashes, and it may not be there to ask.
        let key = file_name(&format!(
            "{} {}",
            suite.package,
            suite.target.replace('-', "_")
        ));
        let (root, mut warnings) = (home.root().to_owned(), Vec::new());
        let unnamed = load(&root.join(UNNAMED).join(&key), &mut warnings)?;
        let named = load(&root.join(NAMED).join(&key), &mut warnings)?;
        Ok(Self {
            root,
            key,
            unnamed,
            named,
            warnings,
        })
    }

    fn folder(&self, kept: &KeptBuild) -> PathBuf {
        self.root
            .join(if kept.name.is_some() { NAMED } else { UNNAMED })
            .join(&self.key)
    }

    fn description(&self, kept: &KeptBuild) -> PathBuf {
        self.folder(kept)
            .join(file_name(kept.name.as_ref().unwrap_or(&kept.build.id)))
            .with_extension("json")
    }

    pub fn executable(&self, kept: &KeptBuild) -> PathBuf {
        self.folder(kept)
            .join(&kept.build.id)
            .with_extension(std::env::consts::EXE_EXTENSION)
    }

    fn all(&self) -> impl Iterator<Item = &KeptBuild> {
        self.named.iter().chain(&self.unnamed)
    }

    /// The build of this content, if it has run before.
    pub fn with_id(&self, id: &str) -> Option<&KeptBuild> {
        self.all().find(|kept| kept.build.id == id)
    }

    pub fn named(&self, name: &str) -> Option<&KeptBuild> {
        self.named
            .iter()
            .find(|kept| kept.name.as_deref() == Some(name))
    }

    /// Whether something was saved under this name, even if it cannot be read now.
    pub fn has_file_for(&self, name: &str) -> bool {
        self.root
            .join(NAMED)
            .join(&self.key)
            .join(file_name(name))
            .with_extension("json")
            .exists()
    }

    /// The names that any target has saved.
    pub fn names_of_all_targets(&self) -> BTreeSet<String> {
        let folders = fs::read_dir(self.root.join(NAMED))
            .into_iter()
            .flatten()
            .flatten();
        let kept =
            folders.flat_map(|folder| load(&folder.path(), &mut Vec::new()).unwrap_or_default());
        kept.filter_map(|kept| kept.name).collect()
    }

    /// The latest build other than `current` that got a time for `case`.
    pub fn previous(&self, case: &str, current: &str) -> Option<&KeptBuild> {
        super::kept::previous(self.all(), case, current)
    }

    /// A number above that of every earlier run.
    pub fn next_run_number(&self) -> u64 {
        self.all()
            .map(KeptBuild::latest_run_number)
            .max()
            .unwrap_or(0)
            .saturating_add(1)
    }

    /// Keeps `executable` as `kept` describes it, and removes what that makes obsolete.
    ///
    /// A name moves to the new build. A build that was kept before retains its times for what did not run now.
    pub fn keep(&mut self, executable: &Executable, mut kept: KeptBuild) -> Result<(), StoreError> {
        let (folder, description) = (self.folder(&kept), self.description(&kept));
        files::create_folder(&folder)?;
        executable.copy_to(&self.executable(&kept))?;

        let is_named = kept.name.is_some();
        let shelf = if is_named {
            &mut self.named
        } else {
            &mut self.unnamed
        };
        let same = shelf
            .iter()
            .position(|old| old.name == kept.name && (is_named || old.build.id == kept.build.id));
        let replaced = same.map(|at| shelf.remove(at));
        if let Some(earlier) = replaced
            .as_ref()
            .filter(|old| old.build.id == kept.build.id)
        {
            kept.inherit(earlier);
        }
        write_atomically(&description, &kept.to_json())?;
        shelf.push(kept);

        for id in if is_named {
            Vec::new()
        } else {
            surplus(&self.unnamed, &executable.id)
        } {
            for old in self
                .unnamed
                .extract_if(.., |kept| kept.build.id == id)
                .collect::<Vec<_>>()
            {
                files::remove(&self.description(&old))?;
                files::remove(&self.executable(&old))?;
            }
        }
        self.remove_undescribed(&folder)
    }

    /// Removes the executables in `folder` whose name has moved on, or whose run was killed before it described them.
    fn remove_undescribed(&self, folder: &Path) -> Result<(), StoreError> {
        // A description that cannot be read may be about any of them.
        if !self.warnings.is_empty() {
            return Ok(());
        }
        let described: HashSet<PathBuf> = self.all().map(|kept| self.executable(kept)).collect();
        let is_id = |stem: &str| {
            stem.len() == 2 * ID_BYTES && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let mut copies = files::list(folder, std::env::consts::EXE_EXTENSION)?;
        copies.retain(|path| {
            path.file_stem()
                .is_some_and(|stem| is_id(&stem.to_string_lossy()))
        });
        copies
            .iter()
            .filter(|path| !described.contains(*path))
            .try_for_each(|path| files::remove(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_names_get_distinct_harmless_file_names() {
        let long = "x".repeat(4_000);
        let names = [
            "a/b",
            "a_b",
            "A_b",
            "..",
            "CON",
            "",
            "é\n",
            &long,
            &long[1..],
        ];
        let files: HashSet<String> = names
            .iter()
            .map(|name| file_name(name).to_lowercase())
            .collect();
        assert_eq!(files.len(), names.len());
        assert!(
            files
                .iter()
                .all(|file| file.len() < 64 && !file.contains(['/', '\\', '.', '\n']))
        );
    }
}
