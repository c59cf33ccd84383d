//! Running one benchmark outside a measurement: a recorded failure again, or a loop for a profiler.

use super::crew::Draw;
use super::trial::{Halt, Trial};
use super::{Run, RunError};
use crate::event::MemorySink;
use crate::model::{
    BenchmarkPlan, CasePlan, Fingerprint, OutcomeKind, Role, RunProtocol, RunStart,
    ValidationFailure,
};
use crate::runner::clock::{Clock, SystemClock};
use crate::runner::connection::{InProcessLauncher, Launcher};
use crate::runner::payload::Fault;
use crate::runner::wire::{BatchRequest, Job, Manifest, Shrinking};
use crate::runner::worker::Catalog;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How to make a failure happen again. Its JSON is the argument of `--replay` in records, so it only gains fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Recipe {
    /// The benchmark.
    pub name: String,
    pub seed: u64,
    pub dataset: u64,
    /// The whole pool, for a failure that one dataset alone does not bring back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub datasets: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shrink: Option<(Shrinking, Vec<usize>)>,
    /// How many calls it took, for one that came in the middle of timing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// The implementations that are not to be asked, as they had failures of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// In a tuned case, the only candidates that are to be asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    /// `true` where the failure is the oracle's, and `false` where it had one of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oracle: Option<bool>,
    pub timeout: f64,
    /// The end of the input's fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
}

impl Recipe {
    pub fn token(&self) -> String {
        crate::model::json::to_string(self)
    }

    /// Enough of a fingerprint to notice that it changed.
    pub fn brief(fingerprint: &Fingerprint) -> String {
        fingerprint
            .chars()
            .skip(fingerprint.chars().count().saturating_sub(8))
            .collect()
    }
}

/// Why a failure could not be run again.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReplayError {
    #[error("`--replay` takes the argument that a failure printed: {0}")]
    Token(String),
    #[error("there is no longer a benchmark named `{0}`")]
    Gone(String),
    #[error(
        "the recorded input of `{0}` can no longer be made, as its generator, scales or shrinking changed"
    )]
    InputChanged(String),
    #[error(transparent)]
    Run(#[from] RunError),
}

