//! The public way to measure a plan inside the calling process, without worker processes.

use super::error::RunError;
use super::run::Run;
use crate::event::Sink;
use crate::model::{Build, EnvironmentSnapshot, RunStart, RunSummary, ValidatedProtocol};
use crate::runner::clock::{Clock, SystemClock};
use crate::runner::connection::InProcessLauncher;
use crate::runner::spec::ValidatedBenchPlan;
use crate::runner::worker::Catalog;

/// Measures a plan in this process, and writes every event to `sink`.
///
/// A panic in a benchmark is caught and recorded, but a crash or a hang takes the caller with it, and
/// all rounds share one heap. That is why `cargo bench` uses worker processes instead.
/// Implementations that are marked as ignored do not run.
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
/// Returns an error if the sink fails.
pub fn run(
    plan: &ValidatedBenchPlan,
    protocol: &ValidatedProtocol,
    seed: u64,
    environment: &EnvironmentSnapshot,
    sink: &mut dyn Sink,
) -> Result<RunSummary, RunError> {
    run_with_clock(plan, protocol, seed, environment, sink, &SystemClock::new())
}

/// Does the same as [`run`], but reads all times from `clock`.
///
/// # Errors
///
/// Returns an error if the sink fails.
pub fn run_with_clock(
    plan: &ValidatedBenchPlan,
    protocol: &ValidatedProtocol,
    seed: u64,
    environment: &EnvironmentSnapshot,
    sink: &mut dyn Sink,
    clock: &dyn Clock,
) -> Result<RunSummary, RunError> {
    let mut cases = plan.plans.clone();
    for case in &mut cases {
        let is_ignored = |index: usize| case.implementations[index].ignored;
        case.benchmarks
            .retain(|benchmark| !is_ignored(benchmark.implementation));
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
