//! Counts the allocations that each call makes.
//!
//! Run it with `cargo run --release --example allocations -- --bench`.

use mare_mark::{CountingAllocator, case};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator::system();

mare_mark::main!();

#[case(id = "squares", scales = [1_000])]
fn grown(n: u64) -> Vec<u64> {
    let mut squares = Vec::new();
    (0..n).for_each(|k| squares.push(k * k));
    squares
}

#[case(against = grown)]
fn reserved(n: u64) -> Vec<u64> {
    (0..n).map(|k| k * k).collect()
}
