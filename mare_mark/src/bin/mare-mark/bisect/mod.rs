//! `mare-mark bisect`: finds the commits that made a benchmark slower or faster.
//!
//! `search` decides which commits to compare. `comparisons` measures them and remembers the results,
//! `commit_builds` builds each commit once, and `output` prints what was found.

mod commit_builds;
mod comparisons;
mod options;
mod output;
mod run;
mod search;

pub(super) use options::COMMAND;
pub(super) use run::run;
