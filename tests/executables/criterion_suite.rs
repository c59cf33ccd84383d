//! A bench executable written for Criterion, for `tests/criterion`. It uses a scripted clock
//! that only the benchmarks advance, so every time is exact.
#![forbid(unsafe_code)]
#![deny(warnings)]

#[macro_use]
extern crate criterion;

use criterion::measurement::{Measurement, ValueFormatter};
use criterion::profiler::Profiler;
use criterion::{BatchSize, Benchmark, BenchmarkId, Criterion, Fun, Throughput};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

static NOW_US: AtomicU64 = AtomicU64::new(0);
static LIVE_VALUES: AtomicU64 = AtomicU64::new(0);

fn spend(microseconds: u64) {
    NOW_US.fetch_add(microseconds, Relaxed);
}

fn log(line: &str) {
    writeln!(
        File::options()
            .create(true)
            .append(true)
            .open("log")
            .unwrap(),
        "{line}"
    )
    .unwrap();
}

/// A value that takes 100 µs to create and 10 µs to drop.
struct SlowValue;

fn slow_value() -> SlowValue {
    spend(100);
    LIVE_VALUES.fetch_add(1, Relaxed);
    SlowValue
}

impl Drop for SlowValue {
    fn drop(&mut self) {
        spend(10);
        LIVE_VALUES.fetch_sub(1, Relaxed);
    }
}

/// A measurement that reads `NOW_US`. Its field is the name of the unit that it claims to measure.
struct ScriptedClock(&'static str);

impl Measurement for ScriptedClock {
    type Intermediate = u64;
    type Value = u64;

    fn start(&self) -> u64 {
        NOW_US.load(Relaxed)
    }

    fn end(&self, started: u64) -> u64 {
        NOW_US.load(Relaxed) - started
    }

    fn add(&self, a: &u64, b: &u64) -> u64 {
        a + b
    }

    fn zero(&self) -> u64 {
        0
    }

    fn to_f64(&self, value: &u64) -> f64 {
        *value as f64
    }

    fn formatter(&self) -> &dyn ValueFormatter {
        self
    }
}

impl ValueFormatter for ScriptedClock {
    fn scale_values(&self, _: f64, _: &mut [f64]) -> &'static str {
        self.0
    }

    fn scale_throughputs(&self, _: f64, _: &Throughput, _: &mut [f64]) -> &'static str {
        self.0
    }

    fn scale_for_machines(&self, _: &mut [f64]) -> &'static str {
        self.0
    }
}

struct LoggingProfiler;

impl Profiler for LoggingProfiler {
    fn start_profiling(&mut self, id: &str, _: &Path) {
        log(&format!("start {id} in {}", std::process::id()));
    }

    fn stop_profiling(&mut self, id: &str, _: &Path) {
        log(&format!("stop {id}"));
    }
}

/// Uses every timing loop. The name of each benchmark ends in the microseconds that a call must be
/// measured to take.
fn loops(c: &mut Criterion<ScriptedClock>) {
    let pass = |input: SlowValue| {
        spend(1);
        input
    };
    c.bench_function("clock/iter 110", |b| b.iter(slow_value));
    c.bench_function("clock/large drop 100", |b| {
        b.iter_with_large_drop(slow_value)
    });
    c.bench_function("clock/custom 7", |b| b.iter_custom(|calls| 7 * calls));
    c.bench_function("clock/returned 1", |b| {
        b.iter_batched(slow_value, pass, BatchSize::SmallInput)
    });
    c.bench_function("clock/consumed 10", |b| {
        b.iter_batched(slow_value, drop, BatchSize::LargeInput)
    });
    c.bench_function("clock/borrowed 100", |b| {
        b.iter_batched_ref(slow_value, |_| slow_value(), BatchSize::NumBatches(2))
    });
    c.bench_function("clock/one at a time 1", |b| {
        b.iter_with_setup(slow_value, |kept| (spend(LIVE_VALUES.load(Relaxed)), kept))
    });
    c.bench_function("clock/on a thread 3", |b| {
        std::thread::scope(|scope| _ = scope.spawn(|| b.iter(|| spend(3))))
    });

    // Each call of the second loop needs a call of the first.
    c.bench_function("clock/last of two 10", |b| {
        let mut values = Vec::new();
        b.iter(|| values.push(slow_value()));
        b.iter(|| values.pop().unwrap());
    });

    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let spawning = || async { tokio::spawn(async { slow_value() }).await.unwrap() };
    c.bench_function("clock/async 110", |b| b.to_async(&runtime).iter(spawning));
    c.bench_function("clock/async custom 5", |b| {
        b.to_async(&runtime)
            .iter_custom(|calls| async move { 5 * calls })
    });
    c.bench_function("clock/async returned 1", |b| {
        b.to_async(&runtime).iter_batched(
            slow_value,
            |input| async { pass(input) },
            BatchSize::SmallInput,
        );
    });
    c.bench_function("clock/async borrowed 100", |b| {
        b.to_async(&runtime)
            .iter_batched_ref(slow_value, |_| spawning(), BatchSize::SmallInput);
    });
}

