//! Stores the kept builds of a bench target: its last few builds, and those that were given a name.
//!
//! Each of the two kinds has one folder per bench target. The folder holds copies of executables,
//! named by their ids, and a JSON description of each build or name. A copy is complete before its
//! description is written and is removed after it, so a description never lacks its executable.
//! A build of both kinds is stored once, with a hard link in each folder.

use super::error::StoreError;
use super::executable::{Executable, remove_copy};
use super::files;
use super::kept_build::{self, KeptBuild};
use super::output_folder::OutputFolder;
use crate::generator::stable_fingerprint;
use crate::model::{CompactSort, Suite, json};
use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::ptr;

const UNNAMED_FOLDER: &str = "builds";
const NAMED_FOLDER: &str = "baselines";

/// The kept builds of one bench target.
pub(crate) struct KeptBuilds {
    /// The output folder's path.
    root: PathBuf,
    /// The name of this bench target's folders.
    target_folder: String,
    unnamed: Vec<KeptBuild>,
    named: Vec<KeptBuild>,
    /// A message for each description that cannot be read.
    pub warnings: Vec<String>,
}

impl KeptBuilds {
    /// Reads the descriptions of all the builds that `output` holds for `suite`.
    pub fn open(output: &OutputFolder, suite: &Suite) -> Result<Self, StoreError> {
        // Dashes count as underscores, because only Cargo knows which of them a target's name has,
        // and Cargo may not be there to ask.
        let target = suite.target.replace('-', "_");
        let mut builds = Self {
            root: output.root().to_owned(),
            target_folder: file_name(&format!("{} {target}", suite.package)),
            unnamed: Vec::new(),
            named: Vec::new(),
            warnings: Vec::new(),
        };
        builds.unnamed = read_descriptions(&builds.folder(UNNAMED_FOLDER), &mut builds.warnings)?;
        builds.named = read_descriptions(&builds.folder(NAMED_FOLDER), &mut builds.warnings)?;
        Ok(builds)
    }

    /// Returns the path of the copy of a build's executable.
    #[inline(never)]
    pub fn executable(&self, kept: &KeptBuild) -> PathBuf {
        copy_path(&self.folder_of(kept), kept)
    }

    /// Checks the copy of a build against its hash.
    pub fn check(&self, kept: &KeptBuild) -> Result<(), StoreError> {
        Executable::check_copy(&self.executable(kept), &kept.build.id)
    }

    /// Returns the build with this id, if it has run before and is still kept.
    pub fn with_id(&self, id: &str) -> Option<&KeptBuild> {
        self.all().find(|kept| kept.build.id == id)
    }

    /// Returns the build that was saved under `name`.
    pub fn named(&self, name: &str) -> Option<&KeptBuild> {
        self.named
            .iter()
            .find(|kept| kept.name.as_deref() == Some(name))
    }

    /// Returns whether a build was saved under `name`, even if its description cannot be read now.
    pub fn has_file_for(&self, name: &str) -> bool {
        description_path(&self.folder(NAMED_FOLDER), name).exists()
    }

    /// Returns the names under which any bench target has saved a build, sorted and distinct.
    pub fn names_of_all_targets(&self) -> Vec<String> {
        let mut names = Vec::new();
        for folder in files::readable_entries(&self.root.join(NAMED_FOLDER)) {
            for kept in &read_descriptions(&folder.path(), &mut Vec::new()).unwrap_or_default() {
                if let Some(name) = &kept.name
                    && !names.contains(name)
                {
                    names.push(name.clone());
                }
            }
        }
        names.compact_sort_by(Ord::cmp);
        names
    }

    /// Returns the build that most recently got a time for `case`, other than the one with
    /// `current_id` and those that are `skipped`.
    pub fn previous(
        &self,
        case: &str,
        current_id: &str,
        skipped: &[&KeptBuild],
    ) -> Option<&KeptBuild> {
        let is_skipped = |kept| skipped.iter().any(|other| ptr::eq(*other, kept));
        kept_build::previous(
            &mut self.all().filter(|&kept| !is_skipped(kept)),
            case,
            current_id,
        )
    }

    /// Returns a run number that is higher than that of every earlier run.
    pub fn next_run_number(&self) -> u64 {
        let latest = self.all().map(KeptBuild::latest_run_number).max();
        latest.unwrap_or(0).saturating_add(1)
    }

