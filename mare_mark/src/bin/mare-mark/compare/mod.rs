//! `mare-mark compare`: measures the working tree's benchmarks against those of a git revision,
//! or any two builds against each other.

mod options;
mod replay;
mod run;
mod sides;

pub(super) use options::COMMAND;
pub(super) use run::run;
