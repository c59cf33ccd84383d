//! The inputs of the twelve kernels, as mare_mark's generators and fixtures.

use kernels::inputs;
use mare_mark::{Context, fixture, generator};
use std::collections::BTreeSet;

#[generator(id = "word", version = 1)]
pub fn word(cx: &mut Context) -> u64 {
    inputs::word(cx.seed())
}

#[generator(id = "words", version = 1)]
pub fn words(cx: &mut Context) -> Vec<u64> {
    inputs::words(cx.seed(), cx.scale())
}

#[generator(id = "digits", version = 1)]
pub fn digits(cx: &mut Context) -> String {
    inputs::digits(cx.seed())
}

#[fixture(id = "table", version = 1, setup = per_run)]
pub fn table() -> BTreeSet<u64> {
    kernels::table()
}
