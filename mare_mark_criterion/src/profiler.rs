//! Hooks for a profiler that runs in the benchmark's own process.

use std::path::Path;

/// A profiler that is started and stopped around each benchmark under `--profile-time`.
pub trait Profiler {
    /// Called before the benchmark starts to loop. `benchmark_dir` is a folder for this benchmark
    /// alone, and may not exist yet.
    fn start_profiling(&mut self, benchmark_id: &str, benchmark_dir: &Path);

    /// Called after the benchmark has finished.
    fn stop_profiling(&mut self, benchmark_id: &str, benchmark_dir: &Path);
}

/// The default profiler, which does nothing. It suits a tool such as `perf` that observes the
/// process from outside.
#[derive(Debug)]
pub struct ExternalProfiler;

impl Profiler for ExternalProfiler {
    fn start_profiling(&mut self, _: &str, _: &Path) {}

    fn stop_profiling(&mut self, _: &str, _: &Path) {}
}
