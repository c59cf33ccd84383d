//! Reads environment variables, treating an empty one as unset.

use std::env;
use std::ffi::OsString;

/// Returns the value of a variable, unless it is unset or empty.
#[inline(never)]
pub(super) fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}
