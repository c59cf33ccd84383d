//! Runs the kernels under Tango. Its times include copying an input and dropping an output.

#[path = "../../variant.rs"]
mod variant;

use kernels::suite::{Harness, declare};
use std::hint::black_box;
use tango_bench::{Benchmark, benchmark_fn, tango_benchmarks};

struct Suite(Vec<Benchmark>);

impl Harness for Suite {
    fn reads<I: 'static, O>(
        &mut self,
        name: &str,
        make: fn(u64) -> I,
        run: impl Fn(&I) -> O + Copy + 'static,
    ) {
        self.0.push(benchmark_fn(name, move |bencher| {
            let input = make(bencher.seed);
            bencher.iter(move || drop(black_box(run(black_box(&input)))))
        }));
    }

    fn changes(
        &mut self,
        name: &str,
        make: fn(u64) -> Vec<u64>,
        run: impl Fn(&mut [u64]) + Copy + 'static,
    ) {
        self.reads(name, make, move |input| run(black_box(&mut input.clone())));
    }
}

fn suite() -> Vec<Benchmark> {
    variant::start();
    let mut suite = Suite(vec![benchmark_fn("empty", |bencher| {
        bencher.iter(|| black_box(1u64))
    })]);
    declare(&mut suite, variant::chain_steps());
    for steps in [100, 1_000, 10_000] {
        let run = move |word: &u64| kernels::rarely_slow(*word, steps, variant::rare_extra());
        suite.reads(&format!("rare_{steps}"), kernels::inputs::word, run);
    }
    suite.0
}

tango_benchmarks!(suite());
