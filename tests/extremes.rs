//! Tests a real bench executable under extreme conditions: times of zero or without end, little
//! memory, few files, a full disk, and plans and texts over the size limits.

#![cfg(target_os = "linux")]

use mare_mark_workspace::bench::{Bench, rows};
use mare_mark_workspace::command::CommandResult;
use std::fs;
use std::process::Command;

fn bench(test: &str) -> Bench {
    Bench::new("extremes", test)
}

/// Returns a command that measures with at most 512 MiB of memory, 200 open files and a minute of
/// CPU time for each process. `more_limits` is shell code that sets further limits.
fn with_limits(bench: &Bench, more_limits: &str, arguments: &[&str]) -> Command {
    let (plain, mut shell) = (bench.measuring(arguments), Command::new("sh"));
    let script = format!(
        r#"set -e; ulimit -v 524288; ulimit -n 200; ulimit -t 60; {more_limits} exec "$0" "$@""#
    );
    shell
        .arg("-c")
        .arg(script)
        .arg(plain.get_program())
        .args(plain.get_args())
        .current_dir(&bench.folder);
    for (name, value) in plain.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell.env("MARE_MARK_OUTPUT_FORMAT", "json");
    shell
}

#[test]
fn a_time_of_zero_gets_a_warning_and_an_impossible_time_fails() {
    let bench = bench("times");
    let rows = bench.rows(&["^(empty|zero_time|max_time|signed)"], 1);
    assert!(
        rows["max_time"]["reason"]
            .as_str()
            .unwrap()
            .contains("too long to be a time")
    );
    assert!(rows["empty"]["time_ns"]["estimate"].is_f64());
    for row in ["zero_time/0", "zero_time/1000"].map(|name| &rows[name]) {
        assert!(
            row["time_ns"]["estimate"] == 0.0 && row["warnings"].to_string().contains("at_floor"),
            "{row}"
        );
    }
    let scales: Vec<_> = bench
        .results()
        .cases
        .pop()
        .unwrap()
        .benchmarks
        .into_iter()
        .flat_map(|row| row.scale)
        .collect();
    assert_eq!(scales, ["-1", "64", "2", "10"]);

    let plots = fs::read_dir(bench.home.join("plots"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for path in plots.chain([bench.record(), bench.home.join("report.html")]) {
        let text = fs::read_to_string(&path).unwrap();
        let mut words = text.split(|c: char| !c.is_alphabetic());
        assert!(
            !words.any(|word| matches!(word, "NaN" | "inf")),
            "{}",
            path.display()
        );
    }
}

#[test]
fn large_values_and_open_files_are_held_a_few_at_a_time() {
    let result = CommandResult::of(&mut with_limits(
        &bench("held"),
        "",
        &["^(large|file)_", "--budget", "0.2"],
    ))
    .assert_code(0);
    assert_eq!(
        rows(&result.stdout)
            .values()
            .filter(|row| row["time_ns"].is_object())
            .count(),
        4
    );
}

#[test]
fn a_case_leaves_nothing_to_the_next_and_an_async_one_stays_on_its_runtime() {
    assert_eq!(bench("apart").rows(&["leak", "one_runtime"], 0).len(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_suite_is_built_once_for_all_its_tests_and_each_still_has_a_process() {
    let bench = bench("large");
    fs::write(bench.folder.join("builders"), "").unwrap();
    let mut test = bench.command(&["^planned", "leak"]);
    let result = CommandResult::of(test.env("PLAN", "120 1 0")).assert_code(0);
    assert!(
        result.stdout.contains("ok. 122 passed"),
        "{}",
        result.stdout
    );
    // These are the supervisor, and the process that the workers are forked from.
    assert_eq!(fs::read(bench.folder.join("builders")).unwrap(), b"..");
}

#[test]
fn a_changed_input_is_incomparable_and_no_regression() {
    let bench = bench("resized");
    fs::hard_link(&bench.executable, bench.folder.join("edited")).unwrap();
    let rows = bench.rows(&["resized", "--baseline-exe", "edited"], 0);
    let comparison = &rows["resized/1"]["vs_build"];
    assert!(
        comparison["decision"] == "incomparable" && comparison["delta_pct"].is_null(),
        "{comparison}"
    );
    assert!(
        comparison["reason"]
            .as_str()
            .unwrap()
            .starts_with("the input changed")
    );
}

#[test]
fn every_text_from_user_code_is_cut_to_the_limit() {
    let bench = bench("verbose");
    let rows = rows(
        &CommandResult::of(&mut with_limits(&bench, "", &["^verbose"]))
            .assert_code(1)
            .stdout,
    );
    let statuses: Vec<_> = rows.values().map(|row| &row["status"]).collect();
    assert_eq!(statuses, ["unsupported", "crashed", "invalid", "ok"]);
    for line in fs::read_to_string(bench.record()).unwrap().lines() {
        let event: serde_json::Value = line.parse().unwrap();
        for text in event
            .as_object()
            .unwrap()
            .values()
            .filter_map(|value| value.as_str())
        {
            assert!(
                text.len() < 1_000 || (text.len() <= 64 << 10 && text.contains("[cut]")),
                "{line:.200}"
            );
        }
    }
}

#[test]
fn a_plan_past_a_limit_is_refused_by_name_and_leaves_no_record() {
    let bench = bench("plans");
    for (plan, message) in [
        (
            &*format!("1 {} 0", usize::MAX),
            "past the limit of 100000 benchmarks",
        ),
        (
            "1 1 65536",
            "longer than the limit of 64 KiB; name it with `labeled`",
        ),
        ("3 50 60000", "limit of 16 MiB; measure fewer at once"),
    ] {
        CommandResult::of(with_limits(&bench, "", &["^planned"]).env("PLAN", plan))
            .assert_code(2)
            .assert_stderr(message);
    }
    assert_eq!(fs::read_dir(bench.home.join("runs")).unwrap().count(), 0);
}

#[test]
fn a_write_that_fails_is_named_and_harms_nothing() {
    let bench = bench("full");
    bench.rows(&["signed/2", "--save-baseline", "main"], 0);
    let (record, report) = (bench.record(), bench.home.join("report.html"));
    let earlier = [&record, &report].map(|path| fs::read(path).unwrap());
    // The limit on file size is in blocks of 512 bytes. The three limits leave room for nothing,
    // for part of the record, and for everything but the kept executable.
    for (blocks, place) in [(0, "runs"), (9, "runs"), (4_000, "builds")] {
        let limit = format!("trap '' XFSZ; ulimit -f {blocks};");
        if place == "builds" {
            assert_eq!(
                [&record, &report].map(|path| fs::read(path).unwrap()),
                earlier
            );
            // A copy that is already kept would only be linked to, which needs no room.
            for kept in ["baselines", "builds"] {
                fs::rename(bench.home.join(kept), bench.folder.join(kept)).unwrap();
            }
        }
        let result = CommandResult::of(&mut with_limits(
            &bench,
            &limit,
            &["signed/2", "--save-baseline", "main"],
        ))
        .assert_code(1);
        result.assert_stderr(&format!(
            "error: cannot write {}",
            bench.home.join(place).display()
        ));
    }
    let mut folders = fs::read_dir(bench.home.join("builds")).unwrap();
    assert_eq!(
        fs::read_dir(folders.next().unwrap().unwrap().path())
            .unwrap()
            .count(),
        0
    );
    assert_eq!(fs::read(&record).unwrap(), earlier[0]);
}
