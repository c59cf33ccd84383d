//! Other ways to use the clock: single calls, a fold, a queue to wait for, and a function that times itself.
//!
//! Run it with `cargo run --release --example timing -- --bench`.

use mare_mark::{black_box, case, fixture};
use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

mare_mark::main!();

#[fixture(id = "growing-set", version = 1, setup = per_batch)]
fn growing() -> HashSet<usize> {
    HashSet::new()
}

/// Most inserts are quick, and a few move the whole table.
#[case(fixture = growing, latency)]
fn insert(set: &mut HashSet<usize>) -> bool {
    set.insert(set.len())
}

/// Each string is used and dropped on the clock, as a caller would, instead of being kept until the clock stops.
#[case(scales = [123_456], fold = (0, |total: usize, text: String| total + text.len()))]
fn folded(n: u64) -> String {
    n.to_string()
}

/// Stands for a device's queue.
static PENDING: AtomicU64 = AtomicU64::new(0);

fn drain() {
    (0..PENDING.swap(0, Ordering::Relaxed)).for_each(|step| _ = black_box(step));
}

/// Submitting is quick. The hook makes the time that of the work.
#[case(scales = [1_000], synchronize = drain)]
fn submit(steps: u64) {
    PENDING.fetch_add(steps, Ordering::Relaxed);
}

/// Times only the second half of each iteration.
#[case(scales = [256], manual)]
fn dropping(iterations: u64, boxes: usize) -> Duration {
    let once = |_| {
        let all: Vec<Box<usize>> = black_box((0..boxes).map(Box::new).collect());
        let start = Instant::now();
        drop(all);
        start.elapsed()
    };
    (0..iterations).map(once).sum()
}
