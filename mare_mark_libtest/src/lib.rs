//! Runs libtest's `#[bench]` functions on [`mare_mark`], with stable Rust. Add this to `Cargo.toml`:
//!
//! ```toml
//! [dev-dependencies]
//! mare_mark_libtest = "0.2"
//!
//! [[bench]]
//! name = "parsing"
//! harness = false
//! ```
//!
//! The first three lines below then take the place of `#![feature(test)]` and `extern crate test;`.
//!
//! ```no_run
//! #[macro_use]
//! extern crate mare_mark_libtest as test;
//! test::main!();
//!
//! #[bench]
//! fn parse(b: &mut test::Bencher) {
//!     b.iter(|| test::black_box("1234").parse::<u32>());
//! }
//! ```
//!
//! `cargo bench` measures each benchmark side by side with the previous build, and writes
//! `target/mare_mark/report.html`. `cargo bench --bench NAME -- --help` lists the options.
//!
//! Do not rename the dependency to `test` in `Cargo.toml`. The compiler would take it for libtest,
//! and the package's `#[test]` functions would no longer build.

mod registry;

pub use mare_mark_bencher::{Bencher, black_box};

/// Makes a function that takes a `&mut` [`Bencher`] into a benchmark, which is named by its path
/// within the crate.
///
/// The function may return a `Result`, and then fails if that is an error. With `#[ignore]` it runs
/// only under `--ignored` or `--include-ignored`.
pub use mare_mark_macros::libtest_bench as bench;

/// The items that libtest has in its module of this name.
pub mod bench {
    pub use mare_mark_bencher::bench::run_once;
    pub use mare_mark_bencher::{Bencher, black_box};
}

/// Writes the `main` of a bench target that has `harness = false`. It runs every `#[bench]` function
/// of the target.
#[macro_export]
macro_rules! main {
    () => {
        $crate::__private::criterion_main!($crate::__private::declare_registered);
    };
}

/// Items that the expansions of the macros use. They are not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::registry::{Registered, assert_success, declare_registered};
    pub use mare_mark::__private::inventory;
    pub use mare_mark_bencher::__private::criterion_main;
}
