//! A tuned case: the rounds that its search asks for, each a heat of a few candidates in a fresh worker.

use super::crew::Draw;
use super::explore::MAX_DATASETS;
use super::jury::Jury;
use super::reduce::Failure;
use super::trial::{Halt, Side, Trial};
use super::{Run, RunError};
use crate::model::{
    CasePlan, Event, ExperimentDesign, Phase, Role, TuningEvent, TuningStep, Validation,
    ValidationStatus,
};
use crate::tune::{
    self, Datasets, MAX_CANDIDATES_PER_ROUND, Outcome, Round, RoundResult, RoundRunner,
    SearchDefaults, Stopped,
};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::time::Duration;

/// However small the case's budget, a search gets this many seconds for each scale, or it could confirm nothing.
const MIN_SECONDS: f64 = 1.0;
/// A heat has few blocks to spread its pool's cost over, so the pool is sized as for this share of the budget.
const POOL_SHARE: u32 = 4;
/// How many failures are shrunk. One mistake can fail thousands of candidates.
const MAX_SHRUNK: usize = 3;

/// What the rounds at one scale have found out.
#[derive(Default)]
struct Ground {
    jury: Jury,
    /// The size of a pool, once a probe has found it.
    datasets: Option<u32>,
    /// How many pools have been drawn.
    pools: u64,
    has_lost_oracle: bool,
    /// Whether no input can be made here, which is no fault of a candidate.
    is_barren: bool,
}

struct Heats<'t, 'r, 'l> {
    trial: Trial<'t, 'r, 'l>,
    grounds: HashMap<usize, Ground>,
    /// The selected pairs of a candidate and a scale, and whether `when` rules each out.
    selected: HashMap<(usize, usize), bool>,
    /// The plan's index for each of the search's candidates and scales.
    candidates: Rc<[usize]>,
    scales: Rc<[usize]>,
    /// Each with its scale.
    failures: Vec<(usize, Failure)>,
    /// Of the round in hand: the time that will not recur, and the time spent waiting for a candidate that hung.
    once: Duration,
    waited: Duration,
    error: Option<RunError>,
}

impl Run<'_, '_> {
    /// Searches the selected candidates of a tuned case, at all its selected scales.
    pub fn tune(&mut self, case: &CasePlan) -> Result<(), RunError> {
        let Some(field) = self.manifests[0].search_spaces.of(&case.id) else {
            return Ok(());
        };
        let (seed, mut heats) = (self.seed, Heats::new(self, case));
        let limits = heats.trial.limits;
        let seconds = (limits.budget_secs * heats.selected.len() as f64)
            .max(MIN_SECONDS * heats.scales.len() as f64);
        if !heats.selected.is_empty() {
            let field = field.narrowed(&heats.candidates, &heats.scales);
            // The policy is in the record, and so is the reason for stopping.
            let _ = tune::search(
                &field,
                SearchDefaults {
                    seed,
                    threshold_pct: limits.threshold_pct,
                    seconds,
                },
                &mut heats,
            );
        }
        heats.conclude()
    }

    /// Validates the selected candidates at one scale on the first dataset.
    pub(super) fn test_candidates(
        &mut self,
        case: &CasePlan,
        scale: usize,
    ) -> Result<(), RunError> {
        let mut heats = Heats::new(self, case);
        let all: Vec<usize> = case
            .benchmarks
            .iter()
            .filter(|it| it.scale == scale)
            .map(|it| it.implementation)
            .collect();
        for heat in all.chunks(MAX_CANDIDATES_PER_ROUND) {
            heats.hold(scale, heat, &mut |trial, ground| {
                let crew = ground.jury.hear(
                    trial,
                    &Draw {
                        datasets: 1,
                        ..Draw::default()
                    },
                )?;
                trial.disband(crew)
            })?;
        }
        heats.conclude()
    }
}

type Step<'s, 't, 'r, 'l> =
    &'s mut dyn FnMut(&mut Trial<'t, 'r, 'l>, &mut Ground) -> Result<(), Halt>;

impl<'t, 'r, 'l> Heats<'t, 'r, 'l> {
    fn new(run: &'t mut Run<'r, 'l>, plan: &'t CasePlan) -> Self {
        let selected: HashMap<_, _> = plan
            .benchmarks
            .iter()
            .map(|it| ((it.implementation, it.scale), it.unsupported))
            .collect();
        let (candidates, scales): (BTreeSet<usize>, BTreeSet<usize>) =
            selected.keys().copied().unzip();
        Self {
            trial: Trial::vacant(run, plan, 0),
            grounds: HashMap::new(),
            selected,
            candidates: candidates.into_iter().collect(),
            scales: scales.into_iter().collect(),
            failures: Vec::new(),
            once: Duration::ZERO,
            waited: Duration::ZERO,
            error: None,
        }
    }

