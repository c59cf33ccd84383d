//! One case at one scale: who is still in, and what happens to those who drop out.

use super::reduce::Failure;
use super::{Run, RunError};
use crate::generator::derive_seed;
use crate::model::{
    CasePlan, Event, Limits, Notice, NoticeKind, OutcomeKind, Role, Validation, ValidationStatus,
};
use crate::runner::payload::Fault;
use crate::runner::wire::Job;
use crate::runner::worker::truncate_for_record;
use std::time::Duration;

/// One implementation in one build.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Side {
    /// An index into the current build's implementations, whichever build this is.
    pub implementation: usize,
    pub build: usize,
}

/// Why a step of a trial did not finish.
pub(super) enum Halt {
    /// Somebody dropped out. The round's workers are done for, and the step can be tried again with those who are left.
    Setback,
    Run(RunError),
}

impl From<RunError> for Halt {
    fn from(error: RunError) -> Self {
        Self::Run(error)
    }
}

pub(super) struct Trial<'t, 'r, 'l> {
    pub run: &'t mut Run<'r, 'l>,
    pub plan: &'t CasePlan,
    pub scale: usize,
    pub limits: Limits,
    /// What the order and the pads derive from.
    pub seed: u64,
    /// Those being measured, by implementation and then by build.
    pub sides: Vec<Side>,
    /// Those that the filters left out, but whose results still help to judge the others'.
    pub witnesses: Vec<Side>,
    /// The builds whose oracle takes part.
    pub oracles: Vec<usize>,
    pub failures: Vec<Failure>,
    /// The current build's implementations that crashed or hung.
    pub broken: Vec<String>,
    /// The next round and the next block.
    pub round: u32,
    pub block: u64,
    /// When the budget began, and how much it is.
    pub started: Duration,
    pub budget: Duration,
    /// The longest that the current build has taken to answer.
    pub longest_answer: Duration,
}

impl<'t, 'r, 'l> Trial<'t, 'r, 'l> {
    /// A trial that nobody has entered.
    pub fn vacant(run: &'t mut Run<'r, 'l>, plan: &'t CasePlan, scale: usize) -> Self {
        let (limits, started) = (run.protocol.limits(&plan.overrides), run.clock.now());
        let mut trial = Self {
            run,
            plan,
            scale,
            limits,
            seed: 0,
            sides: Vec::new(),
            witnesses: Vec::new(),
            oracles: Vec::new(),
            failures: Vec::new(),
            broken: Vec::new(),
            round: 0,
            block: 0,
            started,
            budget: Duration::ZERO,
            longest_answer: Duration::ZERO,
        };
        trial.move_to(scale);
        trial
    }

    /// Goes on at another scale.
    pub fn move_to(&mut self, scale: usize) {
        self.scale = scale;
        self.seed = derive_seed(
            derive_seed(self.run.seed, &self.plan.id, 0),
            self.scale_text(),
            0,
        );
    }

    /// Enters the selected benchmarks, their twins in the baseline, and witnesses for both.
    pub fn new(
        run: &'t mut Run<'r, 'l>,
        plan: &'t CasePlan,
        scale: usize,
    ) -> Result<Self, RunError> {
        let mut trial = Self::vacant(run, plan, scale);
        let baseline = plan.baseline.filter(|&build| {
            trial
                .run
                .manifests
                .get(build)
                .is_some_and(|m| !m.cases.is_empty())
        });
        let offered = |build| trial.offered(build);
        let (ours, theirs) = (offered(0), baseline.map(offered).unwrap_or_default());
        let mut selected = vec![false; plan.implementations.len()];
        for benchmark in plan
            .benchmarks
            .iter()
            .filter(|benchmark| benchmark.scale == scale)
        {
            let side = Side {
                implementation: benchmark.implementation,
                build: 0,
            };
            selected[side.implementation] = true;
            if benchmark.unsupported {
                let reason = Some("its `when` is false at this scale".to_owned());
                trial.record(
                    side,
                    Validation {
                        status: ValidationStatus::Unsupported,
                        reason,
                        ..Validation::default()
                    },
                )?;
                continue;
            }
            trial.sides.push(side);
            trial.budget = trial.budget.saturating_add(trial.limits.budget());
            match baseline {
                Some(build) if theirs.contains(&side.implementation) => {
                    trial.sides.push(Side { build, ..side })
                }
                Some(_) => trial.notice(
                    NoticeKind::Added,
                    Some(side),
                    "added: the baseline has no such benchmark",
                )?,
                None => {}
            }
        }
        let helps = |&implementation: &usize| {
            !(plan.isolated
                || selected[implementation]
                || plan.implementations[implementation].ignored)
        };
        for implementation in ours.into_iter().filter(helps) {
            trial.witnesses.push(Side {
                implementation,
                build: 0,
            });
            let twin = baseline.filter(|_| theirs.contains(&implementation));
            trial.witnesses.extend(twin.map(|build| Side {
                implementation,
                build,
            }));
        }
        trial.oracles = [Some(0), baseline].into_iter().flatten().collect();
        Ok(trial)
    }

