//! Builds the bench targets of the working tree and of a git revision, with Cargo and git.

mod cargo;
mod cargo_options;
mod checkout;
mod lock;
mod manifest_paths;
mod pairs;

pub(super) use cargo::{BenchTarget, Cargo};
pub(super) use cargo_options::CARGO_OPTIONS;
pub(super) use checkout::Revision;
pub(super) use lock::lock_folder;
pub(super) use pairs::{Pair, build_pairs};
