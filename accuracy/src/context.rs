//! What every row is given: the options, the folders to work in, and a sequence of seeds.

use crate::error::Result;
use crate::options::Options;
use crate::{files, store};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The state that the rows of one run share.
pub struct Context {
    pub options: Options,
    /// Cargo's target directory, which holds this executable.
    pub target: PathBuf,
    /// The folder for builds and results.
    pub work: PathBuf,
    /// Identifies the sources of the mare_mark that is measured.
    pub id: String,
    next_seed: Cell<u64>,
    /// The stored results that `--fresh` has already discarded in this run.
    discarded: RefCell<BTreeSet<PathBuf>>,
}

impl Context {
    pub fn new(options: Options, target: PathBuf, work: PathBuf, id: String) -> Self {
        Self {
            target,
            work,
            id,
            next_seed: Cell::new(options.first_seed),
            discarded: RefCell::default(),
            options,
        }
    }

    /// The folder for everything that is built from this mare_mark, or measured with it.
    pub fn own_folder(&self) -> PathBuf {
        self.work.join("mare_mark").join(&self.id)
    }

    /// The folder for the peers' executables and results, which outlast any change to mare_mark.
    pub fn peers_folder(&self) -> PathBuf {
        self.work.join("peers")
    }

    /// The folder for the results of this mare_mark. Each set of extra options has its own.
    pub fn results_folder(&self) -> PathBuf {
        self.own_folder()
            .join(match &self.options.mare_mark_arguments[..] {
                [] => "results".to_owned(),
                arguments => format!("results-{}", store::digest(arguments)),
            })
    }

    /// Returns the result of mare_mark that is stored at `path`. It is measured if there is none,
    /// or under `--fresh` if this run has not measured it yet.
    pub fn resume<T: Serialize + DeserializeOwned>(
        &self,
        path: &Path,
        measure: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.options.fresh
            && self.discarded.borrow_mut().insert(path.to_owned())
            && path.exists()
        {
            fs::remove_file(path)?;
        }
        store::load_or_measure(path, measure)
    }

    /// Scales a number of runs by `--repeat`, rounding up.
    pub fn repetitions(&self, default: usize) -> usize {
        (default as f64 * self.options.repeat).ceil() as usize
    }

    /// Goes back to the first seed. Each row starts there, so it has the same runs whether it is
    /// run alone or after others.
    pub fn restart_seeds(&self) {
        self.next_seed.set(self.options.first_seed);
    }

    /// A seed that no earlier call in this row has returned.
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

    /// Like [`if_peers`](Self::if_peers), for a measurement of the kernels that does not involve
    /// mare_mark. Its result is stored under `name`, and is used again for any mare_mark.
    pub fn peer_result<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        measure: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        let key = store::digest((&self.options.kernels, self.options.repeat.to_bits()));
        let path = self
            .peers_folder()
            .join(format!("kernels/{name}-{key}.json"));
        self.if_peers(|| store::load_or_measure(&path, measure))
    }

    /// Creates an empty folder in the work folder, replacing any that has the same name.
    pub fn fresh_folder(&self, name: &str) -> Result<PathBuf> {
        files::fresh_folder(self.work.join(name))
    }
}
