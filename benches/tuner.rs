//! Measures how well and how quickly the tuner finds a known optimum, and whether it claims a gain
//! among identical candidates.
//!
//! Run it with `cargo bench --bench tuner`. It starts copies of itself as an ordinary bench target,
//! for each seed.

use mare_mark::{BenchSpec, Case, Implementation, black_box, case};
use serde_json::Value;
use std::process::{Command, ExitCode};
use std::time::Instant;

const CANDIDATES: u64 = 500;
const SEEDS: u64 = 10;
/// How many candidates are measured as ordinary benchmarks, to estimate what measuring all of them
/// takes.
const SAMPLED_CANDIDATES: u64 = 20;
/// The variable that is set for the copies that this program starts.
const IS_CHILD: &str = "TUNER_BENCH_CHILD";

/// Returns the number of steps that a candidate takes. The best takes 2,000, and each next best
/// takes 0.4 % of that more, so six are within 2 % of the optimum. The ranks are scattered over the
/// candidates, and the baseline (candidate 0) has the middle rank.
fn steps(candidate: u64) -> u64 {
    2_000 + 8 * ((candidate * 193 + 250) % CANDIDATES)
}

/// Runs `steps` steps. Each depends on the one before, so the time is proportional to their number.
/// The result is the same for any number of steps.
#[inline(never)]
fn work(steps: u64, seed: u64) -> u64 {
    black_box((0..black_box(steps)).fold(seed, |x, _| {
        (x ^ (x >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }));
    seed
}

#[case(scales = [1], candidates = 0..CANDIDATES)]
fn known_optimum(candidate: &u64, seed: u64) -> u64 {
    work(steps(*candidate), seed)
}

#[case(scales = [1], candidates = 0..100)]
fn identical(_: &u64, seed: u64) -> u64 {
    work(2_000, seed)
}

fn with_sample(spec: BenchSpec) -> BenchSpec {
    let one = |candidate: u64| {
        Implementation::new(candidate.to_string(), move |&seed: &u64| {
            work(steps(candidate), seed)
        })
    };
    spec.case((0..SAMPLED_CANDIDATES).map(one).fold(
        Case::<u64, _, _>::of_scales("sample").scales([1]),
        Case::implementation,
    ))
}

mod harness {
    mare_mark::main!(spec = super::with_sample);

    pub fn run() -> std::process::ExitCode {
        main()
    }
}

/// Measures one case in a child process. Returns the last line of its output, and the seconds that
/// the process took.
fn measure(case: &str, seed: u64) -> (Value, f64) {
    let home = format!("{}/tuner", env!("CARGO_TARGET_TMPDIR"));
    let _ = std::fs::remove_dir_all(&home);
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(IS_CHILD, "1").env("MARE_MARK_HOME", home);
    command.args([
        "--bench",
        "--output-format=json",
        &format!("--seed={seed}"),
        &format!("^{case}/"),
    ]);
    let (started, output) = (Instant::now(), command.output().unwrap());
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let last = String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .last()
        .unwrap()
        .parse()
        .unwrap();
    (last, started.elapsed().as_secs_f64())
}

fn main() -> ExitCode {
    if std::env::var_os(IS_CHILD).is_some()
        || !std::env::args().any(|argument| argument == "--bench")
    {
        return harness::run();
    }
    let (mut hits, mut slowest, mut claims) = (0, 0.0f64, 0);
    for seed in 1..=SEEDS {
        let (tuning, seconds) = measure("known_optimum", seed);
        let choice = tuning["policy"]["choice"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        let excess_pct = (steps(choice) - 2_000) as f64 / 20.0;
        let (tuning, _) = measure("identical", seed);
        let verdicts = tuning["evidence"]["confirmations"].as_array().unwrap();
        let claims_gain = tuning["policy"]["choice"] != "0"
            || verdicts.iter().any(|it| it["decision"] == "faster");
        println!(
            "seed {seed}: {excess_pct:.1} % above the optimum in {seconds:.1} s; \
             false gain: {claims_gain}"
        );
        (hits, slowest, claims) = (
            hits + u64::from(excess_pct <= 2.0),
            slowest.max(seconds),
            claims + u64::from(claims_gain),
        );
    }
    let full = measure("sample", 1).1 * (CANDIDATES / SAMPLED_CANDIDATES) as f64;
    println!("within 2 % of the optimum: {hits} of {SEEDS} seeds");
    println!(
        "slowest search: {slowest:.1} s, {:.3} of the {full:.0} s that \
         {SAMPLED_CANDIDATES} candidates suggest for all",
        slowest / full
    );
    println!("gains claimed among identical candidates: {claims} of {SEEDS} seeds");
    if hits * 10 >= SEEDS * 9 && slowest * 5.0 <= full && claims == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
