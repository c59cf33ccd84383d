//! A benchmark harness for `cargo bench` whose answers can be believed. It checks that code is right before it times
//! it, measures each build side by side with the one before, and says `inconclusive` when it cannot tell.
//!
//! ```toml
//! [dev-dependencies]
//! mare_mark = "0.2"
//!
//! [[bench]]
//! name = "sorting"
//! harness = false
//! ```
//!
//! ```no_run
//! // benches/sorting.rs
//! use mare_mark::{Context, case, generator};
//!
//! mare_mark::main!();
//!
//! #[generator(id = "uniform", version = 1)]
//! fn uniform(cx: &mut Context) -> Vec<u64> {
//!     (0..cx.scale()).map(|_| cx.rng().next_u64()).collect()
//! }
//!
//! // Each call gets a fresh copy of the input, made off the clock.
//! #[case(id = "sort", input = uniform, scales = [16, 1_024], elements = |v| v.len())]
//! fn stable(v: &mut [u64]) {
//!     v.sort();
//! }
//!
//! // It gets the same inputs, must give the same results, and is ranked against `stable`.
//! #[case(against = stable)]
//! fn unstable(v: &mut [u64]) {
//!     v.sort_unstable();
//! }
//! ```
//!
//! ```sh
//! cargo bench --bench sorting                            # a table, and target/mare_mark/report.html
//! cargo test --benches                                   # runs and checks each benchmark once
//! cargo bench --bench sorting -- --save-baseline main    # keeps this build under a name
//! cargo bench --bench sorting -- --baseline main --fail-on-regression
//! cargo bench --bench sorting -- --help
//! ```
//!
//! After an edit, each benchmark is also `faster`, `slower`, `equivalent` or `inconclusive` against the previous build.
//! One that is wrong, crashes or hangs gets no time, but a minimal input and a command that replays it.
//!
//! # Where to look
//!
//! A *case* is one question: an input, its *scales*, and one or more implementations. A *benchmark* is one
//! implementation at one scale.
//!
//! | To | See |
//! | --- | --- |
//! | Time a function, or compare several | [`#[case]`](macro@case), [`main!`] |
//! | Make inputs from a scale and a seed | [`#[generator]`](macro@generator), [`Context`] |
//! | Give an implementation state of its own | [`#[fixture]`](macro@fixture) |
//! | Say what the right result is | [`#[oracle]`](macro@oracle), [`experiment`] |
//! | Count allocations | [`CountingAllocator`] |
//! | Make cases at run time, or time another program | [`BenchSpec`], [`Case`], [`ExternalCommand`] |
//! | Choose among candidates | [`tune`], [`policy`] |
//! | Read a run's record, and analyse or draw it | [`event`], [`analysis`], [`stats`], [`report`], [`plot`] |
//!
//! `cargo install mare_mark` gives the `mare-mark` command, which compares with a git revision, merges records and
//! replays failures. The `mare_mark_criterion` crate runs benches written for Criterion, unchanged.
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `harness` (default) | Everything that runs benchmarks. Without it, the crate only reads and analyses records. |
//! | `gemm` | `tune_gemm`, which tunes matrix multiplication |

#[cfg(feature = "harness")]
mod runtime;

#[doc(inline)]
pub use mare_mark_core::*;

/// Makes a function a benchmark: the first implementation of a case, or one that joins another's with `against`.
///
/// ```
/// use mare_mark::{Context, case, generator};
///
/// #[generator(id = "words", version = 1)]
/// fn words(cx: &mut Context) -> Vec<u64> {
///     (0..cx.scale()).map(|_| cx.rng().next_u64()).collect()
/// }
///
/// #[case(id = "sort", input = words, scales = [16, 1_024], elements = |v| v.len())]
/// fn stable(v: &mut [u64]) {
///     v.sort();
/// }
///
/// #[case(against = stable)]
/// fn unstable(v: &mut [u64]) {
///     v.sort_unstable();
/// }
/// ```
///
/// The function takes its input by `&`, or a fresh copy of it by `&mut` or by value. It may be `async`, and may return
/// something that borrows. Its *result*, which is checked against the other implementations', is what it returns, or
/// its `&mut` argument if it returns nothing. It stays an ordinary function.
///
/// On the first function, for the whole case:
///
/// | Option | Meaning |
/// | --- | --- |
/// | `id = "sort"` | The case's name, required once another function joins. Default: the function's path. |
/// | `input = words`, `input = [a, b]` | The [`generator`](macro@generator); a list makes a case `ID@GENERATOR` for each. Without one, the scale is the input. |
/// | `scales = [16, 64]` | Any `IntoIterator`, evaluated at run time. See [`labeled`]. |
/// | `pool = 8` | How many datasets a round cycles through. Default: as many as are cheap. |
/// | `bytes`, `elements = \|input\| …` | The work in a call, for throughput. |
/// | `compare = \|a, b\| …` | Stands in for `==`; see [`experiment`] for tolerances and unordered results. |
/// | `check = \|input, result\| …` | A property of every result. |
/// | `steps = 3` | How many consecutive calls on one state are validated. |
/// | `threads = [1, 4]` | Makes a case `ID@tN` for each count, with that many threads calling on one state. |
/// | `exclusive` | Keeps only one worker process alive at a time. The harness chooses this by itself where it sees that two builds disturb each other, as they do if they share a file, a port or a lock. |
/// | `candidates = [16, 64]` | Tunes the function, which takes `&` a candidate first. Any `IntoIterator` of values with a `Display`, or a [`tune::CandidateSpace`]. |
/// | `budget`, `timeout`, `threshold` | Seconds, seconds and percent. The command line wins, but a larger threshold stands. |
///
/// On any function:
///
/// | Option | Meaning |
/// | --- | --- |
/// | `against = stable` | Joins that function's case. From another module, give its whole path. |
/// | `name`, `version` | The implementation's identity. Default: the function's name. |
/// | `ignore`, or `#[ignore]` | Runs only under `--ignored` or `--include-ignored`. |
/// | `when = \|scale\| …` | Where it is false, the benchmark is `unsupported`. |
/// | `fixture = index` | The function takes that [`fixture`](macro@fixture)'s state and then, if it likes, `&` the input. |
/// | `types = [A, B]`, `consts = [1, 2]` | One implementation for each instantiation. |
/// | `map = \|result\| …` | Converts the result to the case's type, off the clock. |
/// | `unchecked` | Leaves the result unchecked, visibly. |
/// | `fold = (initial, \|so_far, output\| …)` | Folds outputs on the clock instead of keeping them. A third item finishes off the clock. |
/// | `synchronize = hook` | Called just before the clock starts and stops. |
/// | `manual` | The function takes an iteration count first, and returns the `Duration` that it measured. |
/// | `latency` | Also times calls one by one, for percentiles. |
/// | `runtime = make` | The tokio runtime for an `async fn`. The first function's serves all that name none. |
#[cfg(feature = "harness")]
pub use mare_mark_macros::case;

