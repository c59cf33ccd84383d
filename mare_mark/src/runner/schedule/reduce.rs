//! Shrinking the input of a failure. The worker makes each candidate, so one that kills it costs only a new worker.

use super::RunError;
use super::replay::Recipe;
use super::trial::{Trial, blame};
use crate::model::{CompactSort, OutcomeKind, Role, Validation, ValidationFailure};
use crate::runner::connection::Connection;
use crate::runner::wire::{Job, OpenedPool, Reply, Request, Shrinking};
use std::time::Duration;

const MAX_ATTEMPTS: u32 = 50_000;
const MAX_TIME: Duration = Duration::from_secs(20);
/// How long a candidate must go on to count as hanging, and how long the last one must, since that one is reported.
const HANG: (Duration, Duration) = (Duration::from_millis(200), Duration::from_secs(2));
/// How many steps of the path are described in the record.
const MAX_DESCRIBED: usize = 200;

/// A failure as it was first seen.
pub(super) struct Failure {
    pub validation: Validation,
    /// For a fault, what another must share with it to be the same.
    pub site: Option<String>,
    pub job: Job,
    /// How many calls the culprit had been asked for since it was validated.
    pub calls: u64,
}

impl Failure {
    fn hangs(&self) -> bool {
        self.validation.actual_kind == Some(OutcomeKind::Timeout)
    }

    /// Whether `found` is the same culprit failing in the same way.
    fn recurs_in(&self, found: &Validation, site: Option<&str>) -> bool {
        let first = &self.validation;
        let is_shared = matches!(first.culprit, Role::Generator | Role::Oracle);
        (
            found.status,
            found.culprit,
            found.actual_kind,
            &found.oracle,
        ) == (
            first.status,
            first.culprit,
            first.actual_kind,
            &first.oracle,
        ) && (is_shared || found.implementation == first.implementation)
            && (self.hangs() || site == self.site.as_deref())
    }
}

enum Attempt {
    /// There is no such candidate.
    Absent,
    /// It passes, or fails in another way.
    Differs,
    /// It fails as the first did. What it is, is unknown if the failure came while it was made or set up.
    Recurs(Box<Validation>, Option<Box<OpenedPool>>),
}

type Worker<'l> = Option<Box<dyn Connection + 'l>>;

impl<'l> Trial<'_, '_, 'l> {
    fn attempt(
        &mut self,
        worker: &mut Worker<'l>,
        failure: &Failure,
        job: &Job,
        timeout: Duration,
    ) -> Result<Attempt, RunError> {
        let mut opened = None;
        let mut found = None;
        // Closing the pool would forget the input whose candidates are being tried, so the next one's opening does it.
        for request in [
            Request::Open(job.clone()),
            Request::Check {
                fingerprint_results: false,
            },
        ] {
            match self.call(worker, 0, &request, timeout)? {
                Ok(Reply::Opened(reply)) => opened = Some(reply),
                Ok(Reply::Checked(checked)) => {
                    found = checked
                        .validations
                        .into_iter()
                        .find(|found| failure.recurs_in(found, None))
                }
                Ok(_) => return Ok(Attempt::Absent),
                Err(fault) => {
                    found = Some(blame(&fault, job))
                        .filter(|found| failure.recurs_in(found, Some(&fault.site)));
                    break;
                }
            }
        }
        Ok(found.map_or(Attempt::Differs, |found| {
            Attempt::Recurs(Box::new(found), opened)
        }))
    }

    /// What a job's first input is, made with nobody to run on it.
    pub fn look_at(&mut self, job: &Job) -> Result<Option<Box<OpenedPool>>, RunError> {
        let job = Job {
            implementations: Vec::new(),
            oracle: false,
            datasets: 1,
            show_input: true,
            ..job.clone()
        };
        Ok(
            match self.call(
                &mut None,
                0,
                &Request::Open(job),
                self.limits.timeout().min(MAX_TIME),
            )? {
                Ok(Reply::Opened(opened)) => Some(opened),
                _ => None,
            },
        )
    }

    /// Follows the first candidate that still fails until none does. Returns the indices taken and a word on each.
    fn descend(
        &mut self,
        failure: &Failure,
        job: &Job,
        by: Shrinking,
    ) -> Result<(Vec<usize>, Vec<String>), RunError> {
        let deadline = self.run.clock.now() + MAX_TIME;
        let timeout = self
            .limits
            .timeout()
            .min(if failure.hangs() { HANG.0 } else { MAX_TIME });
        let (mut worker, mut path, mut steps) = (None, vec![0], Vec::new());
        for _ in 0..MAX_ATTEMPTS {
            if self.run.clock.now() > deadline {
                break;
            }
            let candidate = Job {
                shrinking: Some((by, path.clone())),
                ..job.clone()
            };
            match self.attempt(&mut worker, failure, &candidate, timeout)? {
                Attempt::Absent => break,
                Attempt::Differs => *path.last_mut().expect("it has the candidate in hand") += 1,
                Attempt::Recurs(_, opened) => {
                    steps.push(match (by, opened.as_deref()) {
                        (Shrinking::Scale, Some(opened)) => format!("scale {}", opened.scale),
                        (
                            Shrinking::Input,
                            Some(OpenedPool {
                                input_size: Some(size),
                                ..
                            }),
                        ) => format!("{size} bytes"),
                        _ => format!("candidate {}", path[path.len() - 1]),
                    });
                    path.push(0);
                }
            }
        }
        path.pop();
        steps.drain(..steps.len().saturating_sub(MAX_DESCRIBED));
        Ok((path, steps))
    }

