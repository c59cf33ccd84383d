//! The command-line layer: it turns arguments into a run, and a run into output and an exit code.

pub(crate) mod bench;
pub(crate) mod command_line;
pub(crate) mod formats;
pub(crate) mod variables;
