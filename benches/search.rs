//! Compares three ways to count a word in text: the standard library's, and two hand-written loops.

use mare_mark::{Context, case, generator};

mare_mark::main!();

/// The word to count. No suffix of it is also a prefix, so matches cannot overlap.
const NEEDLE: &str = "benchmark";
const WORDS: [&str; 8] = [
    "the",
    "of",
    "bench",
    "mark",
    "measure",
    "believable",
    "because",
    NEEDLE,
];

#[generator(id = "prose", version = 1)]
fn prose(cx: &mut Context) -> String {
    let mut text = String::new();
    while text.len() < cx.scale() {
        text += WORDS[cx.rng().range(0..WORDS.len())];
        text.push(' ');
    }
    text.truncate(cx.scale());
    text
}

#[case(
    id = "search",
    input = prose,
    scales = [64, 1_024, 16_384, 262_144],
    bytes = |text| text.len()
)]
fn std(text: &str) -> usize {
    text.matches(NEEDLE).count()
}

#[case(against = std)]
fn windows(text: &str) -> usize {
    text.as_bytes()
        .windows(NEEDLE.len())
        .filter(|window| *window == NEEDLE.as_bytes())
        .count()
}

#[case(against = std)]
fn horspool(text: &str) -> usize {
    let (text, needle) = (text.as_bytes(), NEEDLE.as_bytes());
    let mut skips = [needle.len() as u8; 256];
    for (at, &byte) in needle[..needle.len() - 1].iter().enumerate() {
        skips[usize::from(byte)] = (needle.len() - 1 - at) as u8;
    }
    let (mut start, mut count) = (0, 0);
    while let Some(window) = text.get(start..start + needle.len()) {
        count += usize::from(window == needle);
        start += usize::from(skips[usize::from(window[needle.len() - 1])]);
    }
    count
}
