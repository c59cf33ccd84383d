//! Writes the notices, validations and metrics that concern a participant to the record.

use super::participant::Participant;
use crate::event::Sink;
use crate::model::{Event, Metrics, Notice, NoticeKind, Validation, ValidationStatus};
use crate::runner::schedule::scaled_case::ScaledCase;
use std::io;

/// Records a notice about one participant, or about all of them if `participant` is `None`.
pub fn record_notice(
    sink: &mut dyn Sink,
    case: &ScaledCase<'_>,
    participant: Option<Participant>,
    kind: NoticeKind,
    message: &str,
) -> io::Result<()> {
    sink.emit(&Event::Notice(Notice {
        case: Some(case.plan.id.clone()),
        scale: Some(case.scale_text().to_owned()),
        implementation: participant.map(|it| case.name(it.implementation).to_owned()),
        ..Notice::new(kind, message)
    }))
}

/// Records what validation found for a participant.
pub fn record_validation(
    sink: &mut dyn Sink,
    case: &ScaledCase<'_>,
    participant: Participant,
    validation: Validation,
) -> io::Result<()> {
    let name = case.name(participant.implementation);
    let labelled = case.label(participant.build, name, validation);
    sink.emit(&Event::Validation(Box::new(labelled)))
}

/// Records that a participant does not run because its `when` option rules this scale out.
pub fn record_unsupported(
    sink: &mut dyn Sink,
    case: &ScaledCase<'_>,
    participant: Participant,
) -> io::Result<()> {
    let validation = Validation {
        status: ValidationStatus::Unsupported,
        reason: Some("its `when` is false at this scale".to_owned()),
        ..Validation::default()
    };
    record_validation(sink, case, participant, validation)
}

/// Records a participant's allocation counts, peak memory or times of single calls.
pub fn record_metrics(
    sink: &mut dyn Sink,
    case: &ScaledCase<'_>,
    participant: Participant,
    metrics: Metrics,
) -> io::Result<()> {
    sink.emit(&Event::Metrics(Metrics {
        case: case.plan.id.clone(),
        scale: case.scale_text().to_owned(),
        implementation: case.name(participant.implementation).to_owned(),
        build: participant.build,
        ..metrics
    }))
}
