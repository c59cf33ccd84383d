//! Runs the bench that records the stacks, reads its record, and adds the explanation to it.

use crate::error::Error;
use crate::exit_code::USAGE;
use mare_mark::__command::{StoreError, write_atomically};
use mare_mark::analysis::{RunResults, analyze};
use mare_mark::event::{JsonlSink, Reader, Sink};
use mare_mark::model::{Event, Explanation};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Stacks as a record has them, each with its number of samples.
pub(super) type Stacks = [(Vec<String>, u64)];

/// A run that was asked to record the stacks of one benchmark.
pub(super) struct Measurement {
    record: PathBuf,
    events: Vec<Event>,
    pub results: RunResults,
    /// Whether the bench exited with success.
    pub has_succeeded: bool,
}

impl Measurement {
    /// Runs a bench's `command`, and reads its record. The bench names that in a file in `folder`.
    pub fn take(command: &mut Command, folder: &Path) -> Result<Self, Error> {
        let list = folder.join("records.txt");
        fs::write(&list, "").map_err(StoreError::io("write", &list))?;
        // The caller prints the results, together with their explanation.
        command
            .env("MARE_MARK_RECORD_LIST", &list)
            .stdout(Stdio::null());
        let status = (command.status()).map_err(|error| Error::launch(command, error))?;
        let paths = fs::read_to_string(&list).map_err(StoreError::io("read", &list))?;
        let Some(record) = paths.lines().next().map(PathBuf::from) else {
            return Err(if status.code() == Some(USAGE.into()) {
                Error::Usage("the bench does not accept the options after `--`".to_owned())
            } else {
                Error::Failed("the bench measured nothing".to_owned())
            });
        };
        let bytes = fs::read(&record).map_err(StoreError::io("read", &record))?;
        let events: Result<Vec<Event>, _> = Reader::new(bytes.as_slice()).collect();
        let events = events.map_err(|source| Error::Record {
            name: record.display().to_string(),
            source,
        })?;
        Ok(Self {
            results: analyze(&events).pop().unwrap_or_default(),
            has_succeeded: status.success(),
            record,
            events,
        })
    }

    /// Returns the output folder, which holds the folder of records.
    pub fn output_folder(&self) -> &Path {
        self.record.ancestors().nth(2).unwrap_or(Path::new("."))
    }

    /// Returns the stacks of one of the run's builds, where 0 is the current build.
    pub fn stacks(&self, build: usize) -> Option<&Stacks> {
        self.events.iter().find_map(|event| match event {
            Event::Metrics(metrics) if metrics.build == build && !metrics.stacks.is_empty() => {
                Some(metrics.stacks.as_slice())
            }
            _ => None,
        })
    }

    /// Adds `explanation` to the results and to the record, which must be complete.
    pub fn add(&mut self, explanation: Explanation) -> Result<(), StoreError> {
        let record = &self.record;
        let mut bytes = fs::read(record).map_err(StoreError::io("read", record))?;
        // The summary must stay the last line, because it ends the run.
        let last_break = bytes.trim_ascii_end().iter().rposition(|it| *it == b'\n');
        let summary = bytes.split_off(last_break.map_or(0, |index| index + 1));
        let mut sink = JsonlSink::new(bytes);
        let event = Event::Explanation(Box::new(explanation.clone()));
        let written = sink.emit(&event).and_then(|()| sink.into_inner());
        let mut bytes = written.map_err(StoreError::io("write", record))?;
        bytes.extend(summary);
        self.results.explanation = Some(explanation);
        write_atomically(record, &bytes)
    }
}
