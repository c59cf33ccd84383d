//! The types that the analysis returns. A run has cases, a case has benchmarks, and a benchmark has
//! a time, comparisons and samples.

mod benchmark;
mod case;
mod comparison;
mod gate;
mod run;
mod sample;

pub use benchmark::{Amount, BenchmarkResult, Checked, Status, Tally, Throughput, Time, Warning};
pub use case::{CaseResults, Standings};
pub use comparison::{Basis, Cause, Comparison};
pub(crate) use gate::GateOutcome;
pub use run::RunResults;
pub use sample::Sample;
