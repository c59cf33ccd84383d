//! Arguments, streams and exit codes.

pub(crate) mod bench;
pub(crate) mod choices;
pub(crate) mod entry;