    /// The implementations that a build can run at this scale.
    fn offered(&self, build: usize) -> Vec<usize> {
        let Some(case) = self.run.manifests[build]
            .cases
            .iter()
            .find(|case| case.id == self.plan.id)
        else {
            return Vec::new();
        };
        let here = case
            .benchmarks
            .iter()
            .filter(|b| !b.unsupported && case.scale_text(b.scale) == self.scale_text());
        let names = here.filter_map(|benchmark| {
            Some((
                benchmark.implementation,
                &case.implementations.get(benchmark.implementation)?.name,
            ))
        });
        let ours = &self.plan.implementations;
        // Most often the two builds list their implementations alike, which spares the search.
        let find = |(at, name): (usize, &String)| {
            ours.get(at)
                .filter(|same| same.name == *name)
                .map(|_| at)
                .or_else(|| ours.iter().position(|other| other.name == *name))
        };
        names.filter_map(find).collect()
    }

    pub fn scale_text(&self) -> &'t str {
        self.plan.scale_text(self.scale)
    }

    pub fn name(&self, side: Side) -> &'t str {
        &self.plan.implementations[side.implementation].name
    }

    /// How much of the budget has gone.
    pub fn spent(&self) -> Duration {
        self.run.clock.now().saturating_sub(self.started)
    }

    /// Tries `step` until it finishes; `None` once nobody is left to try it with.
    pub fn persist<T>(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Result<T, Halt>,
    ) -> Result<Option<T>, RunError> {
        while !self.sides.is_empty() {
            let before = self.run.clock.now();
            let outcome = step(self);
            self.run.sink.flush()?;
            match outcome {
                Ok(done) => return Ok(Some(done)),
                Err(Halt::Run(error)) => return Err(error),
                // Waiting for one that hangs must not use up the others' budget.
                Err(Halt::Setback) => self.started += self.run.clock.now().saturating_sub(before),
            }
        }
        Ok(None)
    }

    /// Records a notice about one side, or about them all.
    pub fn notice(
        &mut self,
        kind: NoticeKind,
        side: Option<Side>,
        message: &str,
    ) -> Result<(), RunError> {
        self.run.emit(Event::Notice(Notice {
            case: Some(self.plan.id.clone()),
            scale: Some(self.scale_text().to_owned()),
            implementation: side.map(|side| self.name(side).to_owned()),
            ..Notice::new(kind, message)
        }))
    }

    /// Says where a validation belongs.
    pub fn place(&self, build: usize, implementation: &str, validation: Validation) -> Validation {
        let (case, scale) = (self.plan.id.clone(), Some(self.scale_text().to_owned()));
        Validation {
            case,
            scale,
            build,
            implementation: implementation.to_owned(),
            ..validation
        }
    }

    /// Records a validation of a side, and gives it back as recorded.
    pub fn record(&mut self, side: Side, validation: Validation) -> Result<Validation, RunError> {
        let mut validation = self.place(side.build, self.name(side), validation);
        if validation.status == ValidationStatus::Valid && !self.oracles.contains(&side.build) {
            (validation.status, validation.reason) = (
                ValidationStatus::Skipped,
                Some("its oracle failed".to_owned()),
            );
        }
        self.run
            .emit(Event::Validation(Box::new(validation.clone())))?;
        Ok(validation)
    }

    /// Takes a side out, and with it its twin in the baseline, which would have nothing to be compared with.
    fn remove(&mut self, side: Side) {
        let stays = |other: &Side| {
            other.implementation != side.implementation
                || (side.build > 0 && other.build != side.build)
        };
        self.sides.retain(stays);
        self.witnesses.retain(stays);
    }

    /// Takes out whoever `failure` is about, who turned out wrong, broken or unsupported in a worker of `build`.
    ///
    /// `among` are the sides that the worker served.
    pub fn dismiss(
        &mut self,
        build: usize,
        among: &[Side],
        mut failure: Failure,
    ) -> Result<(), RunError> {
        let found = failure.validation.clone();
        let blamed: Vec<Side> = match found.culprit {
            Role::Oracle => Vec::new(),
            Role::Startup | Role::Generator => among.to_vec(),
            _ => among
                .iter()
                .copied()
                .filter(|&side| self.name(side) == found.implementation)
                .collect(),
        };
        let mut first = None;
        if found.culprit == Role::Oracle {
            self.oracles.retain(|&other| other != build);
            let validation = self.place(
                build,
                self.plan.oracle.as_deref().unwrap_or("oracle"),
                found.clone(),
            );
            self.run
                .emit(Event::Validation(Box::new(validation.clone())))?;
            first = Some(validation);
        }
        for side in blamed {
            if self.sides.contains(&side) {
                first = first.or(Some(self.record(side, found.clone())?));
            }
            if build == 0 && found.status == ValidationStatus::InfrastructureFailure {
                self.broken.push(self.name(side).to_owned());
            }
            self.remove(side);
        }
        if let Some(validation) =
            first.filter(|validation| build == 0 && validation.status.is_failure())
        {
            failure.validation = validation;
            self.failures.push(failure);
        }
        Ok(())
    }

    /// Reduces and records the failures, now that they cannot disturb a measurement.
    pub fn conclude(mut self) -> Result<(), RunError> {
        for failure in std::mem::take(&mut self.failures) {
            let reduced = self.reduce(failure, true)?;
            self.run.emit(Event::ValidationFailure(Box::new(reduced)))?;
        }
        Ok(self.run.sink.flush()?)
    }
}

