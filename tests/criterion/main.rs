//! Tests the Criterion drop-in, `mare_mark_criterion`, with bench executables written for
//! Criterion.

mod executable;
mod hand_written_main;
mod measuring;
mod options;
mod saved_files;
mod units;
