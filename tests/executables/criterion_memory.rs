//! A bench executable written for Criterion, for `tests/memory.rs`. The memory that its benchmarks
//! use is known in advance. If `SLOW_SETUP` is set, its workers are forked.

mod touched_memory;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use std::time::Duration;
use touched_memory::{growth, touch};

fn benchmarks(c: &mut Criterion) {
    if std::env::var_os("SLOW_SETUP").is_some() {
        std::thread::sleep(Duration::from_millis(30));
        // This memory is gone before any benchmark runs, so it counts for none.
        drop(touch(64));
    }
    let mut group = c.benchmark_group("pair");
    group.bench_function("large", |b| b.iter(|| touch(64)[0]));
    group.bench_function("small", |b| b.iter(|| 1));
    group.finish();
    c.bench_function("batched", |b| {
        b.iter_batched(|| touch(1), |input| input[0], BatchSize::NumIterations(64));
    });
    c.bench_function("grows", |b| b.iter(|| touch(growth()).len()));
}

criterion_group!(benches, benchmarks);
criterion_main!(benches);
