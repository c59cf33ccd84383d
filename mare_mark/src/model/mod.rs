//! The vocabulary that every other module shares.

mod decision;
mod fingerprint;
mod tuning;

pub use decision::{Decision, OutlierPolicy};
pub use fingerprint::Fingerprint;
pub use tuning::{
    Confirmation, Elimination, Evidence, Front, HoldoutKind, Policy, Region, Standing, TuningEvent, TuningStage,
    TuningStep, Winner,
};
