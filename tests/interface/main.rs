//! Holds the options, environment variables, exit codes and JSON fields that the releases have offered.
//!
//! Scripts and CI jobs depend on these, so a later version may add to the lists here and must never
//! take from them. The tests check what each option does, and not the wording of help or errors.
#![cfg(unix)]

mod bench_options;
mod command;
mod criterion_options;
mod harness;
mod json_fields;
mod spelling;
#[cfg(target_os = "linux")]
mod terminal;
