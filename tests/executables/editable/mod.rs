//! Payloads that a test can edit without a compiler. Each setting is a static that starts with a tag,
//! by which the test finds the setting's value in a copy of the executable.

use std::hint::black_box;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

static STEPS: [u64; 2] = [u64::from_le_bytes(*b"<steps> "), 300];
static LENGTH: [u64; 2] = [u64::from_le_bytes(*b"<length>"), 16];

#[inline(never)]
fn multiply(steps: u64) -> u64 {
    let mut product = 1u64;
    for _ in 0..steps {
        product = black_box(product.wrapping_mul(3));
    }
    product
}

/// Its own code takes almost no time. The setting decides how long its callee takes.
#[inline(never)]
pub fn edited() {
    black_box(multiply(black_box(&STEPS)[1]));
}

#[inline(never)]
pub fn untouched() {
    black_box(multiply(black_box(300)));
}

/// Reaches the edited function only once in thousands of calls.
pub fn rarely() {
    static CALLS: AtomicU64 = AtomicU64::new(1);
    if CALLS.fetch_add(1, Relaxed).is_multiple_of(5_000) {
        edited();
    }
}

pub fn on_a_thread() {
    thread::spawn(|| (0..1_000).for_each(|_| edited()))
        .join()
        .unwrap();
}

pub fn in_a_child() {
    Command::new("true").status().unwrap();
}

#[inline(never)]
pub fn make_list() -> Vec<u8> {
    vec![1; black_box(&LENGTH)[1] as usize]
}
