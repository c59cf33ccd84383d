//! Builds the event that opens a record, which says what is measured, where and with which builds.

use super::baseline::Baseline;
use super::context::RunContext;
use super::environment;
use crate::cli::bench::error::Error;
use crate::cli::bench::options::Options;
use crate::cli::variables::variable;
use crate::event::{JsonlSink, Sink};
use crate::model::{Build, CasePlan, Event, RunStart, json};
use crate::store::KeptBuilds;
use std::io;

/// Describes a run that starts now. Its builds are the `current` one and then the `baselines`.
pub(super) fn run_start(
    plan: Vec<CasePlan>,
    current: &Build,
    options: &Options,
    context: &RunContext,
    kept: &KeptBuilds,
    baselines: &[Baseline],
) -> RunStart {
    let is_pinned = options.workers.core.is_some();
    let environment = environment::snapshot(current, context.working_tree.clone(), is_pinned);

    let mut current = current.clone();
    current.id = context.build_id().to_owned();
    current.label = "current".to_owned();
    // A build that has run before keeps the commit and the time of its first run.
    let earlier = kept.with_id(&current.id);
    let provenance = earlier.map_or(&environment.provenance, |kept| &kept.build.provenance);
    current.provenance = provenance.clone();
    let mut builds = vec![current];
    for baseline in baselines {
        builds.push(baseline.build.clone());
    }

    RunStart {
        run_id: environment.provenance.run_id.clone().unwrap_or_default(),
        suite: context.suite.clone(),
        seed: Some(options.seed),
        protocol: options.protocol,
        environment,
        builds,
        plan,
        command: compare_command().unwrap_or_else(|| own_command(options, context)),
        ..RunStart::default()
    }
}

/// Returns the `mare-mark compare` command that started this executable, if one did. Only that
/// command can build the same two sides again.
fn compare_command() -> Option<Vec<String>> {
    json::from_str(variable("MARE_MARK_COMPARE_COMMAND")?.to_str()?).ok()
}

/// Returns the Cargo command that builds this executable and runs it with the same arguments.
fn own_command(options: &Options, context: &RunContext) -> Vec<String> {
    let mut command = context.workspace.rerun_command();
    // `cargo bench` passes `--bench` by itself, but `cargo run` does not.
    if command.get(1).is_none_or(|word| word != "bench") {
        command.push("--bench".to_owned());
    }
    command.extend_from_slice(&options.arguments);
    command
}

/// Refuses a plan that is too long for one line of a record, before any record is created.
pub(super) fn check_fits_in_record(start: &RunStart) -> Result<(), Error> {
    let event = Event::RunStart(Box::new(start.clone()));
    JsonlSink::new(io::sink()).emit(&event).map_err(|error| {
        Error::Usage(format!(
            "the selected benchmarks do not fit in one record, as {error}; \
             measure fewer at once, with a filter or --shard"
        ))
    })
}
