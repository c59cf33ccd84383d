//! What every row is given: the options, the folders to work in, and a sequence of seeds.

use crate::error::Result;
use crate::options::Options;
use std::cell::Cell;
use std::fs;
use std::path::PathBuf;

/// The state that the rows of one run share.
pub struct Context {
    pub options: Options,
    /// Cargo's target directory, which holds this executable.
    pub target: PathBuf,
    /// The folder for builds and results.
    pub work: PathBuf,
    next_seed: Cell<u64>,
}

impl Context {
    pub fn new(options: Options) -> Result<Self> {
        let target = std::env::current_exe()?
            .ancestors()
            .nth(2)
            .ok_or("run this with `cargo run`")?
            .to_owned();
        Ok(Self {
            work: options.work.clone().unwrap_or_else(|| target.join("work")),
            target,
            next_seed: Cell::new(options.first_seed),
            options,
        })
    }

    /// Scales a number of runs by `--repeat`, rounding up.
    pub fn repetitions(&self, default: usize) -> usize {
        (default as f64 * self.options.repeat).ceil() as usize
    }

    /// A seed that no earlier call has returned.
    pub fn next_seed(&self) -> u64 {
        self.next_seed.replace(self.next_seed.get().wrapping_add(1))
    }

    /// A filter that selects the chosen kernels. Both mare_mark and Criterion accept it.
    pub fn suite_filter(&self) -> String {
        format!("^({})(/|$)", self.options.kernels.join("|"))
    }

    /// Calls `measure`, which runs another harness. Returns `None` instead under `--no-peers`.
    pub fn if_peers<T>(&self, measure: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.options.peers.then(measure).transpose()
    }

    /// Creates an empty folder in the work folder, replacing any that has the same name.
    pub fn fresh_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.work.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}
