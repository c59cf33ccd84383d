//! The locations of the sources that are built and measured.

use std::path::Path;

/// The folder of this Cargo workspace, `accuracy/`.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The root of the repository, whose mare_mark is measured unless `--harness` names another.
pub fn repository() -> &'static Path {
    workspace()
        .parent()
        .expect("the workspace is in the repository")
}
