//! Runs a recorded failure again, for `--replay`. Nothing is written to a record.

use super::recipe::{Recipe, short_fingerprint};
use super::single_job::describe_input;
use crate::event::MemorySink;
use crate::model::{CasePlan, Role, RunProtocol, ValidationFailure, validate_protocol};
use crate::runner::clock::Clock;
use crate::runner::connection::Launcher;
use crate::runner::schedule::budget::Budget;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::participants::{
    BuildCases, CURRENT_BUILD, Roster, StepError, select_participants,
};
use crate::runner::schedule::retry::retry;
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::validation::validate;
use crate::runner::schedule::workers::DatasetRange;
use crate::runner::wire::{BatchRequest, Job, Manifest, OpenedPool};
use std::time::Duration;
use std::{error, fmt};

/// The most batches that the calls of a recipe are divided into.
const MAX_BATCHES: u64 = 64;

/// The reason why a failure could not be run again.
#[derive(Debug)]
pub enum ReplayError {
    /// The argument is not a recipe. The text says what is wrong with it.
    Token(String),
    /// The current build has no benchmark with this name.
    Gone(String),
    /// The benchmark with this name now gets another input than the recorded one.
    InputChanged(String),
    Run(RunError),
}

impl fmt::Display for ReplayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(problem) => {
                write!(
                    f,
                    "`--replay` takes the argument that a failure printed: {problem}"
                )
            }
            Self::Gone(name) => write!(f, "there is no longer a benchmark named `{name}`"),
            Self::InputChanged(name) => write!(
                f,
                "the recorded input of `{name}` can no longer be made, because its generator, \
                 its `scales` or its `shrink` function changed"
            ),
            Self::Run(error) => error.fmt(f),
        }
    }
}

impl error::Error for ReplayError {}

impl From<RunError> for ReplayError {
    fn from(error: RunError) -> Self {
        Self::Run(error)
    }
}

/// Runs the failure that `token` describes in the current build. Returns the failure as it happens
/// now, or `None` if it has been fixed.
pub fn replay(
    token: &str,
    current: &Manifest,
    launcher: &mut dyn Launcher<'_>,
    clock: &dyn Clock,
) -> Result<Option<ValidationFailure>, ReplayError> {
    let recipe = Recipe::from_argument(token).map_err(ReplayError::Token)?;
    let protocol = RunProtocol::default().timeout(recipe.timeout);
    validate_protocol(protocol).map_err(|problems| ReplayError::Token(problems.to_string()))?;
    let plan = plan_of_benchmark(current, &recipe.name)
        .ok_or_else(|| ReplayError::Gone(recipe.name.clone()))?;
    let case = ScaledCase::new(&plan, plan.benchmarks[0].scale, &protocol, recipe.seed);
    let input = recorded_input(launcher, &case, &recipe)?;

    let mut sink = MemorySink::default();
    let mut roster =
        select_participants(case, &[BuildCases::new(current.cases.clone())], &mut sink)
            .map_err(RunError::Io)?;
    keep_recorded_participants(&mut roster, &recipe);
    let mut io = CaseIo::new(launcher, &mut sink, clock, case.limits.timeout());
    let mut budget = Budget::start(clock, Duration::ZERO);
    retry(&mut io, &mut roster, &mut budget, |io, roster, _| {
        // The benchmark may still be in the roster after the oracle has failed.
        if roster.has_failures() {
            return Ok(());
        }
        run_recipe(io, roster, &recipe)
    })?;

    // If the recorded failure was the oracle's, a wrong implementation is not that failure.
    let mut failures = roster.take_failures().into_iter();
    let failure = failures.find(|failure| {
        let culprit = failure.validation.culprit;
        recipe.oracle != Some(true)
            || matches!(culprit, Role::Oracle | Role::Generator | Role::Startup)
    });
    let input = input.unwrap_or_default();
    Ok(failure.map(|failure| ValidationFailure {
        name: Some(recipe.name).filter(|_| failure.validation.culprit != Role::Oracle),
        validation: failure.validation,
        seed: Some(recipe.seed),
        minimal_fingerprint: input.fingerprint,
        minimal_input: input.input_text,
        ..ValidationFailure::default()
    }))
}

/// Returns the plan of the case that has the benchmark `name`, with only that benchmark selected.
fn plan_of_benchmark(manifest: &Manifest, name: &str) -> Option<CasePlan> {
    manifest.cases.iter().find_map(|case| {
        let benchmark = case.benchmarks.iter().find(|it| it.name == name)?;
        Some(CasePlan {
            benchmarks: vec![benchmark.clone()],
            baseline: None,
            ..case.clone()
        })
    })
}

/// If the recipe has the fingerprint of its input, generates the input and checks that it is the same.
fn recorded_input(
    launcher: &mut dyn Launcher<'_>,
    case: &ScaledCase<'_>,
    recipe: &Recipe,
) -> Result<Option<Box<OpenedPool>>, ReplayError> {
    if recipe.input.is_none() {
        return Ok(None);
    }
    let job = Job {
        case: case.plan.id.clone(),
        scale: case.scale_text().to_owned(),
        seed: recipe.seed,
        first_dataset: recipe.dataset,
        shrinking: recipe.shrink.clone(),
        ..Job::default()
    };
    let input = describe_input(launcher, &job, case.limits.timeout())?;
    let fingerprint = input.as_ref().and_then(|it| it.fingerprint.as_ref());
    if fingerprint.map(short_fingerprint) != recipe.input {
        return Err(ReplayError::InputChanged(recipe.name.clone()));
    }
    Ok(input)
}

/// Removes the references and the oracle that took no part in the recorded failure.
fn keep_recorded_participants(roster: &mut Roster<'_>, recipe: &Recipe) {
    let plan = roster.case().plan;
    let mut references = roster.references().to_vec();
    references.retain(|reference| {
        let name = &plan.implementations[reference.implementation].name;
        !recipe.without.contains(name) && (!plan.tuned || recipe.with.contains(name))
    });
    roster.set_references(references);
    if recipe.oracle == Some(false) {
        roster.remove_oracle(CURRENT_BUILD);
    }
}

/// Validates the recipe's inputs. If the failure came during timing, it also makes the calls again.
fn run_recipe<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    recipe: &Recipe,
) -> Result<(), StepError> {
    let datasets = DatasetRange {
        shrinking: recipe.shrink.clone(),
        ..DatasetRange::new(recipe.dataset, recipe.datasets.unwrap_or(1).max(1))
    };
    let mut workers = io.spawn(roster, datasets)?;
    validate(&mut workers, io.sink)?;
    if let Some(calls) = recipe.calls {
        // It makes twice the recorded number of calls, to be sure of reaching the failure. They are
        // divided into batches, because the failure may be in a fixture that runs once per batch.
        let participant = roster.measured()[0];
        let batches = calls.min(MAX_BATCHES);
        for start in 0..batches as usize {
            let request = BatchRequest {
                start,
                iterations: 2 * calls.div_ceil(batches),
                chunk: workers.prepared(participant).max_live_inputs.map(|_| 1),
                ..BatchRequest::default()
            };
            workers.time(participant, request)?;
        }
        validate(&mut workers, io.sink)?;
    }
    workers.shutdown()
}
