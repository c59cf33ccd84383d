//! Caches the analysis of each record in a digest file, so that a report need not analyse every
//! record again.
//!
//! A digest has two lines. The first holds the record's results. The second holds the spreads of
//! their samples, which are needed only for the latest run of a benchmark. A digest that is
//! missing, damaged or out of date is made again from the record.

use super::error::StoreError;
use super::files;
use crate::analysis::{Analysis, RunResults, Spread};
use crate::event::{ReadError, Reader};
use crate::model::json;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// Why a record cannot be used.
pub(super) enum RecordError {
    /// Its file cannot be read.
    File(StoreError),
    /// The file at this path is not a valid record.
    Content(PathBuf, ReadError),
}

impl fmt::Display for RecordError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(error) => error.fmt(f),
            Self::Content(path, error) => write!(f, "{}: {error}", path.display()),
        }
    }
}

impl From<StoreError> for RecordError {
    fn from(error: StoreError) -> Self {
        Self::File(error)
    }
}

/// The first line of a digest.
#[derive(Serialize, Deserialize)]
struct Digest {
    /// This crate's version, and the record's length and modification time. The digest is out of
    /// date if any of them has changed.
    stamp: String,
    runs: Vec<RunResults>,
    /// A message for each line of the record that was cut short.
    warnings: Vec<String>,
    /// Whether the record has events of a type that this version does not know.
    has_unknown: bool,
}

/// A readable record, with the results from its digest.
pub(super) struct DigestedRecord {
    path: PathBuf,
    digest_path: PathBuf,
    digest: Digest,
}

impl DigestedRecord {
    /// Reads the digest of the record at `path`, or analyses the record if it has no usable one.
    pub fn open(path: &Path, digests_folder: &Path) -> Result<Self, RecordError> {
        let length_and_time = fs::metadata(path)
            .and_then(|metadata| Ok((metadata.len(), metadata.modified()?)))
            .map_err(StoreError::io("read", path))?;
        let stamp = format!("{} {length_and_time:?}", env!("CARGO_PKG_VERSION"));
        let digest_path = digests_folder.join(path.file_name().unwrap_or_default());
        let digest = match json::from_str::<Digest>(&read_line(&digest_path, 0)) {
            Ok(stored) if stored.stamp == stamp => stored,
            _ => make_digest(path, &digest_path, &stamp)?.0,
        };
        Ok(Self {
            path: path.to_owned(),
            digest_path,
            digest,
        })
    }

    /// Returns the path of the record itself.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the results of the record's runs, without their samples.
    pub fn runs(&self) -> &[RunResults] {
        &self.digest.runs
    }

    /// Returns a message for each line of the record that was cut short.
    pub fn warnings(&self) -> &[String] {
        &self.digest.warnings
    }

    /// Returns whether the record has events, but none that this version knows. A record that is
    /// empty, or is cut short in its first line, has no events.
    pub fn has_only_unknown_events(&self) -> bool {
        self.digest.runs.is_empty() && self.digest.has_unknown
    }

    /// Returns the spread of each benchmark of each run, or nothing if the record has become
    /// unreadable since it was opened.
    pub fn spreads(&self) -> Vec<Vec<Spread>> {
        if let Ok(stored) = json::from_str(&read_line(&self.digest_path, 1)) {
            return stored;
        }
        match make_digest(&self.path, &self.digest_path, &self.digest.stamp) {
            Ok((_, spreads)) => spreads,
            Err(_) => Vec::new(),
        }
    }
}

/// Returns the line of a file at `index`, counted from 0, or an empty string if it cannot be read.
#[inline(never)]
fn read_line(path: &Path, index: usize) -> String {
    let line = File::open(path).ok().and_then(|file| {
        let mut lines = BufReader::with_capacity(1 << 16, file).lines();
        lines.nth(index)?.ok()
    });
    line.unwrap_or_default()
}

/// Analyses the record at `path`, writes its digest to `digest_path`, and returns both of its
/// lines.
fn make_digest(
    path: &Path,
    digest_path: &Path,
    stamp: &str,
) -> Result<(Digest, Vec<Vec<Spread>>), RecordError> {
    let file = File::open(path).map_err(StoreError::io("read", path))?;
    let mut reader = Reader::new(BufReader::new(file));
    let mut analysis = Analysis::default();
    for event in &mut reader {
        analysis.push(&event.map_err(|error| RecordError::Content(path.to_owned(), error))?);
    }
    let mut digest = Digest {
        stamp: stamp.to_owned(),
        runs: analysis.finish(),
        warnings: Vec::new(),
        has_unknown: !reader.unknown_types().is_empty(),
    };
    for warning in reader.warnings() {
        digest.warnings.push(warning.to_string());
    }
    let mut spreads = Vec::new();
    for run in &mut digest.runs {
        spreads.push(Spread::of_run(run));
        // The spreads are all that a report needs of the samples, which take much more memory.
        for case in &mut run.cases {
            for row in &mut case.benchmarks {
                row.samples = Vec::new();
            }
        }
    }
    let text = format!(
        "{}\n{}\n",
        json::to_string(&digest),
        json::to_string(&spreads)
    );
    // Without a digest, the next report is only slower. A full disk is reported when the page is
    // written.
    let _ = files::write_atomically(digest_path, text.as_bytes());
    Ok((digest, spreads))
}
