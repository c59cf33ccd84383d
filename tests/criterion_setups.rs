//! Tests that the Criterion drop-in does not repeat slow setup, and that sharing it changes no
//! result.

#![cfg(target_os = "linux")]

use mare_mark::model::{Event, StopReason};
use mare_mark_workspace::bench::{Bench, rows};
use mare_mark_workspace::command::CommandResult;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// Which builds a run compares.
#[derive(Clone, Copy)]
enum Builds {
    One,
    Same,
    CurrentIsEdited,
    BaselineIsEdited,
}

/// A finished run of the setup with some name.
struct Run {
    bench: Bench,
    rows: BTreeMap<String, Value>,
}

/// Copies the executable, and marks the copy as edited. Another process writes the file, because a
/// process that another test forked meanwhile would keep it open, and it could not be run.
fn edited_copy(bench: &Bench) -> PathBuf {
    let (copy, mut shell) = (bench.folder.join("edited"), Command::new("sh"));
    shell.args(["-c", r#"cp "$0" "$1" && printf edited >> "$1""#]);
    CommandResult::of(shell.arg(&bench.executable).arg(&copy)).assert_code(0);
    copy
}

impl Run {
    fn of(test: &str, setup: &str, builds: Builds, arguments: &[&str]) -> Self {
        let mut bench = Bench::new("criterion_setups", test);
        let original = bench.executable.clone();
        let baseline = match builds {
            Builds::One => None,
            Builds::Same => Some(original),
            Builds::BaselineIsEdited => Some(edited_copy(&bench)),
            Builds::CurrentIsEdited => {
                bench.executable = edited_copy(&bench);
                Some(original)
            }
        };
        let mut command = bench.command(&["--bench", "--output-format=json", "--discard-baseline"]);
        if let Some(baseline) = baseline {
            command.arg("--baseline-exe").arg(baseline);
        }
        let result = CommandResult::of(command.args(arguments).env("SETUP", setup));
        let rows = rows(&result.assert_code(0).stdout);
        Self { bench, rows }
    }

    /// How many times a setup has run, in all processes together.
    fn setups(&self) -> u64 {
        let file = self.bench.folder.join("setups");
        fs::metadata(file).unwrap().len()
    }

    fn microseconds(&self) -> Vec<f64> {
        let time = |row: &Value| row["time_ns"]["estimate"].as_f64().unwrap().round() / 1e3;
        self.rows.values().map(time).collect()
    }

    #[track_caller]
    fn assert_all(&self, pointer: &str, expected: &str) {
        assert!(!self.rows.is_empty());
        for row in self.rows.values() {
            assert_eq!(row.pointer(pointer).unwrap(), expected, "{row}");
        }
    }
}

const DECISION: &str = "/vs_build/decision";

#[test]
fn each_build_runs_its_setups_once_to_list_and_once_to_measure() {
    let run = Run::of("same", "many", Builds::Same, &[]);
    run.assert_all(DECISION, "equivalent");
    assert_eq!((run.rows.len(), run.setups()), (20, 2 * 2 * 20));
}

#[test]
fn the_setup_of_a_target_that_is_filtered_out_is_not_repeated_or_charged() {
    let run = Run::of("earlier", "earlier target", Builds::One, &["later"]);
    assert_eq!((run.microseconds(), run.setups()), (vec![10.0], 2));
    let is_clear =
        |it: &Event| matches!(it, Event::SeriesEnd(end) if end.stop == StopReason::Clear);
    assert!(run.bench.events().iter().any(is_clear));
}

#[test]
fn the_runs_of_main_that_confirm_a_change_serve_every_benchmark() {
    let run = Run::of("changed", "many", Builds::CurrentIsEdited, &[]);
    run.assert_all(DECISION, "slower");
    // Each build has a listing, a first series, and five rounds that confirm it.
    assert!(run.setups() <= 2 * (1 + 1 + 5) * 20, "{}", run.setups());
}

#[test]
fn the_luck_of_one_run_of_main_is_not_a_verdict() {
    let run = Run::of("unlucky", "unlucky", Builds::Same, &[]);
    run.assert_all(DECISION, "equivalent");
    let events = run.bench.events();
    let series = events.iter().filter(|it| matches!(it, Event::SeriesEnd(_)));
    assert_eq!((series.count(), run.microseconds()), (2, vec![10.0]));
}

#[test]
fn the_exclusive_schedule_shares_no_setup_when_it_is_asked_for() {
    let run = Run::of("asked", "unlucky", Builds::One, &["--schedule=exclusive"]);
    let events = run.bench.events();
    let workers = events.iter().filter(|it| matches!(it, Event::Pool(_)));
    assert_eq!(run.setups(), 1 + workers.count() as u64);
}

#[test]
fn the_functions_of_a_group_share_one_table() {
    let run = Run::of("one-table", "one table", Builds::Same, &[]);
    run.assert_all(DECISION, "equivalent");
    run.assert_all("/schedule", "interleaved");
    assert_eq!(run.setups(), 2 * 2);
}

#[test]
fn functions_with_a_table_each_are_not_alive_together() {
    let run = Run::of(
        "tables",
        "a table each",
        Builds::One,
        &["--quick", "--budget=0.02"],
    );
    run.assert_all("/schedule", "exclusive");
    assert_eq!(run.microseconds(), [10.0; 5]);
}

#[test]
fn copying_shared_pages_is_not_timed() {
    let run = Run::of("written", "written table", Builds::One, &[]);
    assert_eq!(run.microseconds(), [10.0]);
}

#[test]
fn setup_with_a_thread_is_repeated_outside_the_budget() {
    let run = Run::of("thread", "thread", Builds::One, &["--budget=2"]);
    assert_eq!(run.microseconds(), [10.0]);
    let is_clear =
        |it: &Event| matches!(it, Event::SeriesEnd(end) if end.stop == StopReason::Clear);
    assert!(run.bench.events().iter().any(is_clear));
}

#[test]
fn setups_that_cannot_exist_together_are_still_measured_and_compared() {
    for setup in ["lock", "one file", "removed files"] {
        let run = Run::of(setup, setup, Builds::CurrentIsEdited, &[]);
        assert_eq!(run.microseconds(), [20.0, 60.0], "{setup}");
        run.assert_all(DECISION, "slower");
    }
}

#[test]
fn slow_calls_share_a_setup_only_if_it_has_written_nothing() {
    let run = Run::of("slow-calls", "slow calls", Builds::Same, &["--budget=0.05"]);
    run.assert_all("/schedule", "exclusive");
    let runs_of_main = fs::read_dir(run.bench.folder.join("runs")).unwrap();
    assert_eq!(runs_of_main.count(), 2 * 2);

    let setup = "one file, slow calls";
    let run = Run::of("slow-file", setup, Builds::One, &["--budget=0.05"]);
    assert_eq!(run.microseconds(), [10_000.0, 30_000.0]);
}

#[test]
fn a_baseline_that_takes_over_ten_seconds_to_start_is_compared() {
    let run = Run::of("start", "slow start", Builds::BaselineIsEdited, &[]);
    run.assert_all(DECISION, "equivalent");
}