    /// Tries `step` with those of `heat` that can run until it finishes, and gives those that failed.
    fn hold(
        &mut self,
        scale: usize,
        heat: &[usize],
        step: Step<'_, 't, 'r, 'l>,
    ) -> Result<Vec<usize>, RunError> {
        let Self {
            trial,
            once,
            waited,
            ..
        } = self;
        let ground = self.grounds.entry(scale).or_default();
        trial.move_to(scale);
        trial.oracles = if ground.has_lost_oracle {
            Vec::new()
        } else {
            vec![0]
        };
        trial.sides.clear();
        for &implementation in heat.iter().filter(|_| !ground.is_barren) {
            let side = Side {
                implementation,
                build: 0,
            };
            match self.selected.get(&(implementation, scale)) {
                Some(false) => trial.sides.push(side),
                Some(true) => {
                    let (status, reason) = (
                        ValidationStatus::Unsupported,
                        "its `when` is false at this scale",
                    );
                    trial.record(
                        side,
                        Validation {
                            status,
                            reason: Some(reason.into()),
                            ..Validation::default()
                        },
                    )?;
                }
                None => {}
            }
        }
        if trial.sides.is_empty() {
            return Ok(Vec::new());
        }
        let entered = trial.sides.clone();
        ground.jury.summon(trial);
        trial.persist(|trial| {
            let before = trial.run.clock.now();
            let outcome = step(trial, ground);
            let took = trial.run.clock.now().saturating_sub(before);
            if outcome.is_err() {
                *(if took >= trial.limits.timeout() {
                    &mut *waited
                } else {
                    &mut *once
                }) += took;
            }
            outcome
        })?;
        ground.has_lost_oracle = trial.oracles.is_empty();
        ground.jury.dismiss(
            &entered
                .iter()
                .copied()
                .filter(|side| !trial.sides.contains(side))
                .collect::<Vec<_>>(),
        );

        let mut failed = Vec::new();
        let sound: Vec<Side> = trial
            .sides
            .iter()
            .chain(&trial.witnesses)
            .copied()
            .take(2)
            .collect();
        for mut failure in std::mem::take(&mut trial.failures) {
            let Validation {
                culprit,
                implementation: name,
                ..
            } = &failure.validation;
            ground.is_barren |= matches!(culprit, Role::Generator | Role::Startup);
            let own = entered.iter().find(|&&side| trial.name(side) == name);
            if let Some(&side) = own.filter(|_| !ground.is_barren && *culprit != Role::Oracle) {
                failed.push(side.implementation);
                // Two that are right outvote it as well as a whole jury does, and make a short replay command.
                if sound.len() == 2 {
                    let few = [sound[0], sound[1], side];
                    failure.job.implementations =
                        few.map(|side| trial.name(side).to_owned()).into();
                    failure.job.candidates = few.map(|side| side.implementation).into();
                }
            }
            self.failures.push((scale, failure));
        }
        Ok(failed)
    }

    fn play(&mut self, round: &Round<'_>) -> Result<RoundResult, RunError> {
        let (scale, clock) = (self.scales[round.scale], self.trial.run.clock);
        let heat: Vec<usize> = round
            .candidates
            .iter()
            .map(|&at| self.candidates[at])
            .collect();
        let (started, mut probing, mut times) = (clock.now(), Duration::ZERO, BTreeMap::new());
        let failed = self.hold(scale, &heat, &mut |trial, ground| {
            let datasets = match ground.datasets {
                Some(datasets) => datasets,
                None => {
                    let before = clock.now();
                    let datasets = trial.probe_heat(&mut ground.jury, round)?;
                    probing = clock.now().saturating_sub(before);
                    *ground.datasets.insert(datasets)
                }
            };
            let draw = trial.draw(round, datasets, ground.pools);
            times = trial.time_heat(&mut ground.jury, &draw, round)?;
            ground.pools += 1;
            Ok(())
        })?;
        let outcome = |candidate: &usize| match times.remove(candidate) {
            Some(times) => Outcome::Timed(times),
            None if failed.contains(candidate) => Outcome::Failed,
            None => Outcome::Unsupported,
        };
        Ok(RoundResult {
            outcomes: heat.iter().map(outcome).collect(),
            elapsed: clock
                .now()
                .saturating_sub(started)
                .saturating_sub(std::mem::take(&mut self.waited)),
            once: probing + std::mem::take(&mut self.once),
        })
    }

