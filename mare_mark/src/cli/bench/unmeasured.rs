//! The modes that save nothing: listing, testing, replaying and profiling.

use super::arguments::Known;
use super::console;
use super::error::{Error, Exit};
use super::selection::{Ignored, listed};
use super::supervisor::Supervisor;
use crate::analysis::Analysis;
use crate::event::StreamingSink;
use crate::model::{BenchmarkPlan, CasePlan, Event, RunStart, Validation, ValidationStatus};
use crate::process::ProcessLauncher;
use crate::report::{self, plain, units};
use crate::runner::clock::SystemClock;
use crate::runner::schedule::{self, Run, RunError};
use crate::runner::worker::Catalog;
use std::cell::{LazyCell, RefCell};
use std::time::Duration;

/// As in libtest, a listing includes what is ignored. Test runners rely on that.
pub(super) fn list(
    Supervisor {
        manifest,
        options,
        stdout,
        ..
    }: &Supervisor,
) -> Exit {
    let ignored = if options.selection.ignored == Ignored::Only {
        Ignored::Only
    } else {
        Ignored::Included
    };
    let (plan, known) = (options.selection.plan(manifest, ignored), Known::new());
    let benchmarks = plan.iter().flat_map(|case| &case.benchmarks);
    let lines: Vec<String> = benchmarks
        .map(|it| format!("{}: benchmark\n", listed(&it.name, &known)))
        .collect();
    stdout.print(&lines.concat());
    if !options.is_terse {
        console::say(&format!("\n{}", units::counted(lines.len(), "benchmark")));
    }
    Exit::Success
}

/// How one benchmark's test ended.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    Unsupported,
}

impl Outcome {
    /// From the validations of its case and scale. With none of its own, it never ran because something else failed.
    fn of(benchmark: &BenchmarkPlan, case: &CasePlan, validations: &[Validation]) -> Self {
        let name = &case.implementations[benchmark.implementation].name;
        let own = || {
            validations
                .iter()
                .filter(|it| it.implementation == *name)
                .map(|it| it.status)
        };
        if own().any(ValidationStatus::is_failure) {
            Self::Failed
        } else if benchmark.unsupported
            || own().any(|status| status == ValidationStatus::Unsupported)
        {
            Self::Unsupported
        } else if own().next().is_none() {
            Self::Failed
        } else {
            Self::Passed
        }
    }

    fn line(self, name: &str, is_terse: bool) -> String {
        let (word, mark) = match self {
            Self::Passed => ("ok", "."),
            Self::Failed => ("FAILED", "F"),
            Self::Unsupported => ("ignored, unsupported", "i"),
        };
        if is_terse {
            mark.to_owned()
        } else {
            format!("test {name} ... {word}\n")
        }
    }
}

pub(super) fn test(supervisor: &Supervisor) -> Result<Exit, Error> {
    let (
        Supervisor {
            manifest,
            options,
            stdout,
            ..
        },
        plan,
    ) = (supervisor, supervisor.plan());
    let count = plan.iter().map(|case| case.benchmarks.len()).sum();
    stdout.print(&format!("\nrunning {}\n", units::counted(count, "test")));

    let (analysis, validations) = (RefCell::new(Analysis::default()), RefCell::new(Vec::new()));
    let mut sink = StreamingSink::new(|event: &Event| {
        if let Event::Validation(validation) = event {
            validations.borrow_mut().push((**validation).clone());
        }
        analysis.borrow_mut().push(event);
        Ok(())
    });
    let command = LazyCell::new(|| supervisor.rerun());
    let (rerun, clock) = (|| command.clone(), SystemClock::new());
    let mut workers = ProcessLauncher::new(options.workers, &rerun).map_err(Error::Workers)?;
    let printed = workers.printed();
    let start = RunStart {
        suite: manifest.suite.clone(),
        seed: Some(options.seed),
        protocol: options.protocol,
        builds: vec![manifest.build.clone()],
        plan: plan.clone(),
        ..RunStart::default()
    };
    let stopped = |error| {
        if let RunError::Io(error) = error {
            Error::Workers(error)
        } else {
            Error::Interrupted
        }
    };
    let mut run = Run::start(
        start,
        vec![manifest.clone()],
        &mut workers,
        &mut sink,
        &clock,
    )
    .map_err(stopped)?;

    let (mut outcomes, mut failures, known) = (Vec::new(), String::new(), Known::new());
    for case in &plan {
        for benchmarks in case.benchmarks.chunk_by(|a, b| a.scale == b.scale) {
            run.test(case, benchmarks[0].scale).map_err(stopped)?;
            let validations = validations.take();
            for benchmark in benchmarks {
                let outcome = Outcome::of(benchmark, case, &validations);
                stdout.print(&outcome.line(&listed(&benchmark.name, &known), options.is_terse));
                outcomes.push(outcome);
            }
        }
        let found = analysis
            .borrow()
            .case(&case.id)
            .map(|case| case.failures)
            .unwrap_or_default();
        failures.extend(
            found
                .iter()
                .map(|failure| format!("\n{}", report::failure_text(failure, options.color))),
        );
        if options.shows_output {
            console::show_output(&case.id, printed.take());
        }
    }
    let [passed, failed, ignored] =
        [Outcome::Passed, Outcome::Failed, Outcome::Unsupported].map(|wanted| {
            outcomes
                .iter()
                .filter(|outcome| **outcome == wanted)
                .count()
        });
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

pub(super) fn replay(supervisor: &Supervisor, token: &str) -> Result<Exit, Error> {
    let Supervisor {
        manifest,
        options,
        stdout,
        ..
    } = supervisor;
    let rerun = || supervisor.rerun();
    let mut workers = ProcessLauncher::new(options.workers, &rerun).map_err(Error::Workers)?;
    let replayed = schedule::replay(token, manifest, &mut workers, &SystemClock::new());
    if workers.is_interrupted() {
        return Err(Error::Interrupted);
    }
    if options.shows_output {
        console::show_output("replay", workers.printed().take());
    }
    let (exit, text) = match replayed? {
        Some(failure) => (
            Exit::Failure,
            format!(
                "{}\nreplay: it still fails\n",
                report::failure_text(&failure, options.color)
            ),
        ),
        None => (Exit::Success, "replay: it passes now\n".to_owned()),
    };
    stdout.print(&text);
    Ok(exit)
}

pub(super) fn profile(
    supervisor: &Supervisor,
    plan: &[CasePlan],
    catalog: &dyn Catalog,
    time: Duration,
) -> Exit {
    let Supervisor {
        options, stdout, ..
    } = supervisor;
    let mut exit = Exit::Success;
    for case in plan {
        for benchmark in &case.benchmarks {
            let outcome = if benchmark.unsupported {
                "unsupported".to_owned()
            } else {
                match schedule::profile(catalog, case, benchmark, options.seed, time) {
                    Ok(calls) => format!("{} calls", units::grouped(calls as f64, 0)),
                    Err(fault) => {
                        exit = Exit::Failure;
                        format!("FAILED: {}", plain(&fault.cause))
                    }
                }
            };
            stdout.print(&format!(
                "profile {} ... {outcome}\n",
                plain(&benchmark.name)
            ));
        }
    }
    exit
}
