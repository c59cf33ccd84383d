//! Turns a failure into its entry in the record, which has the smallest input that fails and a
//! command that repeats the failure.

use super::recipe::{Recipe, short_fingerprint};
use super::shrink::shrink;
use super::single_job::describe_input;
use crate::model::{CompactSort, Role, Validation, ValidationFailure};
use crate::runner::clock::Clock;
use crate::runner::connection::Launcher;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::participants::{CURRENT_BUILD, Failure};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::wire::{Job, OpenedPool};

/// The code that had failures of its own, and so is left out when another failure is repeated.
#[derive(Clone, Copy)]
pub struct Exclusions<'a> {
    /// The names of the implementations that panicked, crashed or hung.
    pub crashed: &'a [String],
    pub has_oracle_failed: bool,
}

/// Describes a failure of the current build for the record. If `should_shrink` is set and the failure
/// recurs on its dataset alone, that dataset is shrunk first.
pub fn report_failure(
    launcher: &mut dyn Launcher<'_>,
    clock: &dyn Clock,
    case: &ScaledCase<'_>,
    failure: &Failure,
    exclusions: Exclusions<'_>,
    should_shrink: bool,
) -> Result<ValidationFailure, RunError> {
    let (original, timeout) = (&failure.validation, case.limits.timeout());
    let mut job = job_to_repeat(failure, exclusions);
    let one_dataset = Job {
        first_dataset: original.dataset_id,
        datasets: 1,
        ..job.clone()
    };
    let mut shrunk = None;
    if should_shrink && original.culprit != Role::Startup {
        shrunk = shrink(launcher, clock, failure, &one_dataset, timeout)?;
    }
    let has_input = !matches!(original.culprit, Role::Startup | Role::Generator);
    let mut input = None;
    if has_input {
        input = describe_input(launcher, &one_dataset, timeout)?;
    }
    let mut report = ValidationFailure {
        validation: original.clone(),
        seed: Some(job.seed),
        original_fingerprint: input.as_ref().and_then(|it| it.fingerprint.clone()),
        ..ValidationFailure::default()
    };

    // After many calls on a whole pool, no single input is known to be the cause.
    let mut calls = failure.calls;
    input = input.filter(|_| calls == 0);
    if let Some(mut shrunk) = shrunk {
        if has_input && shrunk.job.shrinking.is_some() {
            input = describe_input(launcher, &shrunk.job, timeout)?;
        }
        // The reason for a hang says how long it was waited for, and shrinking waits less.
        if failure.is_hang() {
            shrunk.validation.reason.clone_from(&original.reason);
        }
        report.validation = case.label(CURRENT_BUILD, &original.implementation, shrunk.validation);
        (job, calls, report.shrink_path) = (shrunk.job, 0, shrunk.steps);
    }
    if let Some(input) = input {
        report.minimal_input = input_text(&input);
        report.minimal_fingerprint = input.fingerprint;
    }

    // The failure of an oracle belongs to no benchmark. Any benchmark of the case can repeat it.
    let mut supported = case.benchmarks().filter(|it| !it.unsupported);
    let own = supported
        .clone()
        .find(|it| case.name(it.implementation) == original.implementation);
    report.name = own
        .filter(|_| original.culprit != Role::Oracle)
        .map(|it| it.name.clone());
    let Some(benchmark) = own.or(supported.next()) else {
        return Ok(report);
    };
    let fingerprint = report.minimal_fingerprint.as_ref();
    let recipe = Recipe {
        name: benchmark.name.clone(),
        calls: Some(calls).filter(|&calls| calls > 0),
        input: fingerprint
            .filter(|_| job.datasets == 1)
            .map(short_fingerprint),
        ..recipe_of_job(case, original, job)
    };
    let command = launcher.replay_command(&recipe.to_argument());
    if let Some([program, arguments @ ..]) = command.as_deref() {
        report.replay_command = Some(program.clone());
        report.replay_arguments = arguments.to_vec();
        report.replay_timeout_ms = Some(timeout.as_millis().max(1) as u64);
    }
    Ok(report)
}

/// Returns the job in which the failure happened, without the code that had other failures.
fn job_to_repeat(failure: &Failure, exclusions: Exclusions<'_>) -> Job {
    let culprit = &failure.validation.implementation;
    let mut job = failure.job.clone();
    job.check_repeat = false;
    job.oracle &= failure.validation.culprit == Role::Oracle || !exclusions.has_oracle_failed;
    job.implementations
        .retain(|name| name == culprit || !exclusions.crashed.contains(name));
    if failure.site.is_some() {
        // The culprit runs last. If a smaller input also crashes another implementation, that crash
        // comes first, and the input is not taken for an example of the culprit's fault.
        job.implementations
            .compact_sort_by_key(|name| name == culprit);
    }
    job
}

/// Returns the input's `Debug` text. If it has none, the input is identified by its scale.
fn input_text(input: &OpenedPool) -> Option<String> {
    match (&input.input_text, &input.fingerprint) {
        (None, Some(_)) => Some(format!("(no `Debug`) at scale {}", input.scale)),
        (text, _) => text.clone(),
    }
}

/// Returns the part of a recipe that says which inputs `job` has and who runs in it.
fn recipe_of_job(case: &ScaledCase<'_>, failure: &Validation, job: Job) -> Recipe {
    let mut recipe = Recipe {
        seed: job.seed,
        dataset: job.first_dataset,
        datasets: Some(job.datasets).filter(|&count| count > 1),
        shrink: job.shrinking,
        oracle: (failure.culprit == Role::Oracle || !job.oracle).then_some(job.oracle),
        timeout: case.limits.timeout_secs,
        ..Recipe::default()
    };
    // A tuned case may have thousands of candidates, so its recipe lists the few that do run.
    if case.plan.tuned {
        recipe.with = job.implementations;
        recipe.with.retain(|name| *name != failure.implementation);
    } else {
        for implementation in &case.plan.implementations {
            if !implementation.ignored && !job.implementations.contains(&implementation.name) {
                recipe.without.push(implementation.name.clone());
            }
        }
    }
    recipe
}
