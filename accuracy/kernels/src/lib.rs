//! The kernels: the functions that every harness measures. A call takes from about 2 ns to about 2
//! ms.

pub mod inputs;
pub mod suite;

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Hashes a word with a few multiplies and shifts.
#[inline]
pub fn hash(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ (word >> 31)
}

/// A chain of multiplies. Each depends on the one before, so the time is proportional to `steps`.
#[inline(never)]
pub fn chain(start: u64, steps: u64) -> u64 {
    (0..steps).fold(start, |word, step| {
        (word ^ step).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    })
}

/// Runs one chain. Every 5,000th call in the process also runs `extra` more chains.
pub fn rarely_slow(start: u64, steps: u64, extra: u64) -> u64 {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let calls = CALLS.load(Relaxed) + 1;
    CALLS.store(calls, Relaxed);
    if calls.is_multiple_of(5_000) {
        for _ in 0..extra {
            black_box(chain(black_box(start), steps));
        }
    }
    chain(start, steps)
}

pub fn parse(digits: &str) -> Option<u64> {
    digits.parse().ok()
}

pub fn allocate(bytes: usize) -> Vec<u8> {
    vec![1; bytes]
}

pub fn sum(words: &[u64]) -> u64 {
    words.iter().fold(0, |sum, word| sum.wrapping_add(*word))
}

pub fn tree(keys: &[u64]) -> BTreeMap<u64, usize> {
    let mut map = BTreeMap::new();
    for (at, key) in keys.iter().enumerate() {
        map.insert(*key, at);
    }
    map
}

pub fn sort(words: &mut [u64]) {
    words.sort_unstable();
}

pub fn join(words: &[u64]) -> String {
    words
        .iter()
        .map(u64::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn system_call() -> bool {
    std::fs::metadata(".").is_ok()
}

pub fn spawn() -> bool {
    std::thread::spawn(|| black_box(true)).join().is_ok()
}

const TABLE_KEYS: u64 = 500_000;

/// Builds a table of about 5 MB, which holds half of the keys that [`lookup`] asks for.
pub fn table() -> BTreeSet<u64> {
    (0..TABLE_KEYS).map(|key| key * 2).collect()
}

pub fn lookup(table: &BTreeSet<u64>, words: &[u64]) -> usize {
    words
        .iter()
        .filter(|word| table.contains(&(*word % (TABLE_KEYS * 2))))
        .count()
}
