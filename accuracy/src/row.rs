//! The definition of a row: one measurement that can be selected by name on the command line.

use crate::builds::Build;
use crate::context::Context;
use crate::error::Result;
use crate::table::Line;
use std::path::Path;

/// One measurement, which adds one or more lines to the accuracy table.
pub struct Row {
    /// Its name on the command line, and the name of its folder in `results/`.
    pub name: &'static str,
    /// Lists the bench executables that it runs. One that several rows list is built once.
    pub builds: fn(&Context) -> Vec<Build>,
    /// Fetches or builds anything else that it needs. This runs before any row is measured.
    pub prepare: Option<fn(&Context) -> Result<()>>,
    /// Measures it. The path is an empty folder in which to keep raw results.
    pub measure: fn(&Context, &Path) -> Result<RowReport>,
}

/// What a row found.
pub struct RowReport {
    pub lines: Vec<Line>,
    /// Markdown to print after the table. It may be empty.
    pub details: String,
}
