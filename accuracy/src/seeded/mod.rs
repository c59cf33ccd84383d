//! Seeded edits to published crates, whose effects are known without asking mare_mark.
//!
//! The `probe` finds out which of the `sites` in a crate each benchmark runs. From that, `edits`
//! and `slowdowns` plan the `version`s of the crate that are built and compared.

pub mod edits;
pub mod executable;
mod plants;
pub mod probe;
pub mod random;
mod sites;
pub mod slowdowns;
pub mod subjects;
pub mod version;
