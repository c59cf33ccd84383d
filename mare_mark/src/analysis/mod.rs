//! From events to results and decisions. It needs nothing but the record, so it serves records made elsewhere.

mod cell;
mod estimate;
mod fold;
mod results;
#[cfg(test)]
pub(crate) mod synthetic;
#[cfg(test)]
mod tests;
mod warnings;

pub use estimate::Sample;
pub use fold::{Analysis, analyze};
pub use results::{
    Basis, BenchmarkResult, CaseResults, Checked, Comparison, RunResults, Status, Tally, Throughput, Time, Warning,
};

#[cfg(feature = "harness")]
pub(crate) use estimate::{LONG_ROUND, Rules, assess, timing};
