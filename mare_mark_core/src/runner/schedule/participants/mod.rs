//! Who takes part in measuring a case at one scale, and how they drop out.

mod dropout;
mod events;
mod participant;
mod roster;
mod selection;

pub(super) use dropout::{Dropout, DropoutCause, Failure, StepError, validation_of_fault};
pub(super) use events::{record_metrics, record_notice, record_unsupported, record_validation};
pub(super) use participant::{CURRENT_BUILD, Participant};
pub(super) use roster::Roster;
pub(super) use selection::{BuildCases, select_participants};
