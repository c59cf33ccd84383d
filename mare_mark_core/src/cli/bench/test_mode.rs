//! `--test`: runs and validates each benchmark once, and reports as libtest does. It saves nothing.

use super::console::{self, Stdout};
use super::error::{Error, Exit};
use super::options::Options;
use super::origin::Origin;
use super::selection::listed_name;
use super::workspace::Workspace;
use crate::analysis::Analysis;
use crate::event::StreamingSink;
use crate::model::{BenchmarkPlan, CasePlan, Event, RunStart, ValidationStatus};
use crate::process::ProcessLauncher;
use crate::report::{failure_text, units};
use crate::runner::clock::SystemClock;
use crate::runner::schedule::{Run, RunError};
use crate::runner::wire::Manifest;
use std::cell::{LazyCell, RefCell};

/// How the test of one benchmark ended.
#[derive(Clone, Copy)]
enum Outcome {
    Passed,
    Failed,
    Unsupported,
}

impl Outcome {
    /// Judges a benchmark by the validations at its scale, each with its implementation's name.
    fn of(
        benchmark: &BenchmarkPlan,
        case: &CasePlan,
        validations: &[(String, ValidationStatus)],
    ) -> Self {
        let name = &case.implementations[benchmark.implementation].name;
        let (mut has_run, mut is_unsupported) = (false, benchmark.unsupported);
        for (implementation, status) in validations {
            if implementation == name {
                if status.is_failure() {
                    return Self::Failed;
                }
                has_run = true;
                is_unsupported |= *status == ValidationStatus::Unsupported;
            }
        }
        if is_unsupported {
            Self::Unsupported
        } else if has_run {
            Self::Passed
        } else {
            // It never ran, because something that it needs failed first.
            Self::Failed
        }
    }

    /// Returns what to print for the benchmark: a line, or one character in the terse style.
    fn text(self, name: &str, is_terse: bool) -> String {
        let (word, mark) = match self {
            Self::Passed => ("ok", "."),
            Self::Failed => ("FAILED", "F"),
            Self::Unsupported => ("ignored, unsupported", "i"),
        };
        if is_terse {
            mark.to_owned()
        } else {
            format!("test {} ... {word}\n", listed_name(name))
        }
    }
}

pub(super) fn run(
    plan: &[CasePlan],
    manifest: &Manifest,
    options: &Options,
    origin: &Origin,
    stdout: &Stdout,
) -> Result<Exit, Error> {
    let count = plan.iter().map(|case| case.benchmarks.len()).sum();
    stdout.print(&format!("\nrunning {}\n", units::counted(count, "test")));

    let (analysis, validations) = (RefCell::new(Analysis::default()), RefCell::new(Vec::new()));
    let mut sink = StreamingSink::new(|event: &Event| {
        if let Event::Validation(validation) = event {
            let name = validation.implementation.clone();
            validations.borrow_mut().push((name, validation.status));
        }
        analysis.borrow_mut().push(event);
        Ok(())
    });
    // Finding the command takes a run of Cargo, and only the report of a failure needs it.
    let command = LazyCell::new(|| Workspace::ask_cargo(origin).rerun_command());
    let (rerun, clock) = (|| command.clone(), SystemClock::new());
    let mut launcher =
        ProcessLauncher::new(options.workers, manifest, &rerun).map_err(Error::Workers)?;
    launcher.fork_workers_of(plan);
    let printed = launcher.captured_output();
    let start = RunStart {
        suite: manifest.suite.clone(),
        seed: Some(options.seed),
        protocol: options.protocol,
        builds: vec![manifest.build.clone()],
        plan: plan.to_vec(),
        ..RunStart::default()
    };
    let manifests = vec![manifest.clone()];
    let mut run =
        Run::start(start, manifests, &mut launcher, &mut sink, &clock).map_err(into_error)?;

    let (mut counts, mut failures) = ([0; 3], String::new());
    for case in plan {
        for benchmarks in case.benchmarks.chunk_by(|a, b| a.scale == b.scale) {
            run.test(case, benchmarks[0].scale).map_err(into_error)?;
            let validations = validations.take();
            for benchmark in benchmarks {
                let outcome = Outcome::of(benchmark, case, &validations);
                stdout.print(&outcome.text(&benchmark.name, options.is_terse));
                counts[outcome as usize] += 1;
            }
        }
        if let Some(results) = analysis.borrow().case(&case.id) {
            for failure in &results.failures {
                failures += &format!("\n{}", failure_text(failure, options.color));
            }
        }
        if options.shows_output {
            console::show_output(&case.id, printed.take());
        }
    }
    let [passed, failed, ignored] = counts;
    let (exit, word) = if failed == 0 && failures.is_empty() {
        (Exit::Success, "ok")
    } else {
        (Exit::Failure, "FAILED")
    };
    stdout.print(&format!(
        "{failures}\ntest result: {word}. {passed} passed; {failed} failed; {ignored} ignored\n\n"
    ));
    Ok(exit)
}

fn into_error(error: RunError) -> Error {
    match error {
        RunError::Io(error) => Error::Workers(error),
        _ => Error::Interrupted,
    }
}
