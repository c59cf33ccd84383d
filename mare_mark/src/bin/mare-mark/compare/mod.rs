//! `mare-mark compare`: measures the working tree's benchmarks against those of a git revision.

mod options;
mod run;

pub(super) use options::COMMAND;
pub(super) use run::run;
