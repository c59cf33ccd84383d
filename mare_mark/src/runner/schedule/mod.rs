//! The supervisor's side: which worker does what, when, and what goes into the record.
//!
//! For one case at one scale: validate the first dataset and size the pool (`explore`), size batches (`pace`) and
//! warm-ups (`warmup`), run rounds until the answer is clear (`series`, with its `control`s), then reduce whatever
//! failed (`reduce`). A `trial` holds who is still in, and a `crew` is the workers of one round. A tuned case runs as
//! `heats` instead, in which a `jury` validates.

mod control;
mod crew;
mod explore;
mod heats;
mod jury;
mod order;
mod pace;
mod reduce;
mod replay;
mod series;
mod trial;
mod warmup;

pub(crate) use replay::{ReplayError, profile, replay};

use super::clock::{Clock, SystemClock};
use super::connection::{InProcessLauncher, Launcher};
use super::spec::ValidatedBenchPlan;
use super::wire::Manifest;
use super::worker::Catalog;
use crate::event::Sink;
use crate::generator::stable_fingerprint;
use crate::model::{
    Build, CasePlan, EnvironmentSnapshot, Event, RunProtocol, RunStart, RunSummary,
    ValidatedProtocol, ValidationStatus,
};
use std::io;
use trial::Trial;

/// Why a run ended early. A benchmark that fails is no error: it is in the record.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The sink refused an event.
    #[error("cannot write the record: {0}")]
    Io(#[from] io::Error),
    /// The user asked the run to stop.
    #[error("interrupted")]
    Interrupted,
}

/// Measures a plan in this process, and writes every event to `sink`.
///
/// A panic is contained and recorded, but a crash or a hang is not, and rounds share one heap. `cargo bench` uses
/// worker processes for those reasons. Ignored implementations do not run.
///
/// ```
/// use mare_mark::event::MemorySink;
/// use mare_mark::{BenchSpec, Case, EnvironmentSnapshot, Implementation, Preset, RunProtocol, validate_protocol};
///
/// let case = Case::<u64, _, _>::of_scales("sum")
///     .scales([100])
///     .implementation(Implementation::new("loop", |n: &u64| (1..=*n).sum::<u64>()))
///     .implementation(Implementation::new("formula", |n: &u64| n * (n + 1) / 2));
/// let plan = BenchSpec::new("example").case(case).compile()?;
/// let protocol = validate_protocol(RunProtocol::new(Preset::Quick).budget(0.02))?;
/// let mut sink = MemorySink::default();
/// let summary = mare_mark::run(&plan, &protocol, 42, &EnvironmentSnapshot::default(), &mut sink)?;
/// assert_eq!(summary.failed_count, 0);
///
/// let results = mare_mark::analysis::analyze(sink.events());
/// assert!(results[0].benchmark("sum/formula/100").is_some_and(|row| row.vs_implementation.is_some()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If the sink fails.
pub fn run(
    plan: &ValidatedBenchPlan,
    protocol: &ValidatedProtocol,
    seed: u64,
    environment: &EnvironmentSnapshot,
    sink: &mut dyn Sink,
) -> Result<RunSummary, RunError> {
    run_with_clock(plan, protocol, seed, environment, sink, &SystemClock::new())
}

/// [`run`], with times and budgets read from `clock`.
///
/// # Errors
///
/// If the sink fails.
pub fn run_with_clock(
    plan: &ValidatedBenchPlan,
    protocol: &ValidatedProtocol,
    seed: u64,
    environment: &EnvironmentSnapshot,
    sink: &mut dyn Sink,
    clock: &dyn Clock,
) -> Result<RunSummary, RunError> {
    let mut cases = plan.plans.clone();
    for CasePlan {
        benchmarks,
        implementations,
        ..
    } in &mut cases
    {
        benchmarks.retain(|benchmark| !implementations[benchmark.implementation].ignored);
    }
    let start = RunStart {
        run_id: environment
            .provenance
            .run_id
            .clone()
            .unwrap_or_else(|| format!("{}-{seed}", plan.suite)),
        suite: plan.suite.clone(),
        seed: Some(seed),
        protocol: *protocol.get(),
        environment: environment.clone(),
        builds: vec![Build {
            label: "current".to_owned(),
            ..Build::default()
        }],
        plan: cases.clone(),
        ..RunStart::default()
    };
    let mut launcher = InProcessLauncher {
        catalog: plan,
        clock,
    };
    let mut run = Run::start(start, vec![plan.manifest()], &mut launcher, sink, clock)?;
    for case in &cases {
        if case.tuned {
            run.tune(case)?;
            continue;
        }
        for scale in 0..case.scales.len().max(1) {
            run.measure(case, scale)?;
        }
    }
    run.finish(true)
}

