//! Arguments, streams and exit codes.

pub(crate) mod bench;
mod choices;
pub(crate) mod entry;
pub(crate) mod tool;
