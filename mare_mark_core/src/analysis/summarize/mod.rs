//! Computes results from the collected events of a run.

mod benchmark;
mod case;
mod causes;
mod comparisons;
mod run;
mod settings;
#[cfg(test)]
mod tests;
mod times;
mod warnings;

pub(super) use case::case_results;
pub(super) use run::run_results;
pub(super) use settings::RunSettings;
pub(crate) use warnings::interleaving_message;
