//! The exit codes of the `mare-mark` command. Bench executables use the same ones.

pub(super) const SUCCESS: u8 = 0;
/// A benchmark or a build failed, or there was an I/O error.
pub(super) const FAILURE: u8 = 1;
/// The arguments ask for something that cannot be done.
pub(super) const USAGE: u8 = 2;
/// The gate found a benchmark that has become slower.
pub(super) const REGRESSION: u8 = 3;
/// A strict gate found no regression, but could not clear every benchmark.
pub(super) const NOT_CLEARED: u8 = 4;
pub(super) const INTERRUPTED: u8 = 130;
