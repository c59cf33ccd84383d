//! Keeps a second copy of a published crate, to which the seeded edits are applied.

use super::published::source_folder;
use crate::context::Context;
use crate::error::Result;
use crate::files;
use crate::real::suites::Suite;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A change to one file of a crate.
#[derive(Debug, Clone, Hash)]
pub struct Patch {
    /// The file's path within the crate.
    pub file: String,
    /// The bytes of the published file that are replaced.
    pub range: Range<usize>,
    pub text: String,
}

impl Patch {
    pub fn insert(file: &str, offset: usize, text: String) -> Self {
        Self {
            file: file.to_owned(),
            range: offset..offset,
            text,
        }
    }

    /// Adds `text` to the end of a file.
    pub fn append(cx: &Context, suite: &Suite, file: &str, text: &str) -> Result<Self> {
        let end = published_text(cx, suite, file)?.len();
        Ok(Self::insert(file, end, text.to_owned()))
    }
}

/// The text of a file as it was published.
pub fn published_text(cx: &Context, suite: &Suite, file: &str) -> Result<String> {
    let path = source_folder(cx, suite.name, suite.version).join(file);
    fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()).into())
}

pub(super) fn folder(cx: &Context, suite: &Suite) -> PathBuf {
    cx.work.join("edited").join(suite.id())
}

/// The name of the copy's package. A lock file cannot hold two local packages of one name and
/// version.
pub(super) fn package(suite: &Suite) -> String {
    format!("{}-edited", suite.name)
}

/// Makes the copy equal to the published crate with `patches` applied.
pub fn write(cx: &Context, suite: &Suite, patches: &[Patch]) -> Result<()> {
    let mut all = files::read(&source_folder(cx, suite.name, suite.version), &[""])?;
    let [old, new] = [suite.name, &package(suite)].map(|name| format!("name = {name:?}"));
    let manifest = published_text(cx, suite, "Cargo.toml")?.replacen(&old, &new, 1);
    all.insert("Cargo.toml".into(), manifest.into());

    // Going from the end keeps the offsets of the remaining patches valid.
    let mut patches: Vec<&Patch> = patches.iter().collect();
    patches.sort_by_key(|patch| patch.range.start);
    for Patch { file, range, text } in patches.into_iter().rev() {
        all.get_mut(Path::new(file))
            .ok_or(format!("{} has no {file}", suite.name))?
            .splice(range.clone(), text.bytes());
    }
    files::mirror(&folder(cx, suite), &all)
}
