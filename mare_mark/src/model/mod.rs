//! The vocabulary that every other module shares.

mod decision;
mod fingerprint;

pub use decision::{Decision, OutlierPolicy};
pub use fingerprint::Fingerprint;
