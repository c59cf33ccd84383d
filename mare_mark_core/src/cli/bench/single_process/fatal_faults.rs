//! Ends a run in which a benchmark has panicked: it says which, and finishes the record and the report.

use crate::analysis::analyze;
use crate::cli::bench::console::{Stdout, eprint_line};
use crate::cli::bench::error::{Error, Exit};
use crate::cli::bench::measure::{print_case, print_report_path, print_summary};
use crate::cli::bench::options::{Mode, Options};
use crate::cli::bench::origin::Origin;
use crate::cli::bench::selection::listed_name;
use crate::cli::bench::workspace::Workspace;
use crate::event::{JsonlSink, Reader, Sink};
use crate::model::{Event, Role, RunProtocol, ValidationFailure};
use crate::process;
use crate::report::{Format, Printer, failure_text, plain};
use crate::runner::schedule::{FatalFault, summary_of_unfinished};
use crate::runner::wire::Manifest;
use crate::store::OutputFolder;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

thread_local! {
    /// The record that is being written, and its output folder.
    static RECORD: Cell<Option<(PathBuf, PathBuf)>> = const { Cell::new(None) };
}

/// Prepares to report a panic in a benchmark, which ends this process.
pub(in crate::cli::bench) fn report_fatal_faults(
    manifest: &Manifest,
    options: &Options,
    origin: &Origin,
) {
    let ending = Ending {
        manifest: manifest.clone(),
        origin: *origin,
        protocol: options.protocol,
        is_replay: matches!(options.mode, Mode::Replay(_)),
        format: options.format,
        color: options.color,
    };
    process::on_fatal_fault(Box::new(move |fault| ending.report(&fault) as u8));
}

/// Prepares to finish the record and the report in the output folder after such a panic.
pub(in crate::cli::bench) fn record_fatal_faults(record: &Path, output_folder: &Path) {
    RECORD.set(Some((record.to_owned(), output_folder.to_owned())));
}

/// What it takes to end a run from inside the panic hook.
struct Ending {
    manifest: Manifest,
    origin: Origin,
    protocol: RunProtocol,
    is_replay: bool,
    format: Format,
    color: bool,
}

impl Ending {
    fn report(&self, fault: &FatalFault) -> Exit {
        let command = Workspace::ask_cargo(&self.origin).rerun_command();
        let events = fault.events(&self.manifest, &self.protocol, &command);
        let failure = events.iter().find_map(|event| match event {
            Event::ValidationFailure(failure) => Some(&**failure),
            _ => None,
        });
        let name = failure.and_then(|it| it.name.as_ref());
        let name = name.unwrap_or(&fault.job.case);
        match (RECORD.take(), failure) {
            (Some((record, folder)), _) => {
                if let Err(error) = self.finish_run(&record, folder, &events, &fault.job.case) {
                    error.report();
                }
            }
            (None, Some(failure)) => self.print_failure(name, failure),
            (None, None) => {}
        }
        if !self.is_replay {
            explain_early_end(name, fault);
        }
        Exit::Failure
    }

    /// Prints the failure as `--test` or `--replay` does.
    fn print_failure(&self, name: &str, failure: &ValidationFailure) {
        let text = failure_text(failure, self.color);
        Stdout::default().print(&if self.is_replay {
            format!("{text}\nreplay: it still fails\n")
        } else {
            format!("test {} ... FAILED\n\n{text}\n", listed_name(name))
        });
    }

    /// Adds the fault's events to the record, prints what has not been printed, and writes the report.
    fn finish_run(
        &self,
        record: &Path,
        folder: PathBuf,
        fault_events: &[Event],
        case_id: &str,
    ) -> Result<(), Error> {
        let events = finish_record(record, fault_events)
            .map_err(|error| Error::Write(record.to_owned(), error))?;
        let (runs, stdout) = (analyze(&events), Stdout::default());
        let mut printer = Printer::new(self.format, self.color);
        for run in &runs {
            // The text of the start and of the earlier cases has been printed, but shapes what follows.
            run.start.as_ref().map(|start| printer.start(start));
            for case in &run.cases {
                if case.plan.id == case_id {
                    print_case(case, &mut printer, self.format, &stdout);
                    break;
                }
                printer.case(case);
            }
        }
        print_summary(&runs, &printer, self.format, &stdout);
        let report = OutputFolder::create(folder)?.refresh_report()?;
        print_report_path(&report.path, self.format, &stdout);
        Ok(())
    }
}

/// Appends `last_events` and a summary to a record, and returns all of its events.
fn finish_record(path: &Path, last_events: &[Event]) -> io::Result<Vec<Event>> {
    let written = Reader::new(BufReader::new(File::open(path)?));
    let mut events: Vec<Event> = written
        .collect::<Result<_, _>>()
        .map_err(io::Error::other)?;
    let written_count = events.len();
    events.extend_from_slice(last_events);
    events.push(summary_of_unfinished(&events));
    let mut sink = JsonlSink::new(File::options().append(true).open(path)?);
    for event in &events[written_count..] {
        sink.emit(event)?;
    }
    sink.flush()?;
    Ok(events)
}

/// Says on standard error that the benchmarks after `name` have not run, and why.
pub(in crate::cli::bench) fn explain_early_end(name: &str, fault: &FatalFault) {
    eprint_line(&plain(&format!(
        "error: the run ends at `{name}`, because WebAssembly cannot go on after this: {}",
        fault.fault.cause
    )));
    if fault.job.implementations.len() > 1 && fault.fault.position.role == Role::Implementation {
        eprint_line(
            "note: to go on without it, mark it `ignore` or skip its whole case; an implementation \
             that is only filtered out still runs, to check the results of the others",
        );
    }
}
