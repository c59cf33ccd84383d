//! Lets a worker observe its own code: which functions run, and where its time goes.
//!
//! Both are done with signals inside the worker. That needs no privilege, and works where `ptrace` and
//! performance counters are refused.

mod breakpoints;
mod image;
mod sampler;
mod signals;

pub(crate) use breakpoints::{TRACE_VARIABLE, begin_timed_calls, stop_tracing, trace};
pub(crate) use sampler::sampler;

/// Whether the workers of this build can trace and sample themselves.
pub(crate) const CAN_INSPECT: bool = true;