/// A fault in a worker that was doing `job`, as a validation that names the culprit but not yet the case.
pub(super) fn blame(fault: &Fault, job: &Job) -> Validation {
    let name = job.implementations.get(fault.position.participant as usize);
    let culprit = match (fault.position.role, name) {
        (role @ (Role::Startup | Role::Generator), _) | (role, Some(_)) => role,
        (_, None) if job.oracle => Role::Oracle,
        (_, None) => Role::Startup,
    };
    let unsupported = fault.kind == OutcomeKind::Unsupported && culprit != Role::Oracle;
    let reason = match culprit {
        Role::Implementation | Role::Oracle => fault.cause.clone(),
        Role::Startup => format!("at start-up: {}", fault.cause),
        other => format!("in its {other}: {}", fault.cause),
    };
    Validation {
        implementation: name.cloned().unwrap_or_default(),
        status: if unsupported {
            ValidationStatus::Unsupported
        } else {
            ValidationStatus::InfrastructureFailure
        },
        reason: Some(truncate_for_record(reason)),
        culprit,
        dataset_id: job.first_dataset + u64::from(fault.position.dataset),
        step_id: Some(fault.position.step).filter(|&step| step > 0),
        actual_kind: Some(fault.kind),
        stdout: fault.stdout.clone(),
        stderr: fault.stderr.clone(),
        exit_code: fault.exit_code,
        ..Validation::default()
    }
}