/// Uses each of Criterion's ways to declare and name a benchmark.
fn groups(c: &mut Criterion<ScriptedClock>) {
    let is_edited = is_edited();
    let mut group = c.benchmark_group("sum");
    for size in [1, 2] {
        group.throughput(Throughput::Bytes(if is_edited && size == 2 {
            3_000
        } else {
            size * 1_000
        }));
        group.bench_with_input(BenchmarkId::new("plain", size), &size, |b, size| {
            b.iter(|| spend(size * 20))
        });
        let cost = if is_edited { 15 } else { 10 };
        group.bench_with_input(BenchmarkId::new("wide", size), &size, |b, size| {
            b.iter(|| spend(size * cost))
        });
    }
    group.finish();

    c.benchmark_group("text").bench_with_input(
        BenchmarkId::from_parameter("abc"),
        "abc",
        |b, text| {
            b.iter(|| spend(text.len() as u64));
        },
    );
    for cost in [1, 2] {
        c.bench_function("twin", |b| b.iter(|| spend(cost)));
    }
    c.bench_function_over_inputs("old", |b, cost| b.iter(|| spend(*cost)), [4, 5]);
    c.bench_functions(
        "funs",
        vec![Fun::new("f", |b, cost: &u64| b.iter(|| spend(*cost)))],
        6,
    );
    c.bench(
        "one",
        Benchmark::new("one", |b| b.iter(|| spend(7))).throughput(Throughput::Elements(1)),
    );
}

/// Whether the word `edited` has been appended to this copy of the executable. Tests do that to
/// simulate another build.
fn is_edited() -> bool {
    let (mut file, mut end) = (
        File::open(std::env::current_exe().unwrap()).unwrap(),
        [0; 6],
    );
    file.seek(SeekFrom::End(-6))
        .and_then(|_| file.read_exact(&mut end))
        .unwrap();
    &end == b"edited"
}

/// Logs when each closure runs, and holds a file that must be removed before the worker exits.
fn logged_lifecycle(c: &mut Criterion<ScriptedClock>) {
    let scratch = format!("scratch-{}", std::process::id());
    fs::write(&scratch, "").unwrap();
    println!("noise from main");
    for name in ["life/first", "life/second"] {
        c.bench_function(name, |b| {
            log(&format!("before {name}"));
            b.iter(|| spend(1));
            log(&format!("after {name}"));
        });
    }
    fs::remove_file(scratch).unwrap();
}

fn with_settings(c: &mut Criterion<ScriptedClock>) {
    let mut group = c.benchmark_group("short");
    group
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(200));
    group
        .sample_size(10)
        .noise_threshold(0.25)
        .nresamples(5)
        .bench_function("f", |b| b.iter(|| spend(1)));
    c.benchmark_group("long")
        .measurement_time(Duration::from_secs(60))
        .bench_function("f", |b| b.iter(|| spend(1)));
}

fn faults(c: &mut Criterion<ScriptedClock>) {
    let mut group = c.benchmark_group("fault");
    group.bench_function("works", |b| b.iter(|| spend(1)));
    group.bench_function("never", |_| {});
    group.bench_function("blocking_setup", |b| {
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let runtime = runtime.unwrap();
        let setup = || runtime.block_on(async {});
        b.to_async(&runtime).iter_with_setup(setup, |()| async {});
    });
    group.bench_function("setup", |_| panic!("no input"));
    group.bench_function("routine", |b| {
        b.iter(|| assert_eq!(LIVE_VALUES.load(Relaxed), 1, "no result"))
    });
    group.bench_function("exit", |b| b.iter(|| std::process::exit(7)));
}

/// Measures in a unit that is not one of time.
fn cycles(c: &mut Criterion<ScriptedClock>) {
    let edits = u64::from(is_edited());
    let mut group = c.benchmark_group("count");
    for size in [1, 2] {
        group.throughput(Throughput::Bytes(8 * size));
        for (function, cost) in [("plain", 4_000_000_000), ("wide", 20 + 10 * edits)] {
            let id = BenchmarkId::new(function, size);
            group.bench_function(id, |b| b.iter(|| spend(cost * size)));
        }
    }
    c.bench_function("count none", |b| b.iter(|| spend(edits)));
    c.bench_function("count setup", |b| {
        b.iter_batched(slow_value, drop, BatchSize::NumIterations(3))
    });
    // A group of this name is timed too.
    c.benchmark_group("short")
        .bench_function("f", |b| b.iter(|| spend(3)));
}

fn with_edited_unit() {
    let unit = if is_edited() { "<joules>" } else { "us" };
    let mut c = Criterion::default().with_measurement(ScriptedClock(unit));
    c.bench_function("count otherwise", |b| b.iter(|| spend(5)));
}

criterion_group! {
    name = timed;
    config = Criterion::default()
        .with_measurement(ScriptedClock("us"))
        .with_filter("the command line replaces this")
        .with_profiler(LoggingProfiler);
    targets = loops, groups, logged_lifecycle, with_settings, faults,
}
criterion_group!(
    name = counted;
    config = Criterion::default().with_measurement(ScriptedClock("cycles"));
    targets = cycles
);
criterion_main!(timed, counted, with_edited_unit);
