//! Estimates a time from the samples of one participant, and a verdict from the samples of two.
//!
//! The schedule calls the same functions to decide when to stop measuring. So analysing a record
//! gives the same verdict that ended its run.

mod compare;
mod log_estimate;
mod memory;
mod outlier_filter;
mod rounds;
mod same_code;
mod settings;
mod sparse_amounts;
mod stalls;
mod time;

pub(crate) use compare::compare_samples;
pub(crate) use log_estimate::round_to_12_digits;
#[cfg(feature = "harness")]
pub(crate) use memory::{MEMORY_READINGS_FOR_CHANGE, is_memory_apart};
pub(super) use memory::{clear_memory_change, shown_memory};
pub(crate) use rounds::MIN_LONG_ROUND_CALLS;
pub(crate) use same_code::{LARGE_CHANGE_PCT, apply_same_code};
pub(crate) use settings::EstimateSettings;
pub(crate) use sparse_amounts::average_sparse_amounts;
pub(crate) use stalls::remove_stalls;
pub(crate) use time::{TimeEstimate, TimeKind, estimate_time};
