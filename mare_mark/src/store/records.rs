//! Reading the records of the output folder, through digests that spare analysing each one again.
//!
//! A digest has two lines: a record's results, then the spreads of their samples, which only the latest run of a
//! benchmark needs. One that is missing, damaged or out of date is made again from the record.

use super::{StoreError, files, write_atomically};
use crate::analysis::{Analysis, RunResults, Spread};
use crate::event::{ReadError, Reader};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// Why a record cannot be used.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error(transparent)]
    File(#[from] StoreError),
    #[error("{}: {}", .0.display(), .1)]
    Content(PathBuf, ReadError),
}

/// The first line of a digest.
#[derive(Serialize, Deserialize)]
struct Digest {
    /// This crate's version, and the record's length and time of change.
    stamp: String,
    runs: Vec<RunResults>,
    warnings: Vec<String>,
    /// Whether it has lines of a type that this version does not know.
    has_unknown: bool,
}

/// A record that could be read.
pub(super) struct Record {
    path: PathBuf,
    digest_path: PathBuf,
    digest: Digest,
}

impl Record {
    pub fn open(path: PathBuf, digests: &Path) -> Result<Self, Unreadable> {
        let state =
            fs::metadata(&path).and_then(|metadata| Ok((metadata.len(), metadata.modified()?)));
        let stamp = format!(
            "{} {:?}",
            env!("CARGO_PKG_VERSION"),
            state.map_err(StoreError::io("read", &path))?
        );
        let digest_path = digests.join(path.file_name().unwrap_or_default());
        let stored =
            line(&digest_path, 0).and_then(|line| serde_json::from_str::<Digest>(&line).ok());
        let digest = match stored.filter(|digest| digest.stamp == stamp) {
            Some(digest) => digest,
            None => digest(&path, &digest_path, stamp)?.0,
        };
        Ok(Self {
            path,
            digest_path,
            digest,
        })
    }

    /// Its runs, without their samples.
    pub fn runs(&self) -> &[RunResults] {
        &self.digest.runs
    }

    /// Whether all that it holds is beyond this version. One that is empty, or cut in its first line, holds nothing.
    pub fn is_opaque(&self) -> bool {
        self.digest.runs.is_empty() && self.digest.has_unknown
    }

    /// The spread of each benchmark of each run; nothing if the record has just become unreadable.
    pub fn spreads(&self) -> Vec<Vec<Spread>> {
        let stored = line(&self.digest_path, 1).and_then(|line| serde_json::from_str(&line).ok());
        let afresh = || {
            Some(
                digest(&self.path, &self.digest_path, self.digest.stamp.clone())
                    .ok()?
                    .1,
            )
        };
        stored.or_else(afresh).unwrap_or_default()
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.digest
            .warnings
            .iter()
            .map(|warning| format!("{}: {warning}", self.path.display()))
    }

    pub fn remove(self) -> Result<(), StoreError> {
        files::remove(&self.path)
    }

    /// Removes the digests of records that are gone.
    pub fn remove_other_digests(records: &[Self], digests: &Path) -> Result<(), StoreError> {
        let wanted: HashSet<&PathBuf> = records.iter().map(|record| &record.digest_path).collect();
        files::list(digests, "jsonl")?
            .iter()
            .filter(|path| !wanted.contains(path))
            .try_for_each(|p| files::remove(p))
    }
}

fn line(path: &Path, index: usize) -> Option<String> {
    BufReader::with_capacity(1 << 16, File::open(path).ok()?)
        .lines()
        .nth(index)?
        .ok()
}

/// Analyses the record at `path`, and leaves its digest at `digest_path`.
fn digest(
    path: &Path,
    digest_path: &Path,
    stamp: String,
) -> Result<(Digest, Vec<Vec<Spread>>), Unreadable> {
    let mut reader = Reader::new(BufReader::new(
        File::open(path).map_err(StoreError::io("read", path))?,
    ));
    let mut analysis = Analysis::default();
    for event in &mut reader {
        analysis.push(&event.map_err(|error| Unreadable::Content(path.to_owned(), error))?);
    }
    let mut runs = analysis.finish();
    let spreads: Vec<Vec<Spread>> = runs.iter().map(Spread::of_run).collect();
    for row in runs
        .iter_mut()
        .flat_map(|run| &mut run.cases)
        .flat_map(|case| &mut case.benchmarks)
    {
        row.samples = Vec::new();
    }
    let warnings = reader.warnings().iter().map(ToString::to_string).collect();
    let digest = Digest {
        stamp,
        runs,
        warnings,
        has_unknown: !reader.unknown_types().is_empty(),
    };
    if let (Ok(first), Ok(second)) = (
        serde_json::to_string(&digest),
        serde_json::to_string(&spreads),
    ) {
        // Without a digest the next refresh is only slower. A full disk is reported when the page is written.
        let _ = write_atomically(digest_path, format!("{first}\n{second}\n").as_bytes());
    }
    Ok((digest, spreads))
}
