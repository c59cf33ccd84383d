//! Turns the events of a record into results: times, comparisons and warnings.
//!
//! The analysis needs nothing but the record, so it also works on records that were made elsewhere.

// Events enter through `stream`. `events` groups them by run, case, scale and participant.
// `summarize` turns each group into the types in `results`, with the statistics in `estimate`.
// `merge` and `spread` prepare the results of one or more runs for the HTML report.
mod estimate;
mod events;
mod merge;
mod name_index;
mod results;
mod spread;
#[cfg(test)]
mod stall_tests;
mod stream;
mod summarize;
#[cfg(test)]
pub(crate) mod synthetic;
#[cfg(test)]
mod tests;

pub use results::{
    Amount, Basis, BenchmarkResult, CaseResults, Cause, Checked, Comparison, RunResults, Sample,
    Standings, Status, Tally, Throughput, Time, Warning,
};
pub use stream::{Analysis, analyze};

pub(crate) use estimate::{
    EstimateSettings, LARGE_CHANGE_PCT, MIN_LONG_ROUND_CALLS, apply_same_code,
    average_sparse_amounts, compare_samples, estimate_time, remove_stalls,
};
#[cfg(feature = "harness")]
pub(crate) use estimate::{MEMORY_READINGS_FOR_CHANGE, is_memory_apart};
pub(crate) use merge::{
    Change, Entry, HistoryPoint, MergedCase, MergedRuns, Row, ScaleWinner, SourceRun, history,
    runs_to_keep, winners_by_scale,
};
pub(crate) use name_index::NameIndex;
pub(crate) use results::GateOutcome;
pub(crate) use spread::Spread;
pub(crate) use summarize::interleaving_message;
