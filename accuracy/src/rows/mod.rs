//! The rows of the accuracy table.

mod build_time;
mod copy;
pub mod coverage;
mod edits;
mod gate;
mod more_work;
mod rare;
mod time;
mod wall_time;

use crate::Result;
use crate::builds::Build;
use crate::lab::Lab;
use crate::table::Line;
use std::path::Path;

pub struct Row {
    /// What the command line calls it.
    pub name: &'static str,
    pub needs: fn(&Lab) -> Vec<Build>,
    /// Takes an empty folder for its evidence.
    pub measure: fn(&Lab, &Path) -> Result<Outcome>,
}

pub struct Outcome {
    pub lines: Vec<Line>,
    /// Markdown to follow the table.
    pub details: String,
}

pub static ROWS: [Row; 12] = [
    copy::QUIET,
    copy::LOADED,
    edits::ROW,
    gate::ROW,
    more_work::THREE_PERCENT,
    more_work::ONE_PERCENT,
    rare::ROW,
    coverage::ROW,
    wall_time::ROW,
    time::KERNELS,
    time::FLOOR,
    build_time::ROW,
];
