//! Which code the drop-in runs and times, and what it makes of the times.

use crate::executable::{bench, edit, log, microseconds};
use mare_mark::model::Event;
use mare_mark_workspace::command::CommandResult;
use std::fs;

#[test]
fn each_timing_loop_times_the_same_code_as_in_criterion() {
    let (bench, _lock) = bench("criterion_suite", "loops");
    let rows = bench.rows(&["^clock/"], 0);
    assert_eq!(rows.len(), 13);
    for (name, row) in rows {
        assert_eq!(
            microseconds(&row),
            name.rsplit(' ').next().unwrap().parse::<f64>().unwrap(),
            "{name}"
        );
    }
}

#[test]
fn names_are_criterions_and_reach_the_right_closure() {
    let (bench, _lock) = bench("criterion_suite", "names");
    let rows = bench.rows(&["^(text|twin|old|funs|one)"], 0);
    let found: Vec<_> = rows
        .iter()
        .map(|(name, row)| format!("{name}={}", microseconds(row)))
        .collect();
    assert_eq!(
        found,
        [
            "funs/f=6",
            "old/4=4",
            "old/5=5",
            "one=7",
            "text/abc=3",
            "twin=1",
            "twin #2=2"
        ]
    );

    let listed = CommandResult::of(&mut bench.command(&["--list", "--format", "terse", "life"]))
        .assert_code(0);
    assert_eq!(
        listed.assert_stderr("noise from main").stdout,
        "life/first: benchmark\nlife/second: benchmark\n"
    );
    assert_eq!(log(&bench), "");
}

#[test]
fn a_group_is_ranked_and_compared_with_the_build_before() {
    let (mut bench, _lock) = bench("criterion_suite", "verdicts");
    let before = bench.rows(&["^sum|last of two", "-s", "old", "--fewest-rounds=8"], 0);
    let wide = &before["sum/wide/2"];
    assert_eq!(
        [
            &wide["vs_implementation"]["against"],
            &wide["vs_implementation"]["decision"]
        ],
        ["plain", "faster"]
    );
    assert_eq!(wide["validation"], "unchecked");

    edit(&mut bench);
    let after = bench.rows(&["^sum|last of two", "--fewest-rounds=8"], 0);
    let decisions = ["sum/plain/1", "sum/wide/1", "sum/wide/2"]
        .map(|name| &after[name]["vs_build"]["decision"]);
    assert_eq!(decisions, ["equivalent", "slower", "incomparable"]);
    let code = |name: &str| &after[name]["vs_build"]["code"];
    assert_eq!(code("clock/last of two 10"), code("sum/plain/1"));

    let gated = [
        "sum/wide/1",
        "--fewest-rounds=8",
        "--fail-on-regression",
        "--baseline-lenient",
        "old",
    ];
    bench.rows(&gated, 3);
    let tolerant = bench.rows(
        &[
            "sum/wide/1",
            "--fewest-rounds=8",
            "-b",
            "old",
            "--noise-threshold",
            "0.9",
        ],
        0,
    );
    assert_eq!(tolerant["sum/wide/1"]["vs_build"]["decision"], "equivalent");
}

#[test]
fn a_worker_calls_one_closure_once_and_cleans_up() {
    let (bench, _lock) = bench("criterion_suite", "lives");
    CommandResult::of(&mut bench.command(&["--exact", "life/second"])).assert_code(0);
    assert_eq!(log(&bench), "before life/second\nafter life/second\n");

    fs::remove_file(bench.folder.join("log")).unwrap();
    bench.rows(&["life/first"], 0);
    let workers = bench
        .events()
        .iter()
        .filter(|event| matches!(event, Event::Pool(_)))
        .count();
    assert_eq!(
        log(&bench),
        "before life/first\nafter life/first\n".repeat(workers)
    );
    let mut files = fs::read_dir(&bench.folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    assert!(!files.any(|name| name.to_string_lossy().starts_with("scratch")));
}

#[test]
fn what_cannot_be_measured_fails_by_name_and_the_rest_carries_on() {
    let (bench, _lock) = bench("criterion_suite", "faults");
    let rows = bench.rows(&["^fault/"], 1);
    assert_eq!(microseconds(&rows["fault/works"]), 1.0);
    let events = bench.events();
    let causes = [
        ("never", "without calling `iter`"),
        ("blocking_setup", "use `to_async(..).iter_custom`"),
        ("setup", "no input"),
        ("routine", "no result"),
        ("exit", "7"),
    ];
    for (name, cause) in causes.map(|(name, cause)| (format!("fault/{name}"), cause)) {
        assert!(
            rows[&name]["status"] == "crashed" && rows[&name]["time_ns"].is_null(),
            "{name}"
        );
        let reason = events.iter().find_map(|event| match event {
            Event::ValidationFailure(it) if it.name.as_ref() == Some(&name) => {
                it.validation.reason.as_ref()
            }
            _ => None,
        });
        assert!(reason.unwrap().contains(cause), "{name}: {reason:?}");
    }
}
