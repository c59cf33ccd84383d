//! Runs benchmarks that are written for the `bencher` crate on
//! [mare_mark](https://docs.rs/mare_mark). To move a crate's benches over, change one line of
//! `Cargo.toml`:
//!
//! ```toml
//! [dev-dependencies]
//! bencher = { package = "mare_mark_bencher", version = "0.2" }
//! ```
//!
//! ```no_run
//! # use mare_mark_bencher as bencher;
//! use bencher::{Bencher, benchmark_group, benchmark_main, black_box};
//!
//! fn parse(b: &mut Bencher) {
//!     b.iter(|| black_box("1234").parse::<u32>());
//! }
//!
//! benchmark_group!(benches, parse);
//! benchmark_main!(benches);
//! ```
//!
//! `cargo bench` then measures each benchmark side by side with the previous build, and writes
//! `target/mare_mark/report.html`. `cargo bench --bench NAME -- --help` lists the options.
//!
//! Each function is declared to `mare_mark_criterion` as a benchmark without a group, and that crate
//! does the rest.

mod bencher;
mod description;
mod macros;
mod run;

pub use bencher::Bencher;
pub use description::TestFn::{DynBenchFn, StaticBenchFn};
pub use description::{TDynBenchFn, TestDesc, TestDescAndFn, TestFn, TestName};
pub use run::{TestOpts, run_tests_console};
pub use std::hint::black_box;

/// Runs a benchmark's function outside a run.
pub mod bench {
    pub use crate::bencher::run_once;
}

/// Items that the expansions of the macros use. They are not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::run::declare_all;
    pub use mare_mark_criterion::criterion_main;
}
