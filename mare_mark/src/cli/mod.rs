//! Arguments, streams and exit codes.

pub(crate) mod bench;
pub(crate) mod entry;
pub(crate) mod tool;
