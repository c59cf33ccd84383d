//! From a record's name to its results.

use super::{Error, streams};
use mare_mark::__command::StoreError;
use mare_mark::analysis::{Analysis, RunResults};
use mare_mark::event::Reader;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{self, Path};

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The runs in a file, or on standard input for `-`. There is at least one.
pub(super) fn read(path: &Path) -> Result<Vec<RunResults>, Error> {
    let (name, input): (String, Box<dyn Read>) = if is_standard_stream(path) {
        ("standard input".to_owned(), Box::new(io::stdin()))
    } else {
        let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        (
            path.display().to_string(),
            Box::new(File::open(path).map_err(StoreError::io("read", &absolute))?),
        )
    };
    let mut reader = Reader::new(BufReader::with_capacity(64 << 10, input));
    let mut analysis = Analysis::default();
    for event in reader.by_ref() {
        analysis.push(&event.map_err(|source| Error::Record {
            name: name.clone(),
            source,
        })?);
    }
    reader
        .warnings()
        .iter()
        .for_each(|warning| streams::tell(format_args!("warning: {name}: {warning}")));
    for unknown in reader.unknown_types() {
        streams::tell(format_args!(
            "note: {name}: skipped the lines of the unknown type `{unknown:.80}`"
        ));
    }
    let runs = analysis.finish();
    if runs.is_empty() {
        return Err(Error::Failed(format!(
            "{name} holds no events; `cargo bench` writes records to target/mare_mark/runs"
        )));
    }
    Ok(runs)
}

/// The runs of every record that can be read, and whether all could. Each that cannot is named on standard error.
pub(super) fn read_all<'p>(paths: impl Iterator<Item = &'p Path>) -> (Vec<RunResults>, bool) {
    let (mut runs, mut is_whole) = (Vec::new(), true);
    for path in paths {
        match read(path) {
            Ok(more) => runs.extend(more),
            Err(error) => {
                error.announce();
                is_whole = false;
            }
        }
    }
    (runs, is_whole)
}
