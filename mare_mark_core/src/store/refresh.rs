//! Rebuilds the report from the records in the output folder, after removing the old ones.

use super::digest::DigestedRecord;
use super::error::StoreError;
use super::{files, plots};
use crate::analysis::{MergedRuns, RunResults, Spread, runs_to_keep};
use crate::report::Page;
use std::path::{Path, PathBuf};

/// The most runs of each benchmark that are kept.
const MAX_RUNS_PER_BENCHMARK: usize = 20;

/// A report that was just rebuilt.
pub(crate) struct RefreshedReport {
    pub path: PathBuf,
    /// A message for each record that is damaged, cut short or of another version.
    pub warnings: Vec<String>,
}

/// Removes the old records in `records_folder`, and rebuilds `report.html` and `plots/` under
/// `root` from the rest.
pub(super) fn refresh_report(
    root: &Path,
    records_folder: &Path,
) -> Result<RefreshedReport, StoreError> {
    let digests_folder = root.join("digests");
    files::create_folder(&digests_folder)?;
    let (mut records, mut warnings) = (Vec::new(), Vec::new());
    for path in &files::list(records_folder, "jsonl")? {
        match DigestedRecord::open(path, &digests_folder) {
            Ok(record) => records.push(record),
            Err(error) => warnings.push(format!("{error}; the report leaves this record out")),
        }
    }
    let records = remove_old_records(records)?;
    remove_unused_digests(&records, &digests_folder)?;
    for record in &records {
        for warning in record.warnings() {
            warnings.push(format!("{}: {warning}", record.path().display()));
        }
    }

    let runs = all_runs(&records);
    let merged = MergedRuns::new(&runs);
    let page = Page::new(&merged, &shown_spreads(&records, &merged));

    let path = root.join("report.html");
    files::write_atomically(&path, page.html.as_bytes())?;
    plots::replace(&root.join("plots"), &page.figures)?;
    Ok(RefreshedReport { path, warnings })
}

fn all_runs(records: &[DigestedRecord]) -> Vec<&RunResults> {
    let mut runs = Vec::new();
    for record in records {
        for run in record.runs() {
            runs.push(run);
        }
    }
    runs
}

/// Returns a list of spreads for each of [`all_runs`]. Spreads are large, so they are read only
/// from the records whose results the report shows, and the other runs get an empty list.
fn shown_spreads(records: &[DigestedRecord], merged: &MergedRuns<'_>) -> Vec<Vec<Spread>> {
    let mut spreads = Vec::new();
    for record in records {
        let run_indices = spreads.len()..spreads.len() + record.runs().len();
        let mut sources = merged.sources.iter();
        if sources.any(|source| run_indices.contains(&source.index)) {
            spreads.append(&mut record.spreads());
        }
        spreads.resize_with(run_indices.end, Vec::new);
    }
    spreads
}

/// Deletes each record that holds none of the latest runs of any benchmark, and returns the others.
fn remove_old_records(records: Vec<DigestedRecord>) -> Result<Vec<DigestedRecord>, StoreError> {
    let is_recent = runs_to_keep(&all_runs(&records), MAX_RUNS_PER_BENCHMARK);
    let (mut kept, mut first_run) = (Vec::new(), 0);
    for record in records {
        let run_indices = first_run..first_run + record.runs().len();
        first_run = run_indices.end;
        // A record that this version cannot understand is not known to be old.
        if is_recent[run_indices].contains(&true) || record.has_only_unknown_events() {
            kept.push(record);
        } else {
            files::remove(record.path())?;
        }
    }
    Ok(kept)
}

/// Removes the digests that belong to none of `records`, which are sorted by file name.
fn remove_unused_digests(records: &[DigestedRecord], folder: &Path) -> Result<(), StoreError> {
    for path in &files::list(folder, "jsonl")? {
        let owner = records.binary_search_by_key(&path.file_name(), |it| it.path().file_name());
        if owner.is_err() {
            files::remove(path)?;
        }
    }
    Ok(())
}
