//! `mare-mark compare`: measures the working tree's benchmarks against those of a git revision.

mod cargo;
mod cargo_options;
mod checkout;
mod manifest_paths;
mod options;
mod pairs;
mod run;

pub(super) use options::COMMAND;
pub(super) use run::run;
