//! Uses every attribute in one short file. Run it with
//! `cargo run --release --example tour -- --bench`.

use mare_mark::{Context, black_box, case, fixture, generator, oracle};
use std::collections::{BTreeSet, HashSet};

mare_mark::main!();

#[case]
fn parse() -> Option<u32> {
    black_box("1234").parse().ok()
}

// With no generator, the scale is the input.
#[case(scales = [10, 20])]
fn fibonacci(n: u64) -> u64 {
    (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0
}

#[generator(id = "uniform", version = 1)]
fn uniform(cx: &mut Context) -> Vec<u64> {
    (0..cx.scale()).map(|_| cx.rng().next_u64()).collect()
}

// Because the input is `&mut`, every call gets a fresh copy. Copying is not timed.
#[case(id = "sort", input = uniform, scales = [16, 1_024, 65_536], elements = |v| v.len())]
fn stable(v: &mut [u64]) {
    v.sort();
}

#[case(against = stable)]
fn unstable(v: &mut [u64]) {
    v.sort_unstable();
}

// Each implementation builds its own state from the same input.
#[fixture(id = "hash-index", version = 1)]
fn hash_index(keys: &[u64]) -> HashSet<u64> {
    keys.iter().step_by(2).copied().collect()
}

#[fixture(id = "tree-index", version = 1)]
fn tree_index(keys: &[u64]) -> BTreeSet<u64> {
    keys.iter().step_by(2).copied().collect()
}

#[case(id = "lookup", input = uniform, scales = [64, 4_096], fixture = hash_index)]
fn hash(index: &HashSet<u64>, keys: &[u64]) -> usize {
    keys.iter().filter(|k| index.contains(k)).count()
}

#[case(against = hash, fixture = tree_index)]
fn tree(index: &BTreeSet<u64>, keys: &[u64]) -> usize {
    keys.iter().filter(|k| index.contains(k)).count()
}

// An oracle computes the right answer. It is never timed.
#[oracle(of = hash)]
fn every_other(keys: &[u64]) -> usize {
    keys.len().div_ceil(2)
}