    /// Reduces and records the failures, now that they cannot disturb a measurement.
    fn conclude(mut self) -> Result<(), RunError> {
        self.error.map_or(Ok(()), Err)?;
        for (at, (scale, failure)) in self.failures.into_iter().enumerate() {
            self.trial.move_to(scale);
            self.trial.oracles = if self.grounds[&scale].has_lost_oracle {
                Vec::new()
            } else {
                vec![0]
            };
            let reduced = self.trial.reduce(failure, at < MAX_SHRUNK)?;
            self.trial
                .run
                .emit(Event::ValidationFailure(Box::new(reduced)))?;
        }
        Ok(self.trial.run.sink.flush()?)
    }

    fn stop(&mut self, error: RunError) -> Stopped {
        self.error = Some(error);
        Stopped
    }
}

impl RoundRunner for Heats<'_, '_, '_> {
    fn measure(&mut self, round: &Round<'_>) -> Result<RoundResult, Stopped> {
        self.play(round).map_err(|error| self.stop(error))
    }

    fn record(&mut self, step: TuningStep) -> Result<(), Stopped> {
        let event = TuningEvent {
            case: self.trial.plan.id.clone(),
            step,
        };
        self.trial
            .run
            .emit(Event::Tuning(Box::new(event)))
            .map_err(|error| self.stop(error))
    }
}

impl Trial<'_, '_, '_> {
    /// The pool numbered `pool`. Where more datasets are reserved than it holds, the rounds take them in turn.
    fn draw(&self, round: &Round<'_>, datasets: u32, pool: u64) -> Draw {
        let design = self.run.protocol.design;
        let datasets = if design == ExperimentDesign::MultipleDatasets {
            round.blocks as u32
        } else {
            datasets
        };
        let (first, datasets) = match &round.datasets {
            _ if self.plan.generator.is_none() => (0, 1),
            Datasets::Fresh { first } if design == ExperimentDesign::FixedDataset => (*first, 1),
            Datasets::Fresh { first } => (
                first + pool * u64::from(datasets.max(MAX_DATASETS)),
                datasets,
            ),
            Datasets::Reserved(range) => {
                let size = u64::from(datasets);
                let first = range.start + pool % (range.end - range.start).div_ceil(size) * size;
                (first, size.min(range.end - first) as u32)
            }
        };
        Draw {
            first,
            datasets,
            ..Draw::default()
        }
    }

    /// Validates the first dataset that the round may use, and sizes the pool.
    fn probe_heat(&mut self, jury: &mut Jury, round: &Round<'_>) -> Result<u32, Halt> {
        let mut crew = jury.hear(
            self,
            &Draw {
                datasets: 1,
                is_probe: true,
                ..self.draw(round, 1, 0)
            },
        )?;
        self.report_unrepeatable(&crew)?;
        self.budget =
            (self.limits.budget() / POOL_SHARE).saturating_mul(crew.posts[0].sides.len() as u32);
        let datasets = self.size_pool(&mut crew, true)?;
        self.disband(crew)?;
        jury.summon(self);
        Ok(datasets)
    }

    /// Validates the sides and times them in balanced blocks. Gives each one's nanoseconds per call, block by block.
    fn time_heat(
        &mut self,
        jury: &mut Jury,
        draw: &Draw,
        round: &Round<'_>,
    ) -> Result<BTreeMap<usize, Vec<f64>>, Halt> {
        let mut crew = jury.hear(self, draw)?;
        let is_slow = |&side: &Side| {
            crew.first_call_ns(side)
                .is_some_and(|ns| Duration::from_nanos(ns) >= self.limits.budget())
        };
        let slow: Vec<Side> = self.sides.iter().copied().filter(is_slow).collect();
        // Sizing the batches anew also takes a fresh process through its page faults.
        let paces = self.find_paces(&mut crew, &slow)?;
        let phase = if round.confirmatory {
            Phase::Confirmatory
        } else {
            Phase::Exploratory
        };
        let evidence = self.blocks(&mut crew, &paces, round.blocks, phase)?;
        self.disband(crew)?;
        let times = evidence
            .into_iter()
            .map(|(side, all)| (side.implementation, all.iter().map(|it| it.ns).collect()));
        Ok(times.collect())
    }
}
