//! Hooks for a profiler that runs in the benchmark's own process.

use std::path::Path;

/// Is started and stopped around each benchmark under `--profile-time`.
pub trait Profiler {
    /// The benchmark is about to loop. `benchmark_dir` is its own, and may not exist yet.
    fn start_profiling(&mut self, benchmark_id: &str, benchmark_dir: &Path);

    /// It has finished.
    fn stop_profiling(&mut self, benchmark_id: &str, benchmark_dir: &Path);
}

/// Does nothing, for a profiler such as `perf` that watches from outside.
#[derive(Debug)]
pub struct ExternalProfiler;

impl Profiler for ExternalProfiler {
    fn start_profiling(&mut self, _: &str, _: &Path) {}

    fn stop_profiling(&mut self, _: &str, _: &Path) {}
}