    /// Keeps `executable` as `kept` describes it, and removes whatever that makes obsolete.
    ///
    /// A name that is already in use moves to the new build. A build that was kept before retains
    /// its times for the benchmarks that did not run now.
    pub fn keep(&mut self, executable: &Executable, mut kept: KeptBuild) -> Result<(), StoreError> {
        let (folder, description) = (self.folder_of(&kept), self.description(&kept));
        files::create_folder(&folder)?;
        let is_named = kept.name.is_some();
        let other_folder = self.folder(if is_named {
            UNNAMED_FOLDER
        } else {
            NAMED_FOLDER
        });
        executable.copy_to(&copy_path(&folder, &kept), &copy_path(&other_folder, &kept))?;

        let builds = if is_named {
            &mut self.named
        } else {
            &mut self.unnamed
        };
        let replaced = builds
            .iter()
            .position(|old| old.name == kept.name && (is_named || old.build.id == kept.build.id));
        if let Some(index) = replaced {
            let earlier = builds.remove(index);
            if earlier.build.id == kept.build.id {
                kept.inherit(&earlier);
            }
        }
        files::write_atomically(&description, json::to_string(&kept).as_bytes())?;
        builds.push(kept);

        if !is_named {
            self.remove_excess_unnamed(&executable.id)?;
        }
        self.remove_undescribed(&folder)
    }

    /// Removes the unnamed builds that exceed the limit on their number.
    fn remove_excess_unnamed(&mut self, current_id: &str) -> Result<(), StoreError> {
        for id in &kept_build::ids_to_remove(&self.unnamed, current_id) {
            if let Some(index) = self.unnamed.iter().position(|kept| kept.build.id == *id) {
                let old = self.unnamed.remove(index);
                files::remove(&self.description(&old))?;
                remove_copy(&self.executable(&old))?;
            }
        }
        Ok(())
    }

    /// Removes the executables in `folder` that have no description. That happens when a name moves
    /// to another build, or when a run is killed between writing the two files.
    fn remove_undescribed(&self, folder: &Path) -> Result<(), StoreError> {
        // A description that cannot be read may be about any of the executables.
        if !self.warnings.is_empty() {
            return Ok(());
        }
        for path in &files::list(folder, EXE_EXTENSION)? {
            let id = files::stem(path);
            let describes =
                |kept: &KeptBuild| kept.build.id == id && self.executable(kept) == *path;
            if Executable::is_id(id) && !self.all().any(describes) {
                remove_copy(path)?;
            }
        }
        Ok(())
    }

    fn all(&self) -> impl Iterator<Item = &KeptBuild> {
        self.named.iter().chain(&self.unnamed)
    }

    /// Returns this bench target's folder within [`NAMED_FOLDER`] or [`UNNAMED_FOLDER`].
    #[inline(never)]
    fn folder(&self, parent: &str) -> PathBuf {
        self.root.join(parent).join(&self.target_folder)
    }

    fn folder_of(&self, kept: &KeptBuild) -> PathBuf {
        self.folder(if kept.name.is_some() {
            NAMED_FOLDER
        } else {
            UNNAMED_FOLDER
        })
    }

    /// Returns the path of a build's description.
    fn description(&self, kept: &KeptBuild) -> PathBuf {
        description_path(
            &self.folder_of(kept),
            kept.name.as_ref().unwrap_or(&kept.build.id),
        )
    }
}

#[inline(never)]
fn copy_path(folder: &Path, kept: &KeptBuild) -> PathBuf {
    folder.join(&kept.build.id).with_extension(EXE_EXTENSION)
}

#[inline(never)]
fn description_path(folder: &Path, name_or_id: &str) -> PathBuf {
    folder.join(file_name(name_or_id) + ".json")
}

/// Returns a safe file name for any text. It has a part for people to read, and then a hash that
/// tells apart texts for which that part is the same.
fn file_name(text: &str) -> String {
    let mut readable = String::new();
    for character in text.chars().take(48) {
        let is_safe = character.is_ascii_alphanumeric() || character == '-';
        readable.push(if is_safe { character } else { '_' });
    }
    let hash = stable_fingerprint(text);
    format!("{readable}-{}", &hash[hash.len() - 12..])
}

/// Reads the descriptions in `folder`, which need not exist. Adds a warning for each unreadable
/// one.
fn read_descriptions(
    folder: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<KeptBuild>, StoreError> {
    let mut builds = Vec::new();
    if folder.is_dir() {
        for path in &files::list(folder, "json")? {
            match KeptBuild::read(path) {
                Ok(kept) => builds.push(kept),
                Err(error) => warnings.push(error.to_string()),
            }
        }
    }
    Ok(builds)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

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
