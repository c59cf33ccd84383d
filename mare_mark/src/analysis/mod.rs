//! From events to results and decisions. It needs nothing but the record, so it serves records made elsewhere.

mod cell;
mod estimate;
mod fold;
mod history;
mod merge;
#[cfg(test)]
mod merge_tests;
mod results;
mod rows;
mod side;
mod spread;
#[cfg(test)]
pub(crate) mod synthetic;
#[cfg(test)]
mod tests;
mod tuned;
mod warnings;
mod winner;

pub use estimate::Sample;
pub use fold::{Analysis, analyze};
pub use results::{
    Basis, BenchmarkResult, CaseResults, Checked, Comparison, RunResults, Status, Tally,
    Throughput, Time, Warning,
};
pub use tuned::Standings;

pub(crate) use estimate::{EstimateSettings, MIN_LONG_ROUND_CALLS, compare_samples, estimate_time};
pub(crate) use history::{Change, Step, history};
pub(crate) use merge::{Entry, MergedCase, MergedRuns, Row, SourceRun, runs_to_keep};
pub(crate) use spread::Spread;
pub(crate) use warnings::interleaving_message;
pub(crate) use winner::{ScaleWinner, winners_by_scale};
