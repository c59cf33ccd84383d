//! A bench executable for `tests/memory.rs`. The memory that its benchmarks use is known in advance.

mod touched_memory;

use mare_mark::{Context, case, fixture, generator, oracle};
use touched_memory::{growth, touch};

mare_mark::main!();

#[case(id = "pair")]
fn large() -> u8 {
    touch(64)[0]
}

#[case(against = large)]
fn small() -> u8 {
    1
}

#[fixture(id = "table", version = 1)]
fn table() -> Vec<u8> {
    touch(64)
}

#[case(against = large, fixture = table)]
fn prepared(table: &[u8]) -> u8 {
    table[0]
}

#[case]
fn judged() -> u8 {
    1
}

#[oracle(of = judged)]
fn large_oracle() -> u8 {
    touch(64)[0]
}

#[generator(id = "megabyte", version = 1)]
fn megabyte(_: &mut Context) -> String {
    "x".repeat(1 << 20)
}

#[case(input = megabyte, pool = 40)]
fn pooled(text: &str) -> usize {
    text.len()
}

#[case]
fn grows() -> bool {
    touch(growth()).contains(&0)
}
