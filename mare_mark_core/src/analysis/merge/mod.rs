//! Combines the results of many runs for the report: the latest result of each benchmark, its
//! history, and the fastest implementation at each scale.

mod case;
mod entry;
mod history;
mod retention;
mod runs;
mod source_run;
#[cfg(test)]
mod tests;
mod winner;

pub(crate) use case::MergedCase;
pub(crate) use entry::{Entry, Row};
pub(crate) use history::{Change, HistoryPoint, history};
pub(crate) use retention::runs_to_keep;
pub(crate) use runs::MergedRuns;
pub(crate) use source_run::SourceRun;
pub(crate) use winner::{ScaleWinner, winners_by_scale};
