//! Tests, with real worker processes, benchmarks that short interleaved batches would measure wrongly.

use mare_mark_workspace::bench::{Bench, executable};
use serde_json::Value;
use std::collections::BTreeMap;

/// Measures the benchmarks that match `filter` against the same executable. The budget is large so that
/// a slow machine skips no step. All times are exact, so the run still ends at the first look.
fn measure(test: &str, filter: &str) -> BTreeMap<String, Value> {
    let name = "criterion_interference";
    let baseline = executable(name).to_str().unwrap();
    let options = [filter, "--budget=10", "--baseline-exe", baseline];
    let rows = Bench::new(name, test).rows(&options, 0);
    for (name, row) in &rows {
        assert_eq!(row["vs_build"]["decision"], "equivalent", "{name}");
    }
    rows
}

fn nanoseconds(row: &Value) -> f64 {
    row["time_ns"]["estimate"].as_f64().unwrap()
}

#[test]
fn a_timer_gets_batches_that_are_long_enough_for_it() {
    let rows = measure("timers", "^timer/");
    assert!((40.0..41.2).contains(&nanoseconds(&rows["timer/start-up"])));
    assert_eq!(nanoseconds(&rows["timer/split"]).round(), 30_000.0);
    assert_eq!(rows["timer/split"]["schedule"], "interleaved");
    // Its first batch has 13 calls, of which it times 12.
    assert_eq!(nanoseconds(&rows["timer/rounding"]).round(), 4_500.0);

    let constant = &rows["timer/constant"];
    assert_eq!(nanoseconds(constant).round(), 25_000.0);
    assert_eq!(constant["warnings"][0]["kind"], "ignores_count");
}

#[test]
fn workers_that_share_a_file_or_a_lock_are_never_alive_together() {
    for group in ["file", "refusing", "waiting"] {
        let rows = measure(group, &format!("^{group}/"));
        for (name, ns) in [("cheap", 1_000.0), ("dear", 9_000.0)] {
            let row = &rows[&format!("{group}/{name}")];
            assert_eq!(nanoseconds(row).round(), ns, "{row}");
            assert_eq!(row["schedule"], "exclusive", "{row}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn workers_that_need_much_memory_are_never_alive_together() {
    let rows = measure("large", "^large/");
    assert_eq!(rows.len(), 5);
    assert!(rows.values().all(|row| row["schedule"] == "exclusive"));
}

#[test]
#[cfg(target_os = "linux")]
fn workers_that_write_files_are_never_alive_together() {
    // The system counts only writes to a disk, and the tests' folder may be in memory.
    let counters = || std::fs::read_to_string("/proc/thread-self/io").unwrap_or_default();
    let written = || counters().lines().nth(5).map(str::to_owned);
    let before = written();
    let folder = Bench::new("criterion_interference", "probe").folder;
    std::fs::write(folder.join("probe"), "text").unwrap();
    if written() == before {
        return eprintln!("skipped: writes to this folder are not counted");
    }
    let rows = measure("similar", "^similar/");
    assert_eq!(nanoseconds(&rows["similar/cheap"]).round(), 1_000.0);
    assert_eq!(nanoseconds(&rows["similar/dear"]).round(), 1_100.0);
}

#[test]
#[cfg(target_os = "linux")]
fn builds_run_at_once_only_if_their_calls_never_block() {
    use mare_mark_workspace::bench::rows;
    use mare_mark_workspace::command::CommandResult;

    let name = "criterion_interference";
    let baseline = executable(name).to_str().unwrap();
    let bench = Bench::new(name, "concurrent");
    let line = "^long/ --schedule=concurrent --budget=0.5 --output-format=json --show-output";
    let mut options: Vec<&str> = line.split(' ').collect();
    options.extend(["--baseline-exe", baseline]);
    let output = CommandResult::of(&mut bench.measuring(&options)).assert_code(0);
    let rows = rows(&output.stdout);
    assert_eq!(rows["long/works"]["schedule"], "concurrent");
    assert_ne!(rows["long/sleeps"]["schedule"], "concurrent");

    let calls: Vec<[u64; 3]> = output
        .stderr
        .lines()
        .filter_map(|line| {
            let numbers = line.trim().strip_prefix("call ")?.split(' ');
            let numbers: Option<Vec<u64>> = numbers.map(|it| it.parse().ok()).collect();
            numbers?.try_into().ok()
        })
        .collect();
    let overlap = |a: &[u64; 3], b: &[u64; 3]| a[0] != b[0] && a[1] < b[2] && b[1] < a[2];
    assert!(calls.iter().any(|a| calls.iter().any(|b| overlap(a, b))));
}