/// A run whose first line is written and whose last is not.
pub(crate) struct Run<'r, 'l> {
    /// What each of the run's builds offers.
    manifests: Vec<Manifest>,
    launcher: &'r mut dyn Launcher<'l>,
    sink: &'r mut dyn Sink,
    clock: &'r dyn Clock,
    protocol: RunProtocol,
    seed: u64,
    summary: RunSummary,
}

impl<'r, 'l> Run<'r, 'l> {
    /// Writes the first line. `manifests` has one for each of `start.builds`; a baseline's is empty if it cannot run.
    pub fn start(
        mut start: RunStart,
        manifests: Vec<Manifest>,
        launcher: &'r mut dyn Launcher<'l>,
        sink: &'r mut dyn Sink,
        clock: &'r dyn Clock,
    ) -> Result<Self, RunError> {
        start.producer = concat!("mare_mark ", env!("CARGO_PKG_VERSION")).to_owned();
        start.protocol_id = Some(stable_fingerprint(&crate::model::json::to_string(
            &start.protocol,
        )));
        let environment = Some(start.environment.clone());
        let summary = RunSummary {
            run_id: start.run_id.clone(),
            seed: start.seed,
            environment,
            ..RunSummary::default()
        };
        let (protocol, seed) = (start.protocol, start.seed.unwrap_or_default());
        let mut run = Self {
            manifests,
            launcher,
            sink,
            clock,
            protocol,
            seed,
            summary,
        };
        run.emit(Event::RunStart(Box::new(start)))?;
        run.sink.flush()?;
        Ok(run)
    }

    /// Appends an event to the record.
    pub fn emit(&mut self, event: Event) -> Result<(), RunError> {
        let summary = &mut self.summary;
        match &event {
            Event::Observation(_) => summary.observation_count += 1,
            Event::Calibration(_) => summary.calibration_count += 1,
            Event::Validation(validation) => {
                summary.validation_count += 1;
                match validation.status {
                    _ if validation.build > 0 => {}
                    ValidationStatus::Valid => summary.passed_count += 1,
                    ValidationStatus::Invalid | ValidationStatus::InfrastructureFailure => {
                        summary.failed_count += 1
                    }
                    ValidationStatus::Unsupported => summary.unsupported_count += 1,
                    ValidationStatus::ExpectedDifference => summary.expected_difference_count += 1,
                    ValidationStatus::Skipped => {}
                }
            }
            _ => {}
        }
        Ok(self.sink.emit(&event)?)
    }

    /// Validates and measures the selected benchmarks of a case at one scale.
    pub fn measure(&mut self, case: &CasePlan, scale: usize) -> Result<(), RunError> {
        let mut trial = Trial::new(self, case, scale)?;
        if let Some(design) = trial.persist(Trial::explore)? {
            trial.confirm(design)?;
        }
        trial.conclude()
    }

    /// Runs and validates them once, on the first dataset.
    pub fn test(&mut self, case: &CasePlan, scale: usize) -> Result<(), RunError> {
        if case.tuned {
            return self.test_candidates(case, scale);
        }
        let mut trial = Trial::new(self, case, scale)?;
        trial.persist(Trial::try_once)?;
        trial.conclude()
    }

    /// Writes the last line.
    pub fn finish(mut self, complete: bool) -> Result<RunSummary, RunError> {
        self.summary.complete = Some(complete);
        self.emit(Event::Summary(Box::new(self.summary.clone())))?;
        self.sink.flush()?;
        Ok(self.summary)
    }
}
