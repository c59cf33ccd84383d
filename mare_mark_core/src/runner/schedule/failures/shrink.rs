//! The shrinking step: searches for the smallest input on which a failure still happens.
//!
//! Only a worker knows the input's type, so the worker makes the smaller inputs. The supervisor names
//! one by a *path*: `[2, 0]` is the first smaller version of the third smaller version of the dataset.
//! If an input kills the worker, the search goes on in a new one.

use super::single_job::RestartingWorker;
use crate::model::{Role, Validation};
use crate::runner::clock::Clock;
use crate::runner::connection::Launcher;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::participants::{Failure, validation_of_fault};
use crate::runner::wire::{Job, OpenedPool, Reply, Request, Shrinking};
use std::time::Duration;

const MAX_ATTEMPTS: u32 = 50_000;
const MAX_SEARCH_TIME: Duration = Duration::from_secs(20);
/// While a hang is shrunk, an input counts as hanging after this long.
const HANG_TIMEOUT_IN_SEARCH: Duration = Duration::from_millis(200);
/// The input that is reported must hang for this long.
const HANG_TIMEOUT_TO_CONFIRM: Duration = Duration::from_secs(2);
/// The record describes at most this many of the last steps of a path.
const MAX_DESCRIBED_STEPS: usize = 200;

/// The smallest input found on which a failure happens in a fresh worker.
pub struct Shrunk {
    /// The job that makes the input. Its `shrinking` is `None` if no smaller input fails.
    pub job: Job,
    /// The failure as it happened on that input.
    pub validation: Validation,
    /// A few words on each input along the path.
    pub steps: Vec<String>,
}

/// Shrinks the single dataset of `job`: by the input's own smaller versions if that works, and
/// otherwise by smaller scales. Returns `None` if the failure does not recur on that dataset, or
/// if a panic would end the run.
pub fn shrink(
    launcher: &mut dyn Launcher<'_>,
    clock: &dyn Clock,
    failure: &Failure,
    job: &Job,
    timeout: Duration,
) -> Result<Option<Shrunk>, RunError> {
    // Even correct code often panics on a smaller input, such as an empty one.
    if !launcher.survives_panics() {
        return Ok(None);
    }
    let (search_timeout, confirm_timeout) = if failure.is_hang() {
        (
            timeout.min(HANG_TIMEOUT_IN_SEARCH),
            timeout.min(HANG_TIMEOUT_TO_CONFIRM),
        )
    } else {
        (timeout.min(MAX_SEARCH_TIME), timeout)
    };
    let confirm = |launcher: &mut dyn Launcher<'_>, job: Job, steps| {
        let mut fresh_worker = RestartingWorker::new(launcher, confirm_timeout);
        Ok::<_, RunError>(match try_input(&mut fresh_worker, failure, &job)? {
            Attempt::Recurs(validation, _) => Some(Shrunk {
                job,
                validation: *validation,
                steps,
            }),
            _ => None,
        })
    };
    let Some(original) = confirm(launcher, job.clone(), Vec::new())? else {
        return Ok(None);
    };
    for method in [Shrinking::Input, Shrinking::Scale] {
        // A generator that fails has made no input to shrink.
        if method == Shrinking::Input && failure.validation.culprit == Role::Generator {
            continue;
        }
        let worker = RestartingWorker::new(launcher, search_timeout);
        let (path, steps) = search(worker, clock, failure, job, method)?;
        if !path.is_empty()
            && let Some(smallest) = confirm(launcher, with_path(job, method, path), steps)?
        {
            return Ok(Some(smallest));
        }
    }
    Ok(Some(original))
}

/// Moves to the first smaller input that still fails, again and again until none does. Returns the
/// path to the last input that failed, and a description of each step.
fn search(
    mut worker: RestartingWorker<'_, '_>,
    clock: &dyn Clock,
    failure: &Failure,
    job: &Job,
    method: Shrinking,
) -> Result<(Vec<usize>, Vec<String>), RunError> {
    let deadline = clock.now() + MAX_SEARCH_TIME;
    let (mut path, mut steps, mut next_index) = (Vec::new(), Vec::new(), 0);
    for _ in 0..MAX_ATTEMPTS {
        if clock.now() > deadline {
            break;
        }
        let smaller = with_path(job, method, [&path[..], &[next_index]].concat());
        match try_input(&mut worker, failure, &smaller)? {
            Attempt::NoSuchInput => break,
            Attempt::DoesNotRecur => next_index += 1,
            Attempt::Recurs(_, pool) => {
                let size = pool.as_ref().and_then(|pool| pool.input_size);
                steps.push(match (method, pool, size) {
                    (Shrinking::Scale, Some(pool), _) => format!("scale {}", pool.scale),
                    (Shrinking::Input, _, Some(size)) => format!("{size} bytes"),
                    _ => format!("candidate {next_index}"),
                });
                path.push(next_index);
                next_index = 0;
            }
        }
    }
    steps.drain(..steps.len().saturating_sub(MAX_DESCRIBED_STEPS));
    Ok((path, steps))
}

fn with_path(job: &Job, method: Shrinking, path: Vec<usize>) -> Job {
    Job {
        shrinking: Some((method, path)),
        ..job.clone()
    }
}

/// The result of validating one input.
enum Attempt {
    /// The path leads past the last smaller version of an input.
    NoSuchInput,
    /// The input passes, or fails in another way.
    DoesNotRecur,
    /// The input fails in the same way. Its description is missing if the failure came while the
    /// input was generated or set up.
    Recurs(Box<Validation>, Option<Box<OpenedPool>>),
}

/// Generates and validates the input of `job`. The pool is left open, because the worker then keeps
/// the input whose smaller versions are being tried.
fn try_input(
    worker: &mut RestartingWorker<'_, '_>,
    failure: &Failure,
    job: &Job,
) -> Result<Attempt, RunError> {
    let check = Request::Check {
        fingerprint_results: false,
    };
    let (mut pool, mut recurrence) = (None, None);
    for request in [Request::Open(job.clone()), check] {
        match worker.send(&request)? {
            Ok(Reply::Opened(opened)) => pool = Some(opened),
            Ok(Reply::Checked(report)) => {
                let mut found = report.validations.into_iter();
                recurrence = found.find(|found| is_same_failure(failure, found, None));
            }
            Ok(_) => return Ok(Attempt::NoSuchInput),
            Err(fault) => {
                recurrence = Some(validation_of_fault(&fault, job))
                    .filter(|found| is_same_failure(failure, found, Some(&fault.site)));
                break;
            }
        }
    }
    Ok(match recurrence {
        Some(found) => Attempt::Recurs(Box::new(found), pool),
        None => Attempt::DoesNotRecur,
    })
}

/// Returns whether `found`, which happened at `site`, is the same culprit failing in the same way.
fn is_same_failure(failure: &Failure, found: &Validation, site: Option<&str>) -> bool {
    let original = &failure.validation;
    // A generator or an oracle is shared, so it does not matter whose turn it was when it failed.
    let is_shared_code = matches!(original.culprit, Role::Generator | Role::Oracle);
    found.status == original.status
        && found.culprit == original.culprit
        && found.actual_kind == original.actual_kind
        && found.oracle == original.oracle
        && (is_shared_code || found.implementation == original.implementation)
        && (failure.is_hang() || site == failure.site.as_deref())
}
