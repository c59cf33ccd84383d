//! Shows four ways to control timing: the latency of single calls, folding the outputs, waiting for
//! a queue, and a function that times itself.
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

/// Most inserts are quick, but a few resize the whole table. `latency` shows both.
#[case(fixture = growing, latency)]
fn insert(set: &mut HashSet<usize>) -> bool {
    set.insert(set.len())
}

/// With `fold`, each string is used and dropped while the clock runs, as it is in a real caller.
/// Otherwise it would be kept until the clock stops.
#[case(scales = [123_456], fold = (0, |total: usize, text: String| total + text.len()))]
fn folded(n: u64) -> String {
    n.to_string()
}

/// The amount of work in the queue of an imaginary device.
static PENDING: AtomicU64 = AtomicU64::new(0);

fn drain() {
    (0..PENDING.swap(0, Ordering::Relaxed)).for_each(|step| _ = black_box(step));
}

/// Submitting work is quick. `synchronize` waits for the queue before the clock stops, so the work
/// itself is timed.
#[case(scales = [1_000], synchronize = drain)]
fn submit(steps: u64) {
    PENDING.fetch_add(steps, Ordering::Relaxed);
}

/// With `manual`, the function times itself. This one times dropping the boxes, and not creating
/// them.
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
