//! Compares an atomic counter with one behind a mutex, while several threads increment it.
//!
//! Run it with `cargo run --release --example threads -- --bench`.

use mare_mark::{case, fixture};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

mare_mark::main!();

#[fixture(id = "counter", version = 1)]
fn counter<C: Default>() -> C {
    C::default()
}

#[case(id = "increment", threads = [1, 2, 4], fixture = counter::<AtomicU64>)]
fn atomic(counter: &AtomicU64) -> u64 {
    counter.fetch_add(1, Ordering::Relaxed) + 1
}

#[case(against = atomic, fixture = counter::<Mutex<u64>>)]
fn mutex(counter: &Mutex<u64>) -> u64 {
    let mut count = counter.lock().expect("no thread panics");
    *count += 1;
    *count
}
