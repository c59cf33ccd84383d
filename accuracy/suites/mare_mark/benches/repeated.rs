//! Runs each of the twelve kernels ten times in a call. A build with 10 % more work runs it eleven
//! times, which slows any kernel by a known share. `long_call` does the same in steps of 5 %.

mod generators;
#[path = "../../variant.rs"]
#[expect(dead_code, reason = "no benchmark here has rare slow calls")]
mod variant;

use generators::{digits, table, word, words};
use kernels::suite::CHAIN_STEPS;
use mare_mark::{black_box, case};
use std::collections::BTreeSet;

mare_mark::main!(init = variant::start);

/// Calls `kernel` `count` times in the base build, and more often in a build with more work.
fn repeat<O>(count: u64, mut kernel: impl FnMut() -> O) {
    for _ in 0..count * variant::chain_steps() / CHAIN_STEPS {
        black_box(kernel());
    }
}

/// Sorts a fresh copy of `words` in each repetition.
fn repeat_sort(count: u64, words: &[u64]) {
    let mut copy = words.to_vec();
    repeat(count, || {
        copy.copy_from_slice(words);
        kernels::sort(black_box(&mut copy));
    });
}

#[case(input = word)]
fn hash(word: &u64) {
    repeat(10, || kernels::hash(black_box(*word)));
}

#[case(input = digits)]
fn parse(digits: &str) {
    repeat(10, || kernels::parse(black_box(digits)));
}

#[case(input = words, scales = [16])]
fn sort_16(words: &[u64]) {
    repeat_sort(10, words);
}

#[case]
fn allocate() {
    repeat(10, || kernels::allocate(black_box(4_096)));
}

#[case]
fn system_call() {
    repeat(10, kernels::system_call);
}

#[case(input = word)]
fn chain(word: &u64) {
    repeat(10, || kernels::chain(black_box(*word), CHAIN_STEPS));
}

#[case(input = words, scales = [64])]
fn join(words: &[u64]) {
    repeat(10, || kernels::join(black_box(words)));
}

#[case(input = words, scales = [65_536])]
fn sum(words: &[u64]) {
    repeat(10, || kernels::sum(black_box(words)));
}

#[case(input = words, scales = [256], fixture = table)]
fn lookup(table: &BTreeSet<u64>, words: &[u64]) {
    repeat(10, || kernels::lookup(table, black_box(words)));
}

#[case]
fn spawn() {
    repeat(10, kernels::spawn);
}

#[case(input = words, scales = [4_096])]
fn tree(words: &[u64]) {
    repeat(10, || kernels::tree(black_box(words)));
}

#[case(input = words, scales = [131_072])]
fn sort_128k(words: &[u64]) {
    repeat_sort(10, words);
}

/// Takes about 50 ms.
#[case(input = words, scales = [147_456])]
fn long_call(words: &[u64]) {
    repeat_sort(20, words);
}
