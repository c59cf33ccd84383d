//! Arguments, streams and exit codes.

pub(crate) mod tool;
