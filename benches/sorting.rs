//! Compares four ways to sort 32-bit integers, on random and on nearly sorted input.

use mare_mark::{Context, case, generator};
use std::collections::BinaryHeap;

mare_mark::main!();

#[generator(id = "random", version = 1)]
fn random(cx: &mut Context) -> Vec<u32> {
    (0..cx.scale()).map(|_| cx.rng().next_u32()).collect()
}

/// Generates sorted integers, and replaces one in a hundred with a random one.
#[generator(id = "nearly-sorted", version = 1)]
fn nearly_sorted(cx: &mut Context) -> Vec<u32> {
    let mut words = random(cx);
    words.sort_unstable();
    for _ in 0..words.len().div_ceil(100) {
        let at = cx.rng().range(0..words.len());
        words[at] = cx.rng().next_u32();
    }
    words
}

#[case(
    id = "sort",
    input = [random, nearly_sorted],
    scales = [16, 256, 4_096, 32_768],
    elements = |v| v.len()
)]
fn stable(v: &mut [u32]) {
    v.sort();
}

#[case(against = stable)]
fn unstable(v: &mut [u32]) {
    v.sort_unstable();
}

#[case(against = stable, when = |n| n <= 4_096)]
fn heap(v: Vec<u32>) -> Vec<u32> {
    BinaryHeap::from(v).into_sorted_vec()
}

/// A radix sort that starts with the least significant byte.
#[case(against = stable)]
fn radix(v: &mut Vec<u32>) {
    let mut sorted = vec![0; v.len()];
    for shift in [0, 8, 16, 24] {
        let digit = |word: u32| usize::from((word >> shift) as u8);
        let mut next = [0; 256];
        v.iter().for_each(|&word| next[digit(word)] += 1);
        next.iter_mut()
            .fold(0, |start, count| start + std::mem::replace(count, start));
        for &word in v.iter() {
            sorted[next[digit(word)]] = word;
            next[digit(word)] += 1;
        }
        std::mem::swap(v, &mut sorted);
    }
}
