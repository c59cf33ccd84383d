//! Declares the suite of kernels to harnesses that register their benchmarks at run time.
//! mare_mark's bench declares the same suite with attributes.

use crate::inputs::{digits, word, words};
use std::collections::BTreeSet;
use std::hint::black_box;
use std::sync::LazyLock;

pub const CHAIN_STEPS: u64 = 1_000;

/// A harness that kernels can be registered with. `make` turns a seed into an input, and `run` is
/// the kernel.
pub trait Harness {
    /// Registers a kernel that only reads its input.
    fn reads<I: 'static, O>(
        &mut self,
        name: &str,
        make: fn(u64) -> I,
        run: impl Fn(&I) -> O + Copy + 'static,
    );

    /// Registers a kernel that changes its input, and so needs a fresh copy for each call.
    fn changes(
        &mut self,
        name: &str,
        make: fn(u64) -> Vec<u64>,
        run: impl Fn(&mut [u64]) + Copy + 'static,
    );
}

/// Registers the twelve kernels. `chain_steps` is the length of the multiply chain.
pub fn declare(harness: &mut impl Harness, chain_steps: u64) {
    static TABLE: LazyLock<BTreeSet<u64>> = LazyLock::new(crate::table);
    let probes = |seed| {
        LazyLock::force(&TABLE);
        words(seed, 256)
    };
    harness.reads("hash", word, |word| crate::hash(*word));
    harness.reads("parse", digits, |digits| crate::parse(digits));
    harness.changes("sort_16", |seed| words(seed, 16), crate::sort);
    harness.reads("allocate", |_| (), |()| crate::allocate(black_box(4_096)));
    harness.reads("system_call", |_| (), |()| crate::system_call());
    harness.reads("chain", word, move |word| crate::chain(*word, chain_steps));
    harness.reads("join", |seed| words(seed, 64), |words| crate::join(words));
    harness.reads("sum", |seed| words(seed, 65_536), |words| crate::sum(words));
    harness.reads("lookup", probes, |words| crate::lookup(&TABLE, words));
    harness.reads("spawn", |_| (), |()| crate::spawn());
    harness.reads("tree", |seed| words(seed, 4_096), |keys| crate::tree(keys));
    harness.changes("sort_128k", |seed| words(seed, 131_072), crate::sort);
}
