//! Tests, measures or replays one benchmark from inside its closure.

use super::borrowed_loop::{BorrowedLoop, RunBatch, Work};
use super::exit::cancel_finish;
use super::loop_launcher::{IN_BENCHMARK, LoopLauncher};
use crate::cli::bench::console::{Stdout, eprint_line};
use crate::cli::bench::error::Exit;
use crate::cli::bench::isolation;
use crate::cli::bench::options::{Mode, Options};
use crate::cli::bench::origin::Origin;
use crate::cli::bench::workspace::Workspace;
use crate::event::MemorySink;
use crate::model::{CasePlan, Event, OutcomeKind, RunStart, Validation, ValidationStatus};
use crate::process::{self, WorkerState};
use crate::report::plain;
use crate::runner::clock::SystemClock;
use crate::runner::payload::{Fault, Host};
use crate::runner::schedule::{self, FatalFault, Run};
use crate::runner::wire::{Job, Manifest};
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Runs one benchmark. It has the methods of the worker that does so in a process of its own.
pub struct InlineWorker {
    origin: Origin,
    /// It has one case, which has one benchmark.
    manifest: Manifest,
    options: Options,
    has_several_loops: AtomicBool,
}

impl InlineWorker {
    pub(super) fn new(origin: Origin, manifest: Manifest, options: Options) -> Self {
        Self {
            origin,
            manifest,
            options,
            has_several_loops: AtomicBool::new(false),
        }
    }

    fn case(&self) -> &CasePlan {
        &self.manifest.cases[0]
    }

    /// Runs the user's closure, which sets the benchmark up and calls [`serve`](Self::serve). A panic in
    /// it ends the run.
    pub fn run_benchmark(&self, benchmark: &mut dyn FnMut()) {
        let case = self.case();
        if matches!(self.options.mode, Mode::Measure) && !self.options.is_quiet {
            eprint_line(&format!("measuring {}", plain(&case.benchmarks[0].name)));
        }
        self.report_fatal_faults();
        let state = WorkerState::new();
        state.publish_position(IN_BENCHMARK);
        state.job.replace(Job {
            case: case.id.clone(),
            scale: case.scale_text(0).to_owned(),
            seed: self.options.seed,
            implementations: vec![case.implementations[0].name.clone()],
            datasets: 1,
            ..Job::default()
        });
        state.run(|| {
            benchmark();
            // The first loop has been measured, and only the last one counts.
            if self.repeats_closure() {
                benchmark();
            }
        });
    }

    fn report_fatal_faults(&self) {
        if matches!(self.options.mode, Mode::Replay(_)) {
            cancel_finish();
            return isolation::report_fatal_faults(&self.manifest, &self.options, &self.origin);
        }
        let (origin, manifest) = (self.origin, self.manifest.clone());
        let protocol = self.options.protocol;
        process::on_fatal_fault(Box::new(move |fault: FatalFault| {
            let command = Workspace::ask_cargo(&origin).rerun_command();
            let events = fault.events(&manifest, &protocol, &command);
            process::put_events_aside(&fault.job.case, &fault.job.scale, events);
            isolation::explain_early_end(&manifest.cases[0].benchmarks[0].name, &fault);
            Exit::Failure as u8
        }));
    }

    /// Whether the closure must be called once for each batch, because it has several timed loops.
    pub fn repeats_closure(&self) -> bool {
        self.has_several_loops.load(Relaxed)
    }

    /// Says that the closure has come to another timed loop after the one that was served.
    pub fn report_several_loops(&self) {
        self.has_several_loops.store(true, Relaxed);
    }

    /// Runs the whole schedule of the benchmark, with `run` for each batch.
    ///
    /// `max_live_inputs` limits how many calls may hold their inputs or outputs at once. It is `None`
    /// if the calls hold neither.
    pub fn serve(&self, work: Work, max_live_inputs: Option<u64>, run: &mut RunBatch<'_>) {
        let (case, clock) = (self.case(), &SystemClock::new());
        let timed_loop = &RefCell::new(BorrowedLoop {
            work,
            max_live_inputs,
            run,
        });
        let mut launcher = LoopLauncher { timed_loop, clock };
        if let Mode::Replay(token) = &self.options.mode {
            // If the failure recurs, it is a panic and this does not return.
            if let Err(error) = schedule::replay(token, &self.manifest, &mut launcher, clock) {
                self.fail(&error.to_string());
            }
            return;
        }
        let start = RunStart {
            seed: Some(self.options.seed),
            protocol: self.options.protocol,
            ..RunStart::default()
        };
        let (manifests, mut sink) = (vec![self.manifest.clone()], MemorySink::new());
        let result =
            Run::start(start, manifests, &mut launcher, &mut sink, clock).and_then(|mut run| {
                match self.options.mode {
                    Mode::Test => run.test(case, 0),
                    _ => run.measure(case, 0),
                }
            });
        if let Err(error) = result {
            self.fail(&error.to_string());
        }
        let mut events = sink.events().to_vec();
        events.retain(|event| !matches!(event, Event::RunStart(_)));
        process::put_events_aside(&case.id, case.scale_text(0), events);
    }

    /// Ends the run, because the benchmark cannot be measured.
    pub fn fail(&self, cause: &str) -> ! {
        Fault::new(OutcomeKind::Aborted, cause).raise()
    }

    /// Records that there is nothing to measure, which is no failure.
    pub fn decline(&self, reason: &str) {
        let case = self.case();
        let unsupported = Event::Validation(Box::new(Validation {
            case: case.id.clone(),
            scale: Some(case.scale_text(0).to_owned()),
            implementation: case.implementations[0].name.clone(),
            status: ValidationStatus::Unsupported,
            reason: Some(reason.to_owned()),
            ..Validation::default()
        }));
        process::put_events_aside(&case.id, case.scale_text(0), vec![unsupported]);
    }

    /// Says that the benchmark's closure has returned.
    pub fn end_benchmark(&self) {
        if matches!(self.options.mode, Mode::Replay(_)) {
            Stdout::default().print("replay: it passes now\n");
        }
    }
}
