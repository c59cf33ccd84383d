//! Every kind of death, in every part of a case, each beside code that works. `FIXED` in the environment cures them.

use mare_mark::{Context, black_box, case, fixture, generator, oracle};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

mare_mark::main!();

static BROKEN: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FIXED").is_none());

#[derive(Debug, Clone, Copy)]
enum Death {
    Panic,
    Abort,
    Segfault,
    Overflow,
    Exit,
    Hang,
}

const DEATHS: [Death; 6] = [
    Death::Panic,
    Death::Abort,
    Death::Segfault,
    Death::Overflow,
    Death::Exit,
    Death::Hang,
];

fn recurse(depth: u64) -> u64 {
    if black_box(true) {
        black_box(recurse(depth + 1)) + 1
    } else {
        depth
    }
}

fn die(death: Death) {
    if !*BROKEN {
        return;
    }
    eprintln!("last words");
    match death {
        Death::Panic => panic!("on purpose"),
        Death::Abort => std::process::abort(),
        // SAFETY: none; nothing is mapped at this address, and the worker is meant to die of it.
        Death::Segfault => unsafe {
            std::ptr::without_provenance_mut::<u64>(black_box(8)).write_volatile(1)
        },
        Death::Overflow => _ = recurse(0),
        Death::Exit => std::process::exit(0),
        Death::Hang => loop {
            std::thread::park();
        },
    }
}

#[case(id = "implementation", scales = DEATHS, timeout = 2)]
fn before(_: Death) -> u8 {
    1
}

#[case(against = before)]
fn dies(death: Death) -> u8 {
    die(death);
    1
}

#[case(against = before)]
fn after(_: Death) -> u8 {
    1
}

#[case(id = "timing", scales = DEATHS, timeout = 2)]
fn steady(_: &Death) -> u8 {
    1
}

#[case(against = steady)]
fn tires(death: &Death) -> u8 {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    if CALLS.fetch_add(1, Ordering::Relaxed) == 500 {
        die(*death);
    }
    1
}

#[fixture(id = "doomed", version = 1)]
fn doomed(death: Death) -> u8 {
    die(death);
    1
}

#[fixture(id = "tiring", version = 1, setup = per_iteration)]
fn tiring(death: &Death) -> u8 {
    tires(death)
}

#[case(id = "fixture", scales = DEATHS, timeout = 2)]
fn stateless(_: Death) -> u8 {
    1
}

#[case(against = stateless, fixture = doomed)]
fn at_once(state: &u8) -> u8 {
    *state
}

#[case(against = stateless, fixture = tiring)]
fn later(state: &mut u8) -> u8 {
    *state
}

#[case(id = "oracle", scales = DEATHS, timeout = 2)]
fn judged(_: Death) -> u8 {
    1
}

#[oracle(of = judged)]
fn judge(death: Death) -> u8 {
    dies(death)
}

#[generator(id = "barren", version = 1)]
fn barren(cx: &mut Context<Death>) -> u8 {
    dies(cx.scale())
}

#[case(id = "generator", input = barren, scales = DEATHS, timeout = 2)]
fn starved(n: u8) -> u8 {
    n
}

#[generator(id = "counting", version = 1)]
fn counting(cx: &mut Context) -> Vec<u32> {
    let offset = std::env::var_os("REGENERATED").map_or(0, |_| 1);
    (offset..).take(cx.scale()).collect()
}

#[case(id = "sum", input = counting, scales = [1_000])]
fn forgetful(v: &[u32]) -> u32 {
    // Half a fix: it mends the minimal input, and not the original.
    let mended = !*BROKEN && v.len() == 1;
    v.iter().filter(|&&n| n != 700 || mended).sum()
}

#[case(against = forgetful)]
fn forwards(v: &[u32]) -> u32 {
    v.iter().sum()
}

#[case(against = forgetful)]
fn backwards(v: &[u32]) -> u32 {
    v.iter().rev().sum()
}

#[case]
fn gives_up() -> Result<u8, String> {
    black_box("x").parse().map_err(|_| "no".to_owned())
}

#[generator(id = "unordered", version = 1)]
fn unordered(_: &mut Context) -> std::collections::HashSet<u64> {
    (0..100).collect()
}

#[case(input = unordered)]
fn set_size(set: &std::collections::HashSet<u64>) -> usize {
    set.len()
}
