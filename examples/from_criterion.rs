//! An unchanged Criterion bench file. Run it with
//! `cargo run --release --example from_criterion -- --bench`.
//!
//! The only change is in `Cargo.toml`: `criterion = { package = "mare_mark_criterion", … }`.

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use std::hint::black_box;

fn parsing(c: &mut Criterion) {
    c.bench_function("parse", |b| b.iter(|| black_box("1234").parse::<u32>()));
}

fn sorting(c: &mut Criterion) {
    let mut group = c.benchmark_group("sort");
    for size in [64, 4_096] {
        let words: Vec<u64> = (0..size)
            .map(|n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15))
            .collect();
        group.throughput(Throughput::Elements(size));
        group.bench_with_input(BenchmarkId::new("stable", size), &words, |b, words| {
            b.iter_batched_ref(
                || words.clone(),
                |words| words.sort(),
                BatchSize::SmallInput,
            );
        });
        group.bench_with_input(BenchmarkId::new("unstable", size), &words, |b, words| {
            b.iter_batched_ref(
                || words.clone(),
                |words| words.sort_unstable(),
                BatchSize::SmallInput,
            );
        });
    }
    group.finish();
}

criterion_group!(benches, parsing, sorting);
criterion_main!(benches);
