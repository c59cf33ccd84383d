//! Stand-ins for the items of `linux::inspection`, on every system but x86-64 Linux.

use crate::runner::payload::Sampler;
use crate::runner::wire::Trace;
use std::ffi::CStr;
use std::io;

pub(crate) const CAN_INSPECT: bool = false;
pub(crate) const TRACE_VARIABLE: &CStr = c"MARE_MARK_WORKER_TRACE";

pub(crate) fn begin_timed_calls() {}

pub(crate) fn stop_tracing() {}

pub(crate) fn trace() -> Trace {
    Trace {
        failure: Some("this system cannot record which functions a benchmark runs".to_owned()),
        ..Trace::default()
    }
}

pub(crate) fn sampler() -> io::Result<Box<dyn Sampler>> {
    Err(io::ErrorKind::Unsupported.into())
}
