//! Shows how failures are reported. One implementation is right, and the others give a wrong
//! result, panic, crash and hang. Only the right one gets a time, and each failing input is shrunk
//! to the one element that causes the failure.
//!
//! Run it with `cargo run --release --example failures -- --bench`. It exits with 1.

use mare_mark::{Context, case, generator, oracle};

mare_mark::main!();

/// Generates readings below 1,000, and a single large one from a faulty sensor.
#[generator(id = "readings", version = 1)]
fn readings(cx: &mut Context) -> Vec<u32> {
    let mut readings: Vec<u32> = (0..cx.scale()).map(|_| cx.rng().range(0..1_000)).collect();
    readings[cx.scale() / 3] = 70_000;
    readings
}

#[case(id = "total", input = readings, scales = [100_000], timeout = 1)]
fn right(readings: &[u32]) -> u64 {
    readings.iter().map(|&reading| u64::from(reading)).sum()
}

#[oracle(of = right)]
fn widened(readings: &[u32]) -> u64 {
    readings
        .iter()
        .map(|&reading| u128::from(reading))
        .sum::<u128>() as u64
}

#[case(against = right)]
fn wrong(readings: &[u32]) -> u64 {
    readings
        .iter()
        .map(|&reading| u64::from(reading as u16))
        .sum()
}

#[case(against = right)]
fn panics(readings: &[u32]) -> u64 {
    let mut counts = [0u64; 1_000];
    readings
        .iter()
        .for_each(|&reading| counts[reading as usize] += 1);
    (0..)
        .zip(counts)
        .map(|(reading, count)| reading * count)
        .sum()
}

#[case(against = right)]
fn crashes(readings: &[u32]) -> u64 {
    if let Some(reading) = readings.iter().find(|&&reading| reading > 65_535) {
        eprintln!("giving up on {reading}");
        std::process::abort();
    }
    right(readings)
}

#[case(against = right)]
fn hangs(readings: &[u32]) -> u64 {
    let mut ceiling = 1u16;
    while readings.iter().any(|&reading| reading > u32::from(ceiling)) {
        ceiling = std::hint::black_box(ceiling.saturating_mul(2));
    }
    right(readings)
}
