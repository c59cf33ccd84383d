//! Copies the dependencies that one side has compiled into the target directory of the other.
//!
//! The sides cannot have one target directory, because Cargo gives the packages of both the same file
//! names, and would take one's for the other's. Cargo still checks each copy, and builds whatever does
//! not fit.

use super::compile::Built;
use super::project::Side;
use regex_lite::Regex;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

/// The folders of a profile that hold the files of a dependency. Cargo believes only what the last one
/// describes, so a copy that is interrupted does no harm.
const FOLDERS: [&str; 3] = ["build", "deps", FINGERPRINTS];
const FINGERPRINTS: &str = ".fingerprint";

/// Gives `receiver` whatever it lacks of the dependencies that were `built` for `giver`.
pub(crate) fn share_dependencies(built: &Built, giver: &Side, receiver: &Side) {
    let (from, to) = (
        giver.cargo.build_directory(),
        receiver.cargo.build_directory(),
    );
    let pattern = Regex::new(r"-([0-9a-f]{16})\b").expect("the pattern is valid");
    let hash_in = |text: &str| Some(pattern.captures_iter(text).last()?[1].to_owned());
    let (mut hashes, mut profiles) = (BTreeSet::new(), BTreeSet::new());
    for path in &built.dependency_files {
        let Ok(relative) = path.strip_prefix(&from) else {
            continue;
        };
        hashes.extend(hash_in(&relative.to_string_lossy()));
        let mut folders = relative.ancestors();
        profiles.extend(folders.find(|it| from.join(it).join(FINGERPRINTS).is_dir()));
    }
    for profile in profiles {
        let (from, to) = (from.join(profile), to.join(profile));
        let mut missing = hashes.clone();
        for name in names_in(&to.join(FINGERPRINTS)) {
            missing.remove(&hash_in(&name).unwrap_or_default());
        }
        for folder in FOLDERS {
            for name in names_in(&from.join(folder)) {
                let path = Path::new(folder).join(&name);
                // After a failure, Cargo compiles the rest itself.
                if hash_in(&name).is_some_and(|it| missing.contains(&it))
                    && copy_with_times(&from.join(&path), &to.join(&path)).is_err()
                {
                    return;
                }
            }
        }
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|it| it.file_name().into_string().ok())
        .collect()
}

/// Copies a file or a folder. It keeps the times of modification, by which Cargo tells what is fresh.
fn copy_with_times(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        let mut names = names_in(from).into_iter();
        return names.try_for_each(|name| copy_with_times(&from.join(&name), &to.join(&name)));
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    let (mut original, mut copy) = (File::open(from)?, File::create(to)?);
    io::copy(&mut original, &mut copy)?;
    let metadata = original.metadata()?;
    copy.set_modified(metadata.modified()?)?;
    copy.set_permissions(metadata.permissions())
}
