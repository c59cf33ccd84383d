//! Times one kernel with a plain loop, on a pool of inputs that mare_mark used. It prints the
//! nanoseconds per call, and then the pool's seeds.
//!
//! The arguments are `KERNEL RUN_SEED SCALE FIRST_DATASET DATASETS CHUNK`. `CHUNK` is how many
//! inputs or outputs may exist at once.

use kernels::inputs::Pool;
use kernels::suite::{CHAIN_STEPS, Harness, declare};
use mare_mark::generator::dataset_seed;
use std::hint::black_box;
use std::time::{Duration, Instant};

// A loop's position in a cache line can change its time by 10 %, so functions are aligned here as
// they are in mare_mark's suite.
mare_mark::__align! {}

/// Times the kernel with this name, and ignores the others.
struct Loop<'a> {
    kernel: &'a str,
    seeds: &'a [u64],
    chunk: usize,
}

impl Loop<'_> {
    /// Warms up for 20 ms, takes samples of at least 1 ms each for 0.1 s, and prints the median
    /// time per call. `time` times the given number of calls.
    fn report(&self, mut time: impl FnMut(usize) -> Duration) {
        let mut sample = |calls: usize| -> Duration {
            (0..calls)
                .step_by(self.chunk)
                .map(|done| time(self.chunk.min(calls - done)))
                .sum()
        };
        let (started, mut calls) = (Instant::now(), 1);
        while started.elapsed() < Duration::from_millis(20) {
            if sample(calls) < Duration::from_millis(1) {
                calls *= 2;
            }
        }
        let (started, mut samples) = (Instant::now(), Vec::new());
        while started.elapsed() < Duration::from_millis(100) {
            samples.push(sample(calls));
        }
        samples.sort();
        println!(
            "{}",
            samples[samples.len() / 2].as_secs_f64() * 1e9 / calls as f64
        );
    }
}

impl Harness for Loop<'_> {
    fn reads<I: 'static, O>(
        &mut self,
        name: &str,
        make: fn(u64) -> I,
        run: impl Fn(&I) -> O + Copy + 'static,
    ) {
        if name != self.kernel {
            return;
        }
        let inputs: Vec<I> = self.seeds.iter().copied().map(make).collect();
        let mut turns = inputs.iter().cycle();
        self.report(|calls| {
            let keeps = std::mem::needs_drop::<O>();
            let mut outputs = Vec::with_capacity(if keeps { calls } else { 0 });
            let started = Instant::now();
            for input in turns.by_ref().take(calls) {
                let output = black_box(run(black_box(input)));
                if keeps {
                    outputs.push(output);
                }
            }
            started.elapsed()
        });
    }

    fn changes(
        &mut self,
        name: &str,
        make: fn(u64) -> Vec<u64>,
        run: impl Fn(&mut [u64]) + Copy + 'static,
    ) {
        if name != self.kernel {
            return;
        }
        let pool = Pool::new(self.seeds, make);
        self.report(|calls| {
            let mut copies: Vec<Vec<u64>> = (0..calls).map(|_| pool.draw().clone()).collect();
            let started = Instant::now();
            for copy in &mut copies {
                run(black_box(copy));
            }
            started.elapsed()
        });
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [kernel, seed, scale, first, datasets, chunk] = &arguments[..] else {
        return Err("expected KERNEL RUN_SEED SCALE FIRST_DATASET DATASETS CHUNK".into());
    };
    let (seed, first, datasets): (u64, u64, u64) =
        (seed.parse()?, first.parse()?, datasets.parse()?);
    let seeds: Vec<u64> = (first..first + datasets)
        .map(|index| dataset_seed(seed, kernel, scale, index))
        .collect();
    declare(
        &mut Loop {
            kernel,
            seeds: &seeds,
            chunk: chunk.parse()?,
        },
        CHAIN_STEPS,
    );
    println!(
        "{}",
        seeds
            .iter()
            .map(u64::to_string)
            .collect::<Vec<_>>()
            .join(",")
    );
    Ok(())
}
