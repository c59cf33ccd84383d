//! Groups the events of a record by run, then by case, then by scale, then by participant.
//!
//! These types only collect what the events say. The `summarize` module computes results from them.

mod case;
mod participant;
mod run;
mod scale;
mod search;

pub(super) use case::CaseEvents;
pub(super) use participant::ParticipantEvents;
pub(super) use run::RunEvents;
pub(super) use scale::ScaleEvents;
pub(super) use search::{SearchEvents, SearchTimes};
