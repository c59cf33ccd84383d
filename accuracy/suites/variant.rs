//! Makes a build differ from the base build, according to environment variables that the accuracy
//! program sets at compile time. Changing them recompiles only the bench crate.

#![expect(
    clippy::absurd_extreme_comparisons,
    reason = "the constants are zero only in the base build"
)]

use std::hint::black_box;

const fn number(text: Option<&str>) -> u64 {
    let Some(text) = text else { return 0 };
    match u64::from_str_radix(text, 10) {
        Ok(number) => number,
        Err(_) => panic!("a variant is a whole number"),
    }
}

const EDIT: u64 = number(option_env!("ACCURACY_EDIT"));
const ALLOCATION: u64 = number(option_env!("ACCURACY_ALLOCATION"));

/// The steps of the chain, and the extra work of a rare slow call. They are data that the optimiser
/// cannot see, so builds that differ in them have the same code.
static WORK: [u64; 2] = [
    kernels::suite::CHAIN_STEPS * (100 + number(option_env!("ACCURACY_MORE_WORK"))) / 100,
    number(option_env!("ACCURACY_RARE_COST")) * 5_000 / 100,
];

pub fn chain_steps() -> u64 {
    black_box(&WORK)[0]
}

/// How many extra chains every 5,000th call runs.
pub fn rare_extra() -> u64 {
    black_box(&WORK)[1]
}

/// Applies the start-up allocation and links in the dead code. Every process calls it first.
pub fn start() {
    if ALLOCATION > 0 {
        black_box(vec![1u8; ALLOCATION as usize].leak());
    }
    if EDIT > 0 && black_box(false) {
        unrelated(black_box("never"));
    }
}

/// Code that never runs. A higher `EDIT` makes it larger.
#[inline(never)]
fn unrelated(text: &str) {
    println!("{}", text.trim().len());
    if EDIT > 1 {
        println!(
            "{:?}",
            text.split(',').map(str::parse::<i16>).collect::<Vec<_>>()
        );
    }
    if EDIT > 2 {
        println!(
            "{:?}",
            text.char_indices()
                .collect::<std::collections::VecDeque<_>>()
        );
    }
    if EDIT > 3 {
        println!("{}", text.replace("ever", "one").to_uppercase());
    }
}
