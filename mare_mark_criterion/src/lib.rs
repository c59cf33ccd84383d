//! Runs benchmarks that are written for Criterion on mare_mark. To move a crate's benches over,
//! change one line of `Cargo.toml`:
//!
//! ```toml
//! [dev-dependencies]
//! criterion = { package = "mare_mark_criterion", version = "0.2" }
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
//! `target/mare_mark/report.html`. `cargo bench --bench NAME -- --help` lists the options. Results
//! are marked `unchecked`, because the harness can see neither the input nor the output of a
//! closure. Benchmarks that use [`mare_mark`]'s own attributes have their results checked.
//!
//! The features `async_tokio`, `async_futures`, `async_smol` and `async_std` add those executors.
//! Criterion's other features are accepted, and change nothing.
//!
//! A benchmark's closure borrows from the function that declares it, so the only way to reach it is
//! to run `main`. `main` therefore runs in several processes. One lists the benchmarks. Each worker
//! calls its benchmark's closure a single time, and runs all its batches from within
//! [`Bencher::iter`]. Where `main` is slow, workers are forked from a process that has already run
//! it as far as their benchmark.

#[cfg(feature = "async")]
mod async_bencher;
pub mod async_executor;
mod batch_size;
mod bencher;
mod benchmark_id;
mod config;
mod criterion;
mod filter;
mod functions;
mod group;
mod ignored_settings;
mod legacy;
mod macros;
pub mod measurement;
pub mod profiler;
#[cfg_attr(target_family = "wasm", path = "run/wasm/mod.rs")]
mod run;
mod saved;
mod setters;
mod settings;
mod throughput;
mod timer;
mod unit;

#[cfg(feature = "async")]
pub use async_bencher::AsyncBencher;
pub use batch_size::BatchSize;
pub use bencher::Bencher;
pub use benchmark_id::{BenchmarkId, IntoBenchmarkId};
pub use criterion::Criterion;
pub use filter::BenchmarkFilter;
pub use group::BenchmarkGroup;
pub use ignored_settings::{AxisScale, Baseline, PlotConfiguration, PlottingBackend, SamplingMode};
pub use legacy::{Benchmark, BenchmarkDefinition, Fun, ParameterizedBenchmark};
pub use std::hint::black_box;
pub use throughput::Throughput;

// A hand-written `main` may use none of the macros, so this crate asks for alignment itself.
mare_mark::__align_dependents!();

/// Runs groups of benchmarks, as the `main` of [`criterion_main!`] does. It can be used as
/// `#![test_runner(criterion::runner)]`.
pub fn runner(groups: &[&dyn Fn()]) {
    run::mark_main_as_generated();
    run::begin(None);
    groups.iter().for_each(|group| group());
}

/// Items that the expansions of the macros use, and the drop-ins for bencher and libtest. They are
/// not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::functions::{declare_function, report_ignored, set_bytes};
    pub use crate::run::{begin, end, enter_target, mark_main_as_generated};
    pub use mare_mark::__align as align;
    pub use mare_mark::__bridge::{Origin, with_build};
}
