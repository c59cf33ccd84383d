//! Tests that each benchmark gets its own peak memory, and that a change in it is shown.

#![cfg(target_os = "linux")]

use mare_mark_workspace::bench::{Bench, rows};
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::tool::mare_mark;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;

const MEBIBYTE: f64 = (1 << 20) as f64;

/// Measures with the variables in `environment`, and returns the rows. `mare-mark report` must give
/// the same rows from the record.
fn measure(
    bench: &Bench,
    arguments: &[&str],
    environment: &[(&str, &str)],
) -> BTreeMap<String, Value> {
    let mut command = bench.measuring(&["--output-format=json", "--fewest-rounds=1"]);
    command.args(arguments).envs(environment.iter().copied());
    let printed = CommandResult::of(&mut command).assert_code(0).stdout;
    assert_eq!(report(bench, "json"), printed);
    rows(&printed)
}

fn report(bench: &Bench, format: &str) -> String {
    let mut command = mare_mark(&bench.folder, &["report", "--output-format", format]);
    CommandResult::of(command.arg(bench.record()))
        .assert_code(0)
        .stdout
}

/// Asserts that the benchmark used `mebibytes`, besides what the program itself needs.
#[track_caller]
fn assert_peak(row: &Value, mebibytes: f64) {
    let peak = row["memory"]["peak_rss_bytes"].as_f64().unwrap() / MEBIBYTE;
    assert!((mebibytes..mebibytes + 28.0).contains(&peak), "{row}");
}

/// Compares a build in which `grows` uses 32 MiB with one in which it uses none.
fn assert_growth_is_shown(mut bench: Bench, environment: &[(&str, &str)]) {
    let baseline = format!("--baseline-exe={}", bench.executable.display());
    let grown = bench.folder.join("grown");
    fs::hard_link(&bench.executable, &grown).unwrap();
    bench.executable = grown;
    let rows = measure(&bench, &["grows|pair", &baseline], environment);
    for (name, row) in &rows {
        let delta = row["vs_build"]["peak_rss_delta_bytes"].as_f64();
        assert!(row["vs_build"].is_object(), "{row}");
        if name == "grows" {
            assert_peak(row, 32.0);
            assert!((24.0..40.0).contains(&(delta.unwrap() / MEBIBYTE)), "{row}");
        } else {
            assert_eq!(delta, None, "{row}");
        }
    }
    for format in ["pretty", "markdown"] {
        let text = report(&bench, format);
        assert_eq!(text.matches("peak memory rose by").count(), 1, "{text}");
    }
}

#[test]
fn a_case_counts_no_neighbour_oracle_or_pool() {
    let rows = measure(&Bench::new("memory", "own"), &[], &[]);
    for (name, mebibytes) in [
        ("pair/large", 64.0),
        ("pair/small", 0.0),
        ("pair/prepared", 64.0),
        ("judged", 0.0),
        ("pooled", 1.0),
    ] {
        assert_peak(&rows[name], mebibytes);
    }
}

#[test]
fn the_drop_in_counts_no_neighbour_batch_or_freed_setup() {
    for (test, environment, schedule) in [
        ("fresh", &[][..], "--schedule=interleaved"),
        ("forked", &[("SLOW_SETUP", "1")], "--schedule=interleaved"),
        ("slow", &[("SLOW_SETUP", "1")], "--schedule=exclusive"),
    ] {
        let bench = Bench::new("criterion_memory", test);
        let rows = measure(&bench, &[schedule], environment);
        for (name, mebibytes) in [("pair/large", 64.0), ("pair/small", 0.0), ("batched", 1.0)] {
            assert_peak(&rows[name], mebibytes);
        }
    }
}

#[test]
fn a_change_in_a_case_is_shown() {
    assert_growth_is_shown(Bench::new("memory", "change"), &[]);
}

#[test]
fn a_change_in_a_forked_worker_is_shown() {
    let bench = Bench::new("criterion_memory", "change");
    assert_growth_is_shown(bench, &[("SLOW_SETUP", "1")]);
}
