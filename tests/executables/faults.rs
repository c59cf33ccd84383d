//! A bench executable for `tests/containment.rs`. Its implementations, fixtures, oracle and
//! generator each fail in every possible way, beside code that works. Setting the variable `FIXED`
//! turns the failures off.

use mare_mark::{Context, black_box, case, fixture, generator, oracle};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

mare_mark::main!();

static IS_BROKEN: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FIXED").is_none());

/// A way for a worker to fail. These are the scales of the cases.
#[derive(Debug, Clone, Copy)]
enum Fault {
    Panic,
    Abort,
    Segfault,
    Overflow,
    Exit,
    Hang,
}

const FAULTS: [Fault; 6] = [
    Fault::Panic,
    Fault::Abort,
    Fault::Segfault,
    Fault::Overflow,
    Fault::Exit,
    Fault::Hang,
];

fn recurse(depth: u64) -> u64 {
    if black_box(true) {
        black_box(recurse(depth + 1)) + 1
    } else {
        depth
    }
}

fn trigger(fault: Fault) {
    if !*IS_BROKEN {
        return;
    }
    eprintln!("last words");
    match fault {
        Fault::Panic => panic!("on purpose"),
        Fault::Abort => std::process::abort(),
        // SAFETY: this is unsound on purpose. Nothing is mapped at this address, so the write
        // crashes the worker.
        Fault::Segfault => unsafe {
            std::ptr::without_provenance_mut::<u64>(black_box(8)).write_volatile(1)
        },
        Fault::Overflow => _ = recurse(0),
        Fault::Exit => std::process::exit(0),
        Fault::Hang => loop {
            std::thread::park();
        },
    }
}

#[case(id = "implementation", scales = FAULTS, timeout = 2)]
fn before(_: Fault) -> u8 {
    1
}

#[case(against = before)]
fn fails(fault: Fault) -> u8 {
    trigger(fault);
    1
}

#[case(against = before)]
fn after(_: Fault) -> u8 {
    1
}

#[case(id = "timing", scales = FAULTS, timeout = 2)]
fn steady(_: &Fault) -> u8 {
    1
}

/// Passes validation, and fails while it is being timed.
#[case(against = steady)]
fn fails_later(fault: &Fault) -> u8 {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    if CALLS.fetch_add(1, Ordering::Relaxed) == 500 {
        trigger(*fault);
    }
    1
}

#[fixture(id = "failing_fixture", version = 1)]
fn failing_fixture(fault: Fault) -> u8 {
    trigger(fault);
    1
}

#[fixture(id = "later_failing_fixture", version = 1, setup = per_iteration)]
fn later_failing_fixture(fault: &Fault) -> u8 {
    fails_later(fault)
}

#[case(id = "fixture", scales = FAULTS, timeout = 2)]
fn stateless(_: Fault) -> u8 {
    1
}

#[case(against = stateless, fixture = failing_fixture)]
fn at_once(state: &u8) -> u8 {
    *state
}

#[case(against = stateless, fixture = later_failing_fixture)]
fn later(state: &mut u8) -> u8 {
    *state
}

#[case(id = "oracle", scales = FAULTS, timeout = 2)]
fn checked(_: Fault) -> u8 {
    1
}

#[oracle(of = checked)]
fn failing_oracle(fault: Fault) -> u8 {
    fails(fault)
}

#[generator(id = "failing_generator", version = 1)]
fn failing_generator(cx: &mut Context<Fault>) -> u8 {
    fails(cx.scale())
}

#[case(id = "generator", input = failing_generator, scales = FAULTS, timeout = 2)]
fn gets_no_input(n: u8) -> u8 {
    n
}

/// Setting the variable `REGENERATED` changes the input, as an edit to the generator would.
#[generator(id = "counting", version = 1)]
fn counting(cx: &mut Context) -> Vec<u32> {
    let offset = std::env::var_os("REGENERATED").map_or(0, |_| 1);
    (offset..).take(cx.scale()).collect()
}

#[case(id = "sum", input = counting, scales = [1_000])]
fn skips_700(v: &[u32]) -> u32 {
    // `FIXED` repairs only the minimal input, and not the original one. This shows which of the two
    // a replay runs.
    let is_fixed = !*IS_BROKEN && v.len() == 1;
    v.iter().filter(|&&n| n != 700 || is_fixed).sum()
}

#[case(against = skips_700)]
fn forwards(v: &[u32]) -> u32 {
    v.iter().sum()
}

#[case(against = skips_700)]
fn backwards(v: &[u32]) -> u32 {
    v.iter().rev().sum()
}

#[case]
fn returns_err() -> Result<u8, String> {
    black_box("x").parse().map_err(|_| "no".to_owned())
}

/// A `HashSet` iterates in another order in each process, so its fingerprint does not repeat.
#[generator(id = "unordered", version = 1)]
fn unordered(_: &mut Context) -> std::collections::HashSet<u64> {
    (0..100).collect()
}

#[case(input = unordered)]
fn set_size(set: &std::collections::HashSet<u64>) -> usize {
    set.len()
}
