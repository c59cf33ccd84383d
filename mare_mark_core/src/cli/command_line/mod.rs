//! Parses a command line against a table of options, and prints help from the same table.
//!
//! Bench executables and the `mare-mark` command each describe their options with a
//! [`CommandSpec`]. `lexopt` splits the words, and this module checks them against the table.

mod error;
mod help;
mod matches;
mod parser;
mod spec;
#[cfg(test)]
mod tests;

pub use error::SyntaxError;
pub use help::help;
pub use matches::Matches;
pub use parser::parse;
pub use spec::{Allowed, CommandSpec, Form, OptionSpec, Section};
