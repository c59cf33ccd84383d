//! Copies the checkout of mare_mark that is measured, and gives each state of it an id.
//!
//! Everything is built from the copy, so the checkout can be edited in the meantime.

use crate::command::output;
use crate::error::Result;
use crate::paths::workspace;
use crate::{files, store};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The folder of the copy, in the work folder.
pub const COPY: &str = "mare_mark-source";

/// Returns the published crates that `checkout` has. Version 0.1.0 has fewer than later ones.
fn crates(checkout: &Path) -> Vec<&'static str> {
    let mut crates = vec![
        "mare_mark",
        "mare_mark_bencher",
        "mare_mark_core",
        "mare_mark_criterion",
        "mare_mark_libtest",
        "mare_mark_macros",
    ];
    crates.retain(|name| checkout.join(name).is_dir());
    crates
}

/// The file that holds the id with which `checkout` was last copied.
fn id_file(checkout: &Path, work: &Path) -> PathBuf {
    work.join("last-ids").join(store::digest(checkout))
}

/// Copies `checkout` into the work folder. Returns an id that depends on its crates, the kernels
/// and the compiler, so executables with the same id differ only in the intended ways.
pub fn copy(checkout: &Path, work: &Path) -> Result<String> {
    let mut sources = files::read(checkout, &crates(checkout))?;
    let kernels = files::read(workspace(), &["kernels", "suites"])?;
    let compiler = output(Command::new("rustc").arg("-V"))?;
    let id = store::digest((&sources, kernels, compiler));
    // The crates inherit their version and edition from the workspace's manifest.
    sources.extend(files::read(checkout, &["Cargo.toml"])?);
    files::mirror(&work.join(COPY), &sources)?;
    files::write(&id_file(checkout, work), &id)?;
    Ok(id)
}

/// The id that [`copy`] last returned for `checkout`.
pub fn last_id(checkout: &Path, work: &Path) -> Result<String> {
    fs::read_to_string(id_file(checkout, work))
        .map_err(|_| format!("run `prepare` for {} first", checkout.display()).into())
}
