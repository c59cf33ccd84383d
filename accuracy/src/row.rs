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
    /// Measures it. The path is the folder for its results, which holds those of earlier runs.
    pub measure: fn(&Context, &Path) -> Result<RowReport>,
}

/// What a row found.
pub struct RowReport {
    pub lines: Vec<Line>,
    /// Markdown to print after the table. It may be empty.
    pub details: String,
}

impl RowReport {
    /// The report of a row that has nothing to measure under `--no-peers`.
    pub fn needs_peers(measure: &str) -> Self {
        Self {
            lines: vec![Line {
                measure: measure.to_owned(),
                mare_mark: "not run without the peers".to_owned(),
                ..Line::default()
            }],
            details: String::new(),
        }
    }
}
