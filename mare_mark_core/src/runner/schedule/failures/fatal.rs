//! Records a fault that ends the whole process, as a panic does in WebAssembly.
//!
//! This runs inside the panic hook, while the schedule is in the middle of a step. It therefore uses
//! nothing of that run, and calls none of the user's code.

use super::report::{Exclusions, report_failure};
use crate::event::{MemorySink, Sink};
use crate::model::{Event, RunProtocol, RunSummary, ValidationStatus};
use crate::runner::clock::SystemClock;
use crate::runner::connection::{Connection, Launcher, WorkerError};
use crate::runner::payload::Fault;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::participants::{
    BuildCases, CURRENT_BUILD, Dropout, DropoutCause, Failure, select_participants,
    validation_of_fault,
};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::summary::CountingSink;
use crate::runner::wire::{Job, Manifest};
use std::time::Duration;

/// A fault, with what its worker had been asked to do.
pub struct FatalFault {
    pub fault: Fault,
    pub job: Job,
    /// How many calls of the culprit the worker had been asked for, apart from validation.
    pub calls: u64,
}

impl FatalFault {
    /// Returns the events that record the fault. `rerun_command` rebuilds and runs this executable.
    pub fn events(
        &self,
        manifest: &Manifest,
        protocol: &RunProtocol,
        rerun_command: &[String],
    ) -> Vec<Event> {
        let mut sink = MemorySink::new();
        // Neither this sink nor this launcher ever ends a run.
        let _ = self.record(manifest, protocol, rerun_command, &mut sink);
        sink.events().to_vec()
    }

    fn record(
        &self,
        manifest: &Manifest,
        protocol: &RunProtocol,
        rerun_command: &[String],
        sink: &mut dyn Sink,
    ) -> Result<(), RunError> {
        let job = &self.job;
        let Some(plan) = manifest.cases.iter().find(|case| case.id == job.case) else {
            return Ok(());
        };
        let scale = plan.scales.iter().position(|text| *text == job.scale);
        let case = ScaledCase::new(plan, scale.unwrap_or(0), protocol, job.seed);
        let offers = [BuildCases::new(vec![plan.clone()])];
        let mut roster = select_participants(case, &offers, &mut MemorySink::new())?;
        let mut served = roster.measured().to_vec();
        served.retain(|it| {
            let name = case.name(it.implementation);
            job.implementations.iter().any(|other| other == name)
        });
        let mut validation = validation_of_fault(&self.fault, job);
        // Code that declares its input unsupported in a timed call ends the run too.
        validation.status = ValidationStatus::InfrastructureFailure;
        let cause = DropoutCause::Failure(Box::new(Failure {
            validation,
            site: Some(self.fault.site.clone()),
            job: job.clone(),
            calls: self.calls,
        }));
        let dropout = Dropout {
            build: CURRENT_BUILD,
            served,
            cause,
        };
        roster.remove(dropout, sink)?;

        let (mut launcher, clock) = (NoWorkers(self, rerun_command), SystemClock::new());
        let exclusions = Exclusions {
            crashed: &[],
            has_oracle_failed: false,
        };
        for failure in roster.take_failures() {
            let report = report_failure(&mut launcher, &clock, &case, &failure, exclusions, false)?;
            sink.emit(&Event::ValidationFailure(Box::new(report)))?;
        }
        Ok(())
    }
}

/// Returns the last line for a record that has only got as far as `events`.
pub fn summary_of_unfinished(events: &[Event]) -> Event {
    let mut summary = RunSummary {
        complete: Some(false),
        ..RunSummary::default()
    };
    if let Some(Event::RunStart(start)) = events.first() {
        (summary.run_id, summary.seed) = (start.run_id.clone(), start.seed);
        summary.environment = Some(start.environment.clone());
    }
    let inner = &mut MemorySink::new();
    let mut sink = CountingSink { inner, summary };
    for event in events {
        // A sink in memory never fails.
        let _ = sink.emit(event);
    }
    Event::Summary(Box::new(sink.summary))
}

/// A launcher that knows the command to rerun this executable, and fails to start any worker.
struct NoWorkers<'a>(&'a FatalFault, &'a [String]);

impl<'l> Launcher<'l> for NoWorkers<'_> {
    fn launch(&mut self, _: usize, _: Duration) -> Result<Box<dyn Connection + 'l>, WorkerError> {
        Err(WorkerError::Failed(Box::new(self.0.fault.clone())))
    }

    fn replay_command(&mut self, token: &str) -> Option<Vec<String>> {
        Some([self.1, &["--replay".to_owned(), token.to_owned()]].concat())
    }
}