/// A run of one benchmark, whose events nobody keeps.
fn with_trial<'l, T>(
    (current, case, benchmark): (&Manifest, &CasePlan, &BenchmarkPlan),
    (seed, protocol): (u64, RunProtocol),
    (launcher, clock): (&mut dyn Launcher<'l>, &dyn Clock),
    work: &mut dyn FnMut(&mut Trial<'_, '_, 'l>) -> Result<T, ReplayError>,
) -> Result<T, ReplayError> {
    let plan = CasePlan {
        benchmarks: vec![benchmark.clone()],
        baseline: None,
        ..case.clone()
    };
    let (start, mut sink) = (
        RunStart {
            seed: Some(seed),
            protocol,
            ..RunStart::default()
        },
        MemorySink::default(),
    );
    let mut run = Run::start(start, vec![current.clone()], launcher, &mut sink, clock)?;
    work(&mut Trial::new(&mut run, &plan, benchmark.scale)?)
}

/// Runs a recorded failure against the current build: the failure as it is now, or `None` once there is none.
pub(crate) fn replay(
    token: &str,
    current: &Manifest,
    launcher: &mut dyn Launcher<'_>,
    clock: &dyn Clock,
) -> Result<Option<ValidationFailure>, ReplayError> {
    let recipe: Recipe = crate::model::json::from_str(token)
        .map_err(|error| ReplayError::Token(error.to_string()))?;
    let protocol = RunProtocol::default().timeout(recipe.timeout);
    crate::model::validate_protocol(protocol)
        .map_err(|problems| ReplayError::Token(problems.to_string()))?;
    let mut all = current.cases.iter().flat_map(|case| {
        case.benchmarks
            .iter()
            .map(move |benchmark| (current, case, benchmark))
    });
    let found = all
        .find(|(.., benchmark)| benchmark.name == recipe.name)
        .ok_or_else(|| ReplayError::Gone(recipe.name.clone()))?;
    with_trial(
        found,
        (recipe.seed, protocol),
        (launcher, clock),
        &mut |trial| trial.follow(&recipe),
    )
}

impl Trial<'_, '_, '_> {
    fn follow(&mut self, recipe: &Recipe) -> Result<Option<ValidationFailure>, ReplayError> {
        let names = &self.plan.implementations;
        self.witnesses
            .retain(|side| !recipe.without.contains(&names[side.implementation].name));
        self.witnesses.retain(|side| {
            !self.plan.tuned || recipe.with.contains(&names[side.implementation].name)
        });
        self.oracles.retain(|_| recipe.oracle != Some(false));
        let (datasets, shrinking) = (recipe.datasets.unwrap_or(1).max(1), recipe.shrink.clone());
        let draw = Draw {
            first: recipe.dataset,
            datasets,
            is_probe: false,
            shrinking: shrinking.clone(),
        };
        let (case, scale) = (self.plan.id.clone(), self.scale_text().to_owned());
        let job = Job {
            case,
            scale,
            seed: recipe.seed,
            first_dataset: recipe.dataset,
            shrinking,
            ..Job::default()
        };
        let input = if recipe.input.is_some() {
            self.look_at(&job)?
        } else {
            None
        };
        if input
            .as_ref()
            .and_then(|opened| opened.fingerprint.as_ref())
            .map(Recipe::brief)
            != recipe.input
        {
            return Err(ReplayError::InputChanged(recipe.name.clone()));
        }

        self.persist(|trial| {
            if !trial.failures.is_empty() {
                return Ok(());
            }
            let mut crew = trial.muster(draw.clone())?;
            trial.inspect(&mut crew, false)?;
            if let Some(calls) = recipe.calls {
                // Twice as many, in batches, since a fixture may be what counts.
                let side = trial.sides[0];
                let (batches, chunk) = (
                    calls.min(64),
                    crew.prepared(side).max_live_inputs.map(|_| 1),
                );
                for start in 0..batches as usize {
                    trial.time(
                        &mut crew,
                        side,
                        BatchRequest {
                            start,
                            iterations: 2 * calls.div_ceil(batches),
                            chunk,
                            ..BatchRequest::default()
                        },
                    )?;
                }
                trial.inspect(&mut crew, false)?;
            }
            trial.disband(crew)
        })?;
        let counts = |culprit: Role| {
            recipe.oracle != Some(true)
                || matches!(culprit, Role::Oracle | Role::Generator | Role::Startup)
        };
        let failure = std::mem::take(&mut self.failures)
            .into_iter()
            .find(|failure| counts(failure.validation.culprit));
        Ok(failure.map(|failure| ValidationFailure {
            name: Some(recipe.name.clone()).filter(|_| failure.validation.culprit != Role::Oracle),
            validation: failure.validation,
            seed: Some(recipe.seed),
            minimal_fingerprint: input.as_ref().and_then(|opened| opened.fingerprint.clone()),
            minimal_input: input.and_then(|opened| opened.input_text),
            ..ValidationFailure::default()
        }))
    }

    /// Runs batches of the one side for `time`, and says how many calls they made.
    fn spin(&mut self, time: Duration) -> Result<u64, Halt> {
        let design = self.explore()?;
        let mut crew = self.muster(Draw {
            datasets: design.datasets,
            ..Draw::default()
        })?;
        let (pace, deadline, mut made) = (design.paces[0], self.spent() + time, 0);
        while made == 0 || self.spent() < deadline {
            self.time(
                &mut crew,
                pace.side,
                BatchRequest {
                    warmup: 0,
                    ..pace.calls(made as usize % design.datasets as usize)
                },
            )?;
            made += pace.iterations;
        }
        self.disband(crew)?;
        Ok(made)
    }
}

/// BatchRequest one benchmark over and over in this process for `time`, so that a profiler sees it and no other.
pub(crate) fn profile(
    catalog: &dyn Catalog,
    case: &CasePlan,
    benchmark: &BenchmarkPlan,
    seed: u64,
    time: Duration,
) -> Result<u64, Box<Fault>> {
    let clock = SystemClock::new();
    let mut launcher = InProcessLauncher {
        catalog,
        clock: &clock,
    };
    let alone = CasePlan {
        benchmarks: vec![benchmark.clone()],
        ..case.clone()
    };
    let manifest = Manifest {
        cases: vec![alone],
        ..Manifest::default()
    };
    let spun = with_trial(
        (&manifest, case, benchmark),
        (seed, RunProtocol::default()),
        (&mut launcher, &clock),
        &mut |trial| {
            trial.oracles.clear();
            let made = trial.persist(|trial| trial.spin(time))?;
            Ok(trial
                .failures
                .pop()
                .map_or(Ok(made.unwrap_or(0)), |failure| {
                    Err(failure.validation.reason.unwrap_or_default())
                }))
        },
    );
    spun.unwrap_or_else(|error| Err(error.to_string()))
        .map_err(|cause| Box::new(Fault::new(OutcomeKind::Aborted, cause)))
}
