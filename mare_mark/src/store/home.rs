//! The layout of the output folder, and rebuilding the report from its records.

use super::records::Record;
use super::{StoreError, files, plots, write_atomically};
use crate::analysis::{MergedRuns, RunResults, runs_to_keep};
use crate::report::Page;
use std::fs::File;
use std::path::{Path, PathBuf};

/// How many runs of each benchmark are kept.
const KEPT_RUNS: usize = 20;

/// The folder that runs write to, usually `target/mare_mark`.
#[derive(Debug)]
pub(crate) struct OutputFolder {
    root: PathBuf,
}

/// A report that was just rebuilt.
#[derive(Debug)]
pub(crate) struct Refreshed {
    pub path: PathBuf,
    /// One for each record that is damaged, cut short or of another version.
    pub warnings: Vec<String>,
}

impl OutputFolder {
    /// Opens the folder, making it if need be.
    pub(crate) fn create(root: PathBuf) -> Result<Self, StoreError> {
        files::create_folder(&root.join("runs"))?;
        Ok(Self { root })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// A new, empty record. It is an error if the run already has one.
    pub(crate) fn create_record(&self, run_id: &str) -> Result<(File, PathBuf), StoreError> {
        let path = self.root.join("runs").join(format!("{run_id}.jsonl"));
        let file = File::create_new(&path).map_err(StoreError::io("create", &path))?;
        Ok((file, path))
    }

    /// Prunes old records, and rebuilds `report.html` and `plots/` from the rest.
    pub(crate) fn refresh_report(&self) -> Result<Refreshed, StoreError> {
        let digests = self.root.join("digests");
        files::create_folder(&digests)?;
        let (mut records, mut warnings) = (Vec::new(), Vec::new());
        for path in files::list(&self.root.join("runs"), "jsonl")? {
            match Record::open(path, &digests) {
                Ok(record) => records.push(record),
                Err(unreadable) => {
                    warnings.push(format!("{unreadable}; the report leaves this record out"))
                }
            }
        }
        let records = prune(records)?;
        Record::remove_other_digests(&records, &digests)?;
        warnings.extend(records.iter().flat_map(Record::warnings));

        let runs: Vec<&RunResults> = records.iter().flat_map(Record::runs).collect();
        let merged = MergedRuns::new(&runs);
        let mut spreads = Vec::new();
        for record in &records {
            let these = spreads.len()..spreads.len() + record.runs().len();
            if merged
                .sources
                .iter()
                .any(|source| these.contains(&source.index))
            {
                spreads.extend(record.spreads());
            }
            spreads.resize_with(these.end, Vec::new);
        }
        let page = Page::new(&merged, &spreads);

        let path = self.root.join("report.html");
        write_atomically(&path, page.html.as_bytes())?;
        plots::replace(&self.root.join("plots"), &page.figures)?;
        Ok(Refreshed { path, warnings })
    }
}

/// Deletes each record that holds none of the latest runs of any benchmark, and returns the others.
fn prune(records: Vec<Record>) -> Result<Vec<Record>, StoreError> {
    let runs: Vec<&RunResults> = records.iter().flat_map(Record::runs).collect();
    let mut wanted = runs_to_keep(&runs, KEPT_RUNS).into_iter();
    let mut kept = Vec::new();
    for record in records {
        let wanted_runs = wanted
            .by_ref()
            .take(record.runs().len())
            .filter(|wanted| *wanted)
            .count();
        // With no run in it that this version can see, it is not known to be old.
        if wanted_runs > 0 || record.is_opaque() {
            kept.push(record);
        } else {
            record.remove()?;
        }
    }
    Ok(kept)
}

#[cfg(test)]
mod tests;
