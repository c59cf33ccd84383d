//! Runs one kernel under Divan. The variable `ACCURACY_KERNEL` names it.

use divan::{Bencher, black_box};
use kernels::inputs::Pool;
use kernels::suite::{CHAIN_STEPS, Harness, declare};

/// Benchmarks the kernel with this name, and ignores the others.
struct SelectedKernel<'a, 'b> {
    kernel: String,
    bencher: Option<Bencher<'a, 'b>>,
}

impl Harness for SelectedKernel<'_, '_> {
    fn reads<I: 'static, O>(
        &mut self,
        name: &str,
        make: fn(u64) -> I,
        run: impl Fn(&I) -> O + Copy + 'static,
    ) {
        if let Some(bencher) = self.bencher.take_if(|_| name == self.kernel) {
            let pool = Pool::from_environment(make);
            bencher.bench_local(|| run(pool.draw()));
        }
    }

    fn changes(
        &mut self,
        name: &str,
        make: fn(u64) -> Vec<u64>,
        run: impl Fn(&mut [u64]) + Copy + 'static,
    ) {
        if let Some(bencher) = self.bencher.take_if(|_| name == self.kernel) {
            let pool = Pool::from_environment(make);
            bencher
                .with_inputs(|| pool.draw().clone())
                .bench_local_refs(|copy| run(copy));
        }
    }
}

#[divan::bench]
fn kernel(bencher: Bencher) {
    match std::env::var("ACCURACY_KERNEL").expect("ACCURACY_KERNEL names a kernel") {
        kernel if kernel == "empty" => bencher.bench_local(|| black_box(1u64)),
        kernel => declare(
            &mut SelectedKernel {
                kernel,
                bencher: Some(bencher),
            },
            CHAIN_STEPS,
        ),
    }
}

fn main() {
    divan::main();
}
