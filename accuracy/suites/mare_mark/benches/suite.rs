//! Runs the kernels under mare_mark. Besides the suite of twelve, it has an empty benchmark for the
//! row `floor`, chains with rare slow calls for `rare`, and 200 benchmarks for `gate`.

mod generators;
#[path = "../../variant.rs"]
mod variant;

use generators::{digits, table, word, words};
use kernels::inputs;
use mare_mark::{Context, black_box, case, generator};
use std::collections::{BTreeMap, BTreeSet};

mare_mark::main!(init = variant::start);

#[generator(id = "start-and-steps", version = 1)]
fn start_and_steps(cx: &mut Context) -> (u64, u64) {
    (inputs::word(cx.seed()), cx.scale() as u64)
}

/// Gives 25 sizes, from `smallest` to about 75 times that.
fn sizes(smallest: usize) -> impl Iterator<Item = usize> {
    (0..25).map(move |step| smallest + smallest * step * step / 8 + step)
}

#[case]
fn empty() -> u64 {
    black_box(1)
}

#[case(input = word)]
fn hash(word: &u64) -> u64 {
    kernels::hash(*word)
}

#[case(input = digits)]
fn parse(digits: &str) -> Option<u64> {
    kernels::parse(digits)
}

#[case(input = words, scales = [16])]
fn sort_16(words: &mut [u64]) {
    kernels::sort(words);
}

#[case]
fn allocate() -> Vec<u8> {
    kernels::allocate(black_box(4_096))
}

#[case]
fn system_call() -> bool {
    kernels::system_call()
}

#[case(input = word)]
fn chain(word: &u64) -> u64 {
    kernels::chain(*word, variant::chain_steps())
}

#[case(input = words, scales = [64])]
fn join(words: &[u64]) -> String {
    kernels::join(words)
}

#[case(input = words, scales = [65_536])]
fn sum(words: &[u64]) -> u64 {
    kernels::sum(words)
}

#[case(input = words, scales = [256], fixture = table)]
fn lookup(table: &BTreeSet<u64>, words: &[u64]) -> usize {
    kernels::lookup(table, words)
}

#[case]
fn spawn() -> bool {
    kernels::spawn()
}

#[case(input = words, scales = [4_096])]
fn tree(words: &[u64]) -> BTreeMap<u64, usize> {
    kernels::tree(words)
}

#[case(input = words, scales = [131_072])]
fn sort_128k(words: &mut [u64]) {
    kernels::sort(words);
}

#[case(input = start_and_steps, scales = [100, 1_000, 10_000])]
fn rare(input: &(u64, u64)) -> u64 {
    kernels::rarely_slow(input.0, input.1, variant::rare_extra())
}

#[case(input = start_and_steps, scales = sizes(32))]
fn gate_chain(input: &(u64, u64)) -> u64 {
    kernels::chain(input.0, input.1)
}

#[case(input = words, scales = sizes(8))]
fn gate_hash(words: &[u64]) -> u64 {
    words.iter().fold(0, |all, word| all ^ kernels::hash(*word))
}

#[case(input = words, scales = sizes(64))]
fn gate_sum(words: &[u64]) -> u64 {
    kernels::sum(words)
}

#[case(input = words, scales = sizes(16))]
fn gate_search(words: &[u64]) -> Option<usize> {
    words.iter().position(|word| word % 1_024 == 0)
}

#[case(input = words, scales = sizes(16))]
fn gate_sort(words: &mut [u64]) {
    kernels::sort(words);
}

#[case(input = words, scales = sizes(8))]
fn gate_tree(words: &[u64]) -> BTreeMap<u64, usize> {
    kernels::tree(words)
}

#[case(input = words, scales = sizes(2))]
fn gate_join(words: &[u64]) -> String {
    kernels::join(words)
}

#[case(scales = sizes(64))]
fn gate_allocate(bytes: usize) -> Vec<u8> {
    kernels::allocate(bytes)
}
