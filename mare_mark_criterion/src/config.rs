//! The part of a `Criterion` that its groups borrow in order to declare benchmarks.

use crate::filter::BenchmarkFilter;
use crate::profiler::Profiler;

/// Which benchmarks to declare, and what to measure and profile them with.
pub(crate) struct Config<M> {
    pub filter: BenchmarkFilter,
    pub measurement: M,
    pub profiler: Box<dyn Profiler>,
}
