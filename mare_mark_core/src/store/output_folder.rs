//! The folder that runs write to, and the operations that a run performs on it.

use super::error::StoreError;
use super::refresh::{self, RefreshedReport};
use super::{files, lock, policies};
use crate::model::Suite;
use crate::policy::Tuning;
use std::fs::File;
use std::path::{Path, PathBuf};

/// The folder that runs write to, usually `target/mare_mark`.
pub(crate) struct OutputFolder {
    root: PathBuf,
}

impl OutputFolder {
    /// Opens the folder at `root`, creating it if it does not exist.
    pub(crate) fn create(root: PathBuf) -> Result<Self, StoreError> {
        let folder = Self { root };
        files::create_folder(&folder.records_folder())?;
        Ok(folder)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Keeps other runs out of the folder until the returned file is dropped. If another run has
    /// the folder, calls `on_wait` and then waits for it.
    pub(crate) fn lock(&self, on_wait: &dyn Fn()) -> Result<File, StoreError> {
        let path = self.root.join("lock");
        lock::acquire(&self.root, &path, on_wait).map_err(StoreError::io("lock", &path))
    }

    /// Creates an empty record for a run. It is an error if the run already has one.
    pub(crate) fn create_record(&self, run_id: &str) -> Result<(File, PathBuf), StoreError> {
        let path = self.records_folder().join(format!("{run_id}.jsonl"));
        let file = File::create_new(&path).map_err(StoreError::io("create", &path))?;
        Ok((file, path))
    }

    /// Saves a tuned case's policy, and returns its path. `is_whole` says whether the search
    /// covered every candidate and scale.
    pub(crate) fn save_policy(
        &self,
        suite: &Suite,
        tuning: &Tuning,
        is_whole: bool,
    ) -> Result<PathBuf, StoreError> {
        policies::save(&self.root.join("policies"), suite, tuning, is_whole)
    }

    /// Removes old records, and rebuilds `report.html` and `plots/` from the rest.
    pub(crate) fn refresh_report(&self) -> Result<RefreshedReport, StoreError> {
        refresh::refresh_report(&self.root, &self.records_folder())
    }

    fn records_folder(&self) -> PathBuf {
        self.root.join("runs")
    }
}

#[cfg(test)]
mod tests;
