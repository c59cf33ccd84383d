//! The validation step: workers check their results on the round's pool before anything is timed.

use super::participants::{
    CURRENT_BUILD, DropoutCause, Failure, StepError, record_notice, record_validation,
};
use super::workers::RoundWorkers;
use crate::event::Sink;
use crate::model::{NoticeKind, ValidationStatus};
use std::io;

/// Validates every participant on the pool, and records the outcome if all of them passed.
pub(super) fn validate(
    workers: &mut RoundWorkers<'_>,
    sink: &mut dyn Sink,
) -> Result<(), StepError> {
    run_checks(workers, false)?;
    record_checks(workers, sink)
}

/// Does the same as [`validate`], and also records a fingerprint of each participant's results.
/// Fingerprints show whether an implementation's results changed between two builds.
pub(super) fn validate_with_fingerprints(
    workers: &mut RoundWorkers<'_>,
    sink: &mut dyn Sink,
) -> Result<(), StepError> {
    run_checks(workers, true)?;
    record_checks(workers, sink)
}

/// Has every worker check its pool. A wrong result is not acted on until [`record_checks`].
pub(super) fn run_checks(
    workers: &mut RoundWorkers<'_>,
    fingerprint_results: bool,
) -> Result<(), StepError> {
    for worker in &mut workers.all {
        worker.check(fingerprint_results)?;
    }
    Ok(())
}

/// Acts on the workers' latest checks. Participants that were wrong or unsupported are returned as
/// dropouts. Nothing is then recorded for the others, because they will be validated again among
/// themselves.
pub(super) fn record_checks(
    workers: &mut RoundWorkers<'_>,
    sink: &mut dyn Sink,
) -> Result<(), StepError> {
    workers.sort_by_build();
    find_dropouts(workers)?;
    let case = &workers.case;
    for worker in &workers.all {
        let assignment = worker.assignment();
        for found in &worker.last_check().validations {
            let mut served = assignment.participants.iter();
            let named = served.find(|it| case.name(it.implementation) == found.implementation);
            let Some(&participant) = named.filter(|it| workers.measured.contains(it)) else {
                continue;
            };
            let mut validation = found.clone();
            // Agreeing with each other does not make results right where an oracle should judge.
            if validation.status == ValidationStatus::Valid && !assignment.job.oracle {
                validation.status = ValidationStatus::Skipped;
                validation.reason =
                    Some("its oracle failed, so the right result is not known".to_owned());
            }
            record_validation(sink, case, participant, validation)?;
        }
    }
    Ok(())
}

/// Returns a dropout for each participant that the latest checks found wrong or unsupported.
pub(super) fn find_dropouts(workers: &RoundWorkers<'_>) -> Result<(), StepError> {
    let mut dropouts = Vec::new();
    for worker in &workers.all {
        for found in &worker.last_check().validations {
            if found.status.is_failure() || found.status == ValidationStatus::Unsupported {
                let failure = Box::new(Failure {
                    validation: found.clone(),
                    site: None,
                    job: worker.assignment().job.clone(),
                    calls: worker.max_calls(),
                });
                dropouts.push(worker.assignment().dropout(DropoutCause::Failure(failure)));
            }
        }
    }
    StepError::unless_empty(dropouts)
}

/// Records a notice if a probe found that the case's generator gave two inputs for one seed.
pub(super) fn report_unrepeatable_generator(
    workers: &RoundWorkers<'_>,
    sink: &mut dyn Sink,
) -> io::Result<()> {
    let mut all = workers.all.iter();
    if let Some(generator) = &workers.case.plan.generator
        && all.any(|it| it.assignment().build == CURRENT_BUILD && it.pool().unrepeatable)
    {
        let message = format!(
            "generator `{}` does not repeat: the same seed gave two different inputs; take \
             random values only from `cx.rng()` or, if only the order of a set differs, add \
             `fingerprint = |input| …` to say what identifies an input",
            generator.id
        );
        record_notice(
            sink,
            &workers.case,
            None,
            NoticeKind::UnrepeatableInput,
            &message,
        )?;
    }
    Ok(())
}