/// Makes a function the source of a case's inputs. It takes `&mut` [`Context`] and returns one input.
///
/// ```
/// use mare_mark::{Context, generator};
///
/// #[generator(id = "grid", version = 1)]
/// fn grid(cx: &mut Context<(usize, usize)>) -> Vec<f64> {
///     let (rows, columns) = cx.scale();
///     (0..rows * columns).map(|_| cx.rng().range(-1.0..1.0)).collect()
/// }
/// ```
///
/// | Option | Meaning |
/// | --- | --- |
/// | `id`, `version` | Required. Raise the version, a number or a string, whenever the values change. |
/// | `fingerprint = \|input\| …` | Any text that identifies an input. Default: a hash of a `Serialize` input. |
/// | `shrink = \|input\| …` | Smaller inputs to try after a failure. Default: built in for vectors, strings and integers, else smaller scales. |
#[cfg(feature = "harness")]
pub use mare_mark_macros::generator;

/// Makes a function the maker of an implementation's own state. It takes the input, or nothing. Teardown is `Drop`.
///
/// ```
/// use mare_mark::{case, fixture};
///
/// #[fixture(id = "buffer", version = 1, setup = per_iteration, reset = String::clear)]
/// fn buffer() -> String {
///     String::with_capacity(32)
/// }
///
/// #[case(scales = [7, 1_000_000], fixture = buffer)]
/// fn write(text: &mut String, n: u64) {
///     std::fmt::Write::write_fmt(text, format_args!("{n}")).unwrap();
/// }
/// ```
///
/// | Option | Meaning |
/// | --- | --- |
/// | `id`, `version` | Required. |
/// | `setup` | `per_iteration`; `per_batch` or `per_sample`; `per_dataset` or `per_implementation`; `per_run`, once per worker, with no input. Default: `per_dataset` for state taken by `&`, else `per_iteration`. |
/// | `timing` | `excluded`, the default, or `included`. |
/// | `reset = \|state\| …` | Restores a state instead of making another. It may take `&` the input too. |
#[cfg(feature = "harness")]
pub use mare_mark_macros::fixture;

/// Makes a function say what the right result of a case is. It is never timed.
///
/// ```
/// use mare_mark::{case, oracle};
///
/// #[case(scales = [10, 1_000])]
/// fn formula(n: u64) -> u64 {
///     n * (n + 1) / 2
/// }
///
/// #[oracle(of = formula)]
/// fn one_by_one(n: u64) -> u64 {
///     (1..=n).sum()
/// }
/// ```
///
/// `of` names any function of the case. `name`, `when`, `fixture`, `map` and `runtime` are as on [`case`](macro@case).
#[cfg(feature = "harness")]
pub use mare_mark_macros::oracle;

/// Writes the `main` of a bench target that has `harness = false`.
///
/// | Option | Meaning |
/// | --- | --- |
/// | `init = function` | Runs once in each worker, off the clock, before anything else. |
/// | `spec = function` | Takes the [`BenchSpec`] of the annotated cases and returns it with more. It runs in every process, and must always give the same cases. |
/// | `align = false` | Leaves functions where the linker puts them. |
#[cfg(feature = "harness")]
pub use mare_mark_macros::main;

/// What the attributes expand to. It is no part of the API.
#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod __private {
    pub use crate::runtime::{runtime_factory, use_tokio_by_default};
    pub use mare_mark_core::__private::*;
}

/// What `mare_mark_criterion` stands on. It is no part of the API, and that crate names an exact version of this one.
#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod __bridge {
    pub use mare_mark_core::__bridge::*;
    pub use mare_mark_macros::with_build;
}
