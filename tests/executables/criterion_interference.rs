//! A bench executable written for Criterion, for `tests/interference.rs`. Most benchmarks report their
//! own time, so that every time is exact, and each would be measured wrongly in short interleaved
//! batches.

use criterion::{Bencher, Criterion, criterion_group, criterion_main};
use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

fn report_ns(bencher: &mut Bencher, mut batch_ns: impl FnMut(u64) -> u64) {
    bencher.iter_custom(|calls| Duration::from_nanos(batch_ns(calls)));
}

fn timers(c: &mut Criterion) {
    c.bench_function("timer/start-up", |b| report_ns(b, |n| 500_000 + 40 * n));
    c.bench_function("timer/split", |b| report_ns(b, |n| n / 8 * 8 * 30_000));
    c.bench_function("timer/rounding", |b| report_ns(b, |n| n / 2 * 2 * 4_500));
    c.bench_function("timer/constant", |b| report_ns(b, |_| 25_000));
}

/// Each closure writes the cost of its calls to the same file, and reads it back in every batch.
fn read_cost_from_file(c: &mut Criterion, group_name: &str, costs: [(&str, &str); 2]) {
    let mut group = c.benchmark_group(group_name);
    for (name, ns) in costs {
        group.bench_function(name, |b| {
            fs::write("cost", ns).unwrap();
            let cost = || fs::read_to_string("cost").unwrap().parse::<u64>().unwrap();
            report_ns(b, |n| n * cost());
        });
    }
}

fn shared_file(c: &mut Criterion) {
    read_cost_from_file(c, "file", [("cheap", "1000"), ("dear", "9000")]);
    // These costs differ too little for the times to show that the file is shared.
    read_cost_from_file(c, "similar", [("cheap", "1000"), ("dear", "1100")]);
}

/// Each closure takes the same lock. In one group it panics if the lock is held, and in the other it
/// waits.
fn shared_lock(c: &mut Criterion) {
    for (group_name, waits) in [("refusing", false), ("waiting", true)] {
        let mut group = c.benchmark_group(group_name);
        for (name, ns) in [("cheap", 1_000), ("dear", 9_000)] {
            group.bench_function(name, |b| {
                let file = File::create("lock").unwrap();
                if waits {
                    file.lock().unwrap();
                } else {
                    file.try_lock().unwrap();
                }
                report_ns(b, |n| n * ns);
            });
        }
    }
}

/// Each closure holds 48 MiB.
fn large(c: &mut Criterion) {
    let mut group = c.benchmark_group("large");
    for name in ["a", "b", "c", "d", "e"] {
        group.bench_function(name, |b| {
            let table = std::hint::black_box(vec![1u8; 48 << 20]);
            report_ns(b, |n| n * 1_000 * u64::from(table[0]));
        });
    }
}

/// Each function has a worker, for which the supervisor holds several descriptors.
fn wide(c: &mut Criterion) {
    let mut group = c.benchmark_group("wide");
    for index in 0..35 {
        group.bench_function(format!("f{index}"), |b| report_ns(b, |n| n * 1_000));
    }
}

/// These two take real time. Each call of the first prints its process and when it began and ended.
fn long_calls(c: &mut Criterion) {
    let now = || UNIX_EPOCH.elapsed().unwrap().as_micros();
    c.bench_function("long/works", |b| {
        b.iter(|| {
            let began = now();
            (0..2_000_000u64).for_each(|step| _ = std::hint::black_box(step));
            println!("call {} {began} {}", std::process::id(), now());
        })
    });
    c.bench_function("long/sleeps", |b| {
        b.iter(|| std::thread::sleep(Duration::from_millis(10)))
    });
}

criterion_group!(
    benches,
    timers,
    shared_file,
    shared_lock,
    large,
    wide,
    long_calls
);
criterion_main!(benches);
