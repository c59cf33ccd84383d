//! Stands in for running the program of an external command, which WebAssembly cannot do.

use super::program::Program;
use crate::model::OutcomeKind;
use crate::runner::payload::Fault;
use std::ffi::OsString;

/// Reports that the benchmark is unsupported.
pub(super) fn run_program(
    program: &Program,
    _arguments: Vec<OsString>,
    _stdin: Option<Vec<u8>>,
    _decode: &mut dyn FnMut(&[u8]) -> Result<(), String>,
) -> Result<(), Box<Fault>> {
    let cause = format!("WebAssembly cannot run `{}`", program.path.display());
    Err(Box::new(Fault::new(OutcomeKind::Unsupported, cause)))
}
