//! The cases that the files in `tests/golden/` were made from. They stand for a user's code that
//! has not changed since 0.1.0, so do not edit or rename them.

use mare_mark::tune::{Budget, CandidateSpace, Holdout};
use mare_mark::{Context, black_box, case, fixture, generator, oracle};
use std::time::Duration;

#[generator(id = "numbers", version = 1)]
fn numbers(cx: &mut Context) -> Vec<u64> {
    (0..cx.scale()).map(|_| cx.rng().range(1..100)).collect()
}

#[fixture(id = "sorted", version = "a", timing = included, setup = per_dataset)]
fn sorted(numbers: &[u64]) -> Vec<u64> {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    sorted
}

#[case(id = "sum", ignore, version = 2, input = numbers, scales = [8], pool = 2, fixture = sorted, elements = |v| v.len())]
fn right(numbers: &[u64]) -> u64 {
    numbers.iter().map(|number| black_box(*number)).sum()
}

#[case(against = right, ignore)]
fn lossy(numbers: &[u64]) -> u64 {
    numbers.iter().filter(|number| **number < 60).sum()
}

#[case(against = right, ignore)]
fn panics(_: &[u64]) -> u64 {
    panic!("out of range")
}

#[oracle(of = right)]
fn total(numbers: &[u64]) -> u64 {
    numbers.iter().sum()
}

#[case(id = "paced", ignore, manual, latency, input = numbers, scales = [4], pool = 1, bytes = |v| 8 * v.len())]
fn walk(calls: u64, _: &[u64]) -> Duration {
    Duration::from_micros(
        calls
            * if super::SUFFIX.contains("slow") {
                1_200
            } else {
                1_000
            },
    )
}

#[case(against = walk, ignore, manual)]
fn run(calls: u64, _: &[u64]) -> Duration {
    Duration::from_micros(calls * 600)
}

#[case(id = "blocked", ignore, manual, scales = [64, 512], candidates = CandidateSpace::new([8, 16, 64])
    .workspace(|block: &u64, _| 8 * block)
    .holdout(Holdout::measurements())
    .budget(Budget::default().seconds(1e6).exploration_samples(2).confirmation_samples(4).finalists(2)))]
fn blocked(block: &u64, calls: u64, size: u64) -> Duration {
    Duration::from_micros(
        calls
            * if *block == if size < 512 { 16 } else { 64 } {
                500
            } else {
                1_000
            },
    )
}
