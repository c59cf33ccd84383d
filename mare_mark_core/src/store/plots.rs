//! Writes the `plots` folder, which holds each figure of the report as SVG and as plot data in
//! JSON.

use super::error::StoreError;
use super::files;
use crate::model::CompactSort;
use crate::report::Figure;
use std::fs;
use std::path::Path;

/// Makes `folder` hold these figures, and none from an earlier report. Files whose names no figure
/// could have are the user's, and are left alone.
pub(super) fn replace(folder: &Path, figures: &[Figure]) -> Result<(), StoreError> {
    files::create_folder(folder)?;
    let mut names = Vec::new();
    for figure in figures {
        write_if_changed(folder, &figure.name, "svg", &figure.svg)?;
        write_if_changed(folder, &figure.name, "json", &figure.plot.to_json())?;
        names.push(figure.name.as_str());
    }
    names.compact_sort_by(Ord::cmp);
    for extension in ["svg", "json"] {
        for path in &files::list(folder, extension)? {
            let name = files::stem(path);
            if Figure::is_figure_name(name) && names.binary_search(&name).is_err() {
                files::remove(path)?;
            }
        }
    }
    Ok(())
}

/// Writes a file unless it already holds `text`. Most figures do not change between reports, and
/// reading a file costs much less than replacing it.
fn write_if_changed(
    folder: &Path,
    name: &str,
    extension: &str,
    text: &str,
) -> Result<(), StoreError> {
    let path = folder.join(format!("{name}.{extension}"));
    if fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    files::write_atomically(&path, text.as_bytes())
}