    /// The smallest input found on which the failure recurs in a fresh worker, as a job, with what was seen there.
    fn minimise(
        &mut self,
        failure: &Failure,
        job: Job,
    ) -> Result<Option<(Job, Validation, Vec<String>)>, RunError> {
        let timeout = if failure.hangs() {
            self.limits.timeout().min(HANG.1)
        } else {
            self.limits.timeout()
        };
        let Attempt::Recurs(whole, _) = self.attempt(&mut None, failure, &job, timeout)? else {
            return Ok(None);
        };
        // A generator that fails has made no input to shrink.
        let has_input = failure.validation.culprit != Role::Generator;
        for by in has_input
            .then_some(Shrinking::Input)
            .into_iter()
            .chain([Shrinking::Scale])
        {
            let (path, steps) = self.descend(failure, &job, by)?;
            if path.is_empty() {
                continue;
            }
            let minimal = Job {
                shrinking: Some((by, path)),
                ..job.clone()
            };
            if let Attempt::Recurs(found, _) =
                self.attempt(&mut None, failure, &minimal, timeout)?
            {
                return Ok(Some((minimal, *found, steps)));
            }
        }
        Ok(Some((job, *whole, Vec::new())))
    }

    /// A failure as the record keeps it: with the way to run it again, and, if it `shrinks` and recurs on one dataset
    /// alone, shrunk.
    pub fn reduce(
        &mut self,
        failure: Failure,
        shrinks: bool,
    ) -> Result<ValidationFailure, RunError> {
        let first = &failure.validation;
        // The others go first: an input that they cannot take either is no example of this one's fault.
        let mut job = Job {
            check_repeat: false,
            ..failure.job.clone()
        };
        job.implementations
            .retain(|name| *name == first.implementation || !self.broken.contains(name));
        if failure.site.is_some() {
            job.implementations
                .compact_sort_by_key(|name| *name == first.implementation);
        }
        job.oracle &= first.culprit == Role::Oracle || self.oracles.contains(&0);
        let alone = Job {
            first_dataset: first.dataset_id,
            datasets: 1,
            ..job.clone()
        };

        let minimal = if first.culprit == Role::Startup || !shrinks {
            None
        } else {
            self.minimise(&failure, alone.clone())?
        };
        let makes_input = !matches!(first.culprit, Role::Startup | Role::Generator);
        let original = if makes_input {
            self.look_at(&alone)?
        } else {
            None
        };
        let mut reduced = ValidationFailure {
            validation: first.clone(),
            seed: Some(job.seed),
            ..ValidationFailure::default()
        };
        reduced.original_fingerprint = original
            .as_ref()
            .and_then(|opened| opened.fingerprint.clone());
        let mut calls = failure.calls;
        let mut shown = original.filter(|_| calls == 0);
        if let Some((minimal, found, steps)) = minimal {
            if minimal.shrinking.is_some() && makes_input {
                shown = self.look_at(&minimal)?;
            }
            // How long a hang was waited for is the first one's to say.
            let reason = if failure.hangs() {
                first.reason.clone()
            } else {
                found.reason.clone()
            };
            reduced.validation =
                self.place(0, &first.implementation, Validation { reason, ..found });
            (job, calls, reduced.shrink_path) = (minimal, 0, steps);
        }
        if let Some(opened) = shown {
            let unprintable = || {
                opened
                    .fingerprint
                    .as_ref()
                    .map(|_| format!("(no `Debug`) at scale {}", opened.scale))
            };
            reduced.minimal_input = opened.input_text.clone().or_else(unprintable);
            reduced.minimal_fingerprint = opened.fingerprint;
        }

        let here = self
            .plan
            .benchmarks
            .iter()
            .filter(|benchmark| benchmark.scale == self.scale && !benchmark.unsupported);
        let names = &self.plan.implementations;
        let own = here
            .clone()
            .find(|benchmark| names[benchmark.implementation].name == first.implementation);
        reduced.name = own
            .filter(|_| first.culprit != Role::Oracle)
            .map(|benchmark| benchmark.name.clone());
        let recipe = own.or(here.clone().next()).map(|benchmark| Recipe {
            name: benchmark.name.clone(),
            seed: job.seed,
            dataset: job.first_dataset,
            datasets: Some(job.datasets).filter(|&datasets| datasets > 1),
            shrink: job.shrinking.clone(),
            calls: Some(calls).filter(|&calls| calls > 0),
            without: names
                .iter()
                .filter(|i| {
                    !self.plan.tuned && !i.ignored && !job.implementations.contains(&i.name)
                })
                .map(|i| i.name.clone())
                .collect(),
            with: job
                .implementations
                .iter()
                .filter(|&name| self.plan.tuned && *name != first.implementation)
                .cloned()
                .collect(),
            oracle: (first.culprit == Role::Oracle || !job.oracle).then_some(job.oracle),
            timeout: self.limits.timeout_secs,
            input: reduced
                .minimal_fingerprint
                .as_ref()
                .filter(|_| job.datasets == 1)
                .map(Recipe::brief),
        });
        let command = recipe.and_then(|recipe| self.run.launcher.replay_command(&recipe.token()));
        if let Some((program, arguments)) = command.as_deref().and_then(<[String]>::split_first) {
            (reduced.replay_command, reduced.replay_arguments) =
                (Some(program.clone()), arguments.to_vec());
            reduced.replay_timeout_ms = Some(self.limits.timeout().as_millis().max(1) as u64);
        }
        Ok(reduced)
    }
}
