//! Criterion's API on mare_mark. One line of `Cargo.toml` moves a crate's benches over:
//!
//! ```toml
//! [dev-dependencies]
//! criterion = { package = "mare_mark_criterion", version = "0.1" }
//! ```
//!
//! ```no_run
//! # use mare_mark_criterion as criterion;
//! use criterion::{Criterion, black_box, criterion_group, criterion_main};
//!
//! fn parsing(c: &mut Criterion) {
//!     c.bench_function("parse", |b| b.iter(|| black_box("1234").parse::<u32>()));
//! }
//!
//! criterion_group!(benches, parsing);
//! criterion_main!(benches);
//! ```
//!
//! `cargo bench` then measures each benchmark side by side with the previous build, and writes
//! `target/mare_mark/report.html`. `cargo bench --bench NAME -- --help` lists the options. Results are `unchecked`,
//! since a closure shows neither its input nor its output; [`mare_mark`]'s attributes check them.
//!
//! The features `async_tokio`, `async_futures`, `async_smol` and `async_std` add those executors. Criterion's other
//! features are accepted, and change nothing.
//!
//! A benchmark's closure borrows from the function that declares it, so `main` runs many times: once to list the
//! benchmarks without calling their closures, and once in each worker process, which calls one closure, once, and takes
//! batches of calls from within [`Bencher::iter`]. The process that Cargo started only directs the others.

#[cfg(feature = "async")]
mod async_bencher;
pub mod async_executor;
mod bencher;
mod criterion;
mod group;
mod legacy;
mod macros;
pub mod measurement;
pub mod profiler;
mod run;
mod settings;

#[cfg(feature = "async")]
pub use async_bencher::AsyncBencher;
pub use bencher::{BatchSize, Bencher};
pub use criterion::{BenchmarkFilter, Criterion};
pub use group::{BenchmarkGroup, BenchmarkId, IntoBenchmarkId, Throughput};
pub use legacy::{Benchmark, BenchmarkDefinition, Fun, ParameterizedBenchmark};
pub use settings::{AxisScale, Baseline, PlotConfiguration, PlottingBackend, SamplingMode};
pub use std::hint::black_box;

/// Runs groups, as the `main` of [`criterion_main!`] does. It suits `#![test_runner(criterion::runner)]`.
pub fn runner(groups: &[&dyn Fn()]) {
    run::begin(None);
    groups.iter().for_each(|group| group());
}

/// What the macros expand to. It is no part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::run::{begin, end, target};
    pub use mare_mark::__align as align;
    pub use mare_mark::__bridge::{Origin, with_build};
}
