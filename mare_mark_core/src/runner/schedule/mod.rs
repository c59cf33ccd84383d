//! The supervisor's schedule: it decides which worker runs what and when, and writes the record.
//!
//! A [`Run`] measures one case at one scale in these steps:
//!
//! 1. `participants` selects who takes part. A participant is one implementation in one build.
//! 2. `exploration` validates the first dataset, and chooses the size of the pool and of `batches`.
//! 3. `causes` finds out whether each benchmark runs the same code as in the baseline.
//! 4. `series` runs rounds until every verdict is clear or the budget is spent. Each round starts
//!    fresh `workers`, and `validation` checks their results before anything is timed.
//! 5. `causes` profiles the benchmarks that have changed.
//! 6. `failures` shrinks the input of each failure, and records how to replay it.
//!
//! A step never removes a participant itself. It returns who failed, and `retry` removes them and
//! runs the step again with the rest. `tuning`, `profile` and replay are built from the same steps.

mod batches;
mod budget;
mod case_io;
mod causes;
mod error;
mod exploration;
mod failures;
mod in_process;
mod latency;
mod measure;
mod memory;
mod participants;
mod profile;
mod retry;
mod run;
mod scaled_case;
mod series;
mod side_worker;
mod summary;
mod tuning;
mod validation;
mod workers;

pub(crate) use causes::Profiling;
pub use error::RunError;
#[cfg(target_family = "wasm")]
pub(crate) use failures::{FatalFault, summary_of_unfinished};
pub(crate) use failures::{ReplayError, replay};
pub use in_process::{run, run_with_clock};
pub use profile::ProfileLength;
pub(crate) use profile::profile;
pub(crate) use run::Run;
