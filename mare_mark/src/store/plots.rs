//! The `plots` folder: each figure of the report as SVG, and as Plot IR beside it.

use super::{StoreError, files, write_atomically};
use crate::report::Figure;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

/// Makes `folder` hold these figures, and none from an earlier report.
pub(super) fn replace(folder: &Path, figures: &[Figure]) -> Result<(), StoreError> {
    files::create_folder(folder)?;
    for figure in figures {
        for (extension, text) in [("svg", &figure.svg), ("json", &figure.plot.to_json())] {
            let path = folder.join(format!("{}.{extension}", figure.name));
            // Most are as they were, and reading costs much less than replacing.
            if !fs::read(&path).is_ok_and(|held| held == text.as_bytes()) {
                write_atomically(&path, text.as_bytes())?;
            }
        }
    }
    let wanted: HashSet<&str> = figures.iter().map(|figure| figure.name.as_str()).collect();
    for path in [files::list(folder, "svg")?, files::list(folder, "json")?].concat() {
        let name = path
            .file_stem()
            .and_then(|stem| stem.to_str())
            .unwrap_or_default();
        if Figure::is_figure_name(name) && !wanted.contains(name) {
            files::remove(&path)?;
        }
    }
    Ok(())
}
