//! A measured run, which is what `cargo bench` does. `run` calls the other steps in order.

mod baseline;
mod choose_baselines;
mod context;
mod ending;
mod environment;
mod exit_code;
mod keep_build;
mod notices;
mod output;
mod own_files;
mod progress;
mod record;
mod run;
mod start;

pub(super) use context::RunContext;
pub(super) use run::run;
#[cfg(target_family = "wasm")]
pub(super) use {
    ending::{print_report_path, print_summary},
    output::print_case,
};
