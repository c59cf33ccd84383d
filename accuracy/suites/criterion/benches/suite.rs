//! Runs the kernels under Criterion. Copying inputs and dropping outputs are not timed.

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use kernels::inputs::Pool;
use kernels::suite::{CHAIN_STEPS, Harness, declare};
use std::cell::LazyCell;
use std::hint::black_box;

/// The size is fixed because Criterion's own larger batches would hold thousands of trees at once.
const BATCH_SIZE: BatchSize = BatchSize::NumIterations(128);

struct Suite<'c>(&'c mut Criterion);

impl Harness for Suite<'_> {
    fn reads<I: 'static, O>(
        &mut self,
        name: &str,
        make: fn(u64) -> I,
        run: impl Fn(&I) -> O + Copy + 'static,
    ) {
        let pool = LazyCell::new(|| Pool::from_environment(make));
        self.0.bench_function(name, |bencher| {
            let pool = &*pool;
            if std::mem::needs_drop::<O>() {
                bencher.iter_batched(|| pool.draw(), run, BATCH_SIZE);
            } else {
                bencher.iter(|| run(pool.draw()));
            }
        });
    }

    fn changes(
        &mut self,
        name: &str,
        make: fn(u64) -> Vec<u64>,
        run: impl Fn(&mut [u64]) + Copy + 'static,
    ) {
        let pool = LazyCell::new(|| Pool::from_environment(make));
        self.0.bench_function(name, |bencher| {
            bencher.iter_batched_ref(|| pool.draw().clone(), |copy| run(copy), BATCH_SIZE)
        });
    }
}

fn suite(criterion: &mut Criterion) {
    criterion.bench_function("empty", |bencher| bencher.iter(|| black_box(1u64)));
    declare(&mut Suite(criterion), CHAIN_STEPS);
}

criterion_group!(benches, suite);
criterion_main!(benches);
