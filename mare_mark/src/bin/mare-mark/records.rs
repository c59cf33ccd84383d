//! Reads records from files or from standard input, and computes their results.

use crate::error::Error;
use crate::streams::eprint_line;
use mare_mark::__command::StoreError;
use mare_mark::analysis::{Analysis, RunResults};
use mare_mark::event::Reader;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{self, Path};

/// Returns whether `path` is `-`, which stands for standard input or standard output.
pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Returns the runs in a file, or on standard input for `-`. A record with no runs is an error.
pub(super) fn read(path: &Path) -> Result<Vec<RunResults>, Error> {
    let (name, input): (String, Box<dyn Read>) = if is_standard_stream(path) {
        ("standard input".to_owned(), Box::new(io::stdin()))
    } else {
        let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let file = File::open(path).map_err(StoreError::io("read", &absolute))?;
        (path.display().to_string(), Box::new(file))
    };
    let mut reader = Reader::new(BufReader::with_capacity(64 << 10, input));
    let mut analysis = Analysis::default();
    for event in reader.by_ref() {
        analysis.push(&event.map_err(|source| Error::Record {
            name: name.clone(),
            source,
        })?);
    }
    for warning in reader.warnings() {
        eprint_line(&format!("warning: {name}: {warning}"));
    }
    for unknown in reader.unknown_types() {
        eprint_line(&format!(
            "note: {name}: skipped the lines of the unknown type `{unknown:.80}`"
        ));
    }
    let runs = analysis.finish();
    if runs.is_empty() {
        return Err(Error::Failed(format!(
            "{name} holds no results; `cargo bench` writes a record of each run to \
             target/mare_mark/runs"
        )));
    }
    Ok(runs)
}

/// Returns the runs of every record that can be read, and whether all of them could be.
///
/// The error of each record that cannot be read is printed.
pub(super) fn read_all(paths: &[&Path]) -> (Vec<RunResults>, bool) {
    let (mut runs, mut were_all_read) = (Vec::new(), true);
    for path in paths {
        match read(path) {
            Ok(more) => runs.extend(more),
            Err(error) => {
                error.report();
                were_all_read = false;
            }
        }
    }
    (runs, were_all_read)
}
