//! The stand-in for `inspector`, on the systems whose executables it cannot read.

use crate::model::{CodeComparison, FunctionSamples};
use crate::runner::connection::Inspector;
use crate::runner::payload::Stacks;
use crate::runner::wire::Trace;
use std::path::Path;

const UNSUPPORTED: &str = "code can be inspected only on x86-64 Linux";

#[derive(Default)]
pub(super) struct ExecutableInspector {}

impl ExecutableInspector {
    pub fn add_build(&mut self, _path: &Path, _can_be_inspected: bool) {}
}

impl Inspector for ExecutableInspector {
    fn open(&mut self, _: usize) -> Result<(), String> {
        Err(UNSUPPORTED.to_owned())
    }

    fn compare(&mut self, _: usize, _: &Trace, _: bool) -> Result<CodeComparison, String> {
        Err(UNSUPPORTED.to_owned())
    }

    fn attribute(&self, _: usize, _: [&Stacks; 2], _: &CodeComparison) -> Vec<FunctionSamples> {
        Vec::new()
    }
}
