//! What the command line asks for, and the folders and seeds that the rows share.

use crate::Result;
use crate::peers::CriterionComparison;
use crate::rows::{ROWS, Row};
use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

/// The accuracy workspace.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

const KERNELS: &str =
    "hash,parse,sort_16,allocate,system_call,chain,join,sum,lookup,spawn,tree,sort_128k";
const USAGE: &str = "usage: accuracy [prepare | measure] [ROW…] [--repeat FACTOR] [--kernels A,B] [--no-peers] \
                     [--seed N] [--work FOLDER] [-- OPTIONS FOR MARE_MARK]";

pub struct Lab {
    pub prepares: bool,
    pub measures: bool,
    pub rows: Vec<&'static Row>,
    pub kernels: Vec<String>,
    pub peers: bool,
    /// Added to every measured run of mare_mark.
    pub passed_on: Vec<String>,
    /// Cargo's target directory, which this executable is in.
    pub target: PathBuf,
    pub work: PathBuf,
    /// It takes minutes, and serves two rows.
    pub criterion_comparison: Cell<Option<CriterionComparison>>,
    repeat: f64,
    seed: Cell<u64>,
}

impl Lab {
    pub fn from_arguments(mut arguments: impl Iterator<Item = String>) -> Result<Self> {
        let target = std::env::current_exe()?
            .ancestors()
            .nth(2)
            .ok_or("run this with `cargo run`")?
            .to_owned();
        let list = |text: &str| text.split(',').map(str::to_owned).collect::<Vec<_>>();
        let mut lab = Self {
            prepares: true,
            measures: true,
            rows: Vec::new(),
            kernels: list(KERNELS),
            peers: true,
            passed_on: Vec::new(),
            work: target.join("work"),
            target,
            criterion_comparison: Cell::new(None),
            repeat: 1.0,
            seed: Cell::new(1),
        };
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
            let invalid = |error: &dyn std::error::Error| format!("{argument}: {error}");
            match argument.as_str() {
                "prepare" => lab.measures = false,
                "measure" => lab.prepares = false,
                "--no-peers" => lab.peers = false,
                "--repeat" => lab.repeat = value()?.parse().map_err(|error| invalid(&error))?,
                "--seed" => lab
                    .seed
                    .set(value()?.parse().map_err(|error| invalid(&error))?),
                "--kernels" => lab.kernels = list(&value()?),
                "--work" => lab.work = std::path::absolute(value()?)?,
                "--" => lab.passed_on.extend(arguments.by_ref()),
                name => lab
                    .rows
                    .push(ROWS.iter().find(|row| row.name == name).ok_or_else(|| {
                        format!(
                            "unknown `{name}`\n{USAGE}\nrows: {}",
                            ROWS.each_ref().map(|row| row.name).join(", ")
                        )
                    })?),
            }
        }
        if let Some(unknown) = lab
            .kernels
            .iter()
            .find(|kernel| !list(KERNELS).contains(kernel))
        {
            return Err(format!("unknown kernel `{unknown}`; there are {KERNELS}").into());
        }
        if !(lab.repeat > 0.0 && lab.repeat.is_finite()) || !(lab.prepares || lab.measures) {
            return Err(USAGE.into());
        }
        if lab.rows.is_empty() {
            lab.rows.extend(&ROWS);
        }
        Ok(lab)
    }

    /// How many times to do what a full run does `full` times.
    pub fn times(&self, full: usize) -> usize {
        (full as f64 * self.repeat).ceil() as usize
    }

    pub fn next_seed(&self) -> u64 {
        self.seed.replace(self.seed.get().wrapping_add(1))
    }

    /// A pattern for the chosen kernels, which mare_mark and Criterion both take.
    pub fn suite_filter(&self) -> String {
        format!("^({})(/|$)", self.kernels.join("|"))
    }

    /// A peer's cell, unless peers are left out.
    pub fn peer<T>(&self, measure: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.peers.then(measure).transpose()
    }

    /// An empty folder in the work folder.
    pub fn fresh_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.work.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}

/// The repository, whose mare_mark is measured.
pub fn repository() -> &'static Path {
    Path::new(ROOT)
        .parent()
        .expect("the workspace is in the repository")
}
