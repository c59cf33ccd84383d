//! Runs the bench executables of each harness, and reads the results from their output.

pub mod criterion;
pub mod divan;
pub mod mare_mark;
pub mod tango;
pub mod units;
