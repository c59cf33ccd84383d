//! Reads environment variables, for bench executables and the `mare-mark` command alike.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};

/// Returns the value of a variable, unless it is unset or empty.
#[inline(never)]
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// Returns the name of the variable that stands for a bench executable's option.
pub fn variable_name(option: &str) -> String {
    format!("MARE_MARK_{}", option.replace('-', "_")).to_ascii_uppercase()
}

/// Returns whether to colour standard output if `--color` does not say.
pub fn terminal_supports_color() -> bool {
    io::stdout().is_terminal()
        && variable("NO_COLOR").is_none()
        && variable("TERM").is_none_or(|term| term != "dumb")
}
