//! Measures the cases one by one, writes their events to the record, and prints their results.

use super::baseline::Baseline;
use super::ending::print_summary;
use super::output::{append_line, print_case};
use super::progress::Progress;
use crate::analysis::{Analysis, CaseResults, RunResults};
use crate::cli::bench::console::{self, Stdout};
use crate::cli::bench::error::Error;
use crate::cli::bench::options::Options;
use crate::cli::variables::variable;
use crate::event::{JsonlSink, StreamingSink, TeeSink};
use crate::model::{CasePlan, Event, Notice, RunStart};
use crate::process::ProcessLauncher;
use crate::report::Printer;
use crate::runner::clock::SystemClock;
use crate::runner::schedule::{Run, RunError};
use crate::runner::wire::Manifest;
use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::path::Path;

/// What is to be measured.
pub(super) struct RunSetup<'s> {
    /// The first event of the record, which holds the plan.
    pub start: &'s RunStart,
    /// The manifest of the current build.
    pub manifest: &'s Manifest,
    pub baselines: &'s [Baseline],
    /// The notices that are known before anything is measured.
    pub notices: Vec<Notice>,
}

/// Measures the plan, and writes the record to `file`. `after_case` gets each case's results.
///
/// An error means that the record could not be written. A run that is interrupted returns the
/// results so far, marked as incomplete.
pub(super) fn record(
    setup: RunSetup<'_>,
    launcher: &mut ProcessLauncher<'_>,
    file: File,
    options: &Options,
    stdout: &Stdout,
    after_case: &mut dyn FnMut(&CaseResults),
) -> io::Result<RunResults> {
    let (start, baselines) = (setup.start, setup.baselines);
    let analysis = RefCell::new(Analysis::default());
    let analysis_sink = StreamingSink::new(|event: &Event| {
        analysis.borrow_mut().push(event);
        Ok(())
    });
    let mut sink = TeeSink::new(JsonlSink::new(file), analysis_sink);
    let (clock, printed) = (SystemClock::new(), launcher.captured_output());
    let mut manifests = vec![setup.manifest.clone()];
    for baseline in baselines {
        manifests.push(baseline.manifest.clone());
    }
    let mut printer = Printer::new(options.format, options.color);
    let shares_stderr = options.workers.forwards_output;
    let mut progress = Progress::new(&start.plan, options.is_quiet, shares_stderr);

    let mut run =
        Run::start(start.clone(), manifests, launcher, &mut sink, &clock).map_err(into_io)?;
    run.set_profiling(options.profiling);
    for notice in setup.notices {
        run.emit(Event::Notice(notice)).map_err(into_io)?;
    }
    stdout.print(&printer.start(start));

    // Once nobody reads the results, the run goes on only for a gate or for a baseline to save.
    let needs_no_reader = options.protocol.gate_pct.is_some() || options.save_as.is_some();
    let mut is_complete = true;
    for case in &start.plan {
        is_complete = needs_no_reader || !stdout.is_closed();
        if is_complete {
            let measured = measure_case(&mut run, case, &mut progress);
            // The current build has the number 0, so the baselines count from 1.
            if let Some(baseline) = case.baseline.map(|build| &baselines[build - 1])
                && baseline.failure.is_some()
            {
                let results = analysis.borrow().case(&case.id).unwrap_or_default();
                for event in baseline.events_for_failure(&results, &start.environment) {
                    run.emit(event).map_err(into_io)?;
                }
            }
            is_complete = match measured {
                Err(RunError::Io(error)) => return Err(error),
                other => other.is_ok(),
            };
        }
        if options.shows_output {
            console::show_output(&case.id, printed.take());
        }
        if let Some(results) = analysis.borrow().case(&case.id) {
            print_case(&results, &mut printer, options.format, stdout);
            after_case(&results);
        }
        if !is_complete {
            break;
        }
    }
    run.finish(is_complete).map_err(into_io)?;
    let mut runs = analysis.take().finish();
    print_summary(&runs, &printer, options.format, stdout);
    Ok(runs.pop().unwrap_or_default())
}

/// Measures a case at each of its scales. A tuned case handles all its scales in one step.
fn measure_case(
    run: &mut Run<'_, '_>,
    case: &CasePlan,
    progress: &mut Progress,
) -> Result<(), RunError> {
    progress.begin_case(case);
    let mut steps = (case.benchmarks).chunk_by(|a, b| case.tuned || a.scale == b.scale);
    let measured = steps.try_for_each(|benchmarks| {
        let scale = benchmarks[0].scale;
        progress.begin_scale(case, scale, benchmarks.len());
        if case.tuned {
            run.tune(case)
        } else {
            run.measure(case, scale)
        }
    });
    progress.clear();
    measured
}

fn into_io(error: RunError) -> io::Error {
    match error {
        RunError::Io(error) => error,
        _ => io::ErrorKind::Interrupted.into(),
    }
}

/// Appends the record's path to the file that `MARE_MARK_RECORD_LIST` names, if it is set.
///
/// This is how `mare-mark compare` finds the records of the runs that it starts.
pub(super) fn add_to_record_list(record: &Path) -> Result<(), Error> {
    let Some(list) = variable("MARE_MARK_RECORD_LIST") else {
        return Ok(());
    };
    append_line(Path::new(&list), record.as_os_str().as_encoded_bytes())
        .map_err(|error| Error::Write(std::path::absolute(&list).unwrap_or(list.into()), error))
}
