//! Tests that a comparison of builds says whether the code changed, and which function costs more.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use mare_mark::model::{Event, NoticeKind, Phase};
use mare_mark_workspace::bench::{Bench, executable, rows};
use mare_mark_workspace::command::CommandResult;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

const STYLES: [&str; 2] = ["editable_cases", "editable_criterion"];

/// The tests run one at a time, because Linux refuses to run a copy that a process which another test
/// has just forked still holds open for writing.
fn one_at_a_time() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Prepares a copy of the example `name` whose bytes `edit` has changed.
fn copy_of(name: &str, test: &str, edit: impl Fn(&mut Vec<u8>)) -> Bench {
    let mut bench = Bench::new(name, test);
    let mut bytes = fs::read(&bench.executable).unwrap();
    edit(&mut bytes);
    bench.executable = bench.folder.join("edited");
    fs::copy(executable(name), &bench.executable).unwrap();
    fs::write(&bench.executable, bytes).unwrap();
    bench
}

/// Prepares a copy in which the setting with this `tag` has been multiplied by `factor`.
fn edited(name: &str, test: &str, tag: &str, factor: u64) -> Bench {
    copy_of(name, test, |bytes| {
        let mut words = bytes.chunks_exact(8);
        let start = 8 * words.position(|it| it == tag.as_bytes()).unwrap() + 8;
        let value = u64::from_le_bytes(bytes[start..start + 8].try_into().unwrap());
        bytes[start..start + 8].copy_from_slice(&(value * factor).to_le_bytes());
    })
}

/// Compares with the unedited example, and returns each benchmark's `vs_build`.
fn compare(
    bench: &Bench,
    name: &str,
    options: &str,
    variables: &[&str],
) -> BTreeMap<String, Value> {
    let mut command = bench.measuring(&options.split(' ').collect::<Vec<_>>());
    command
        .args(["--output-format=json", "--baseline-exe"])
        .arg(executable(name));
    command.envs(variables.iter().map(|it| (it, "1")));
    let all = rows(&CommandResult::of(&mut command).assert_code(0).stdout);
    all.into_iter()
        .map(|(name, row)| (name, row["vs_build"].clone()))
        .collect()
}

fn unexplained(bench: &Bench) -> Vec<String> {
    let notices = bench.results().notices.into_iter();
    notices
        .filter(|it| it.kind == NoticeKind::Unexplained)
        .map(|it| it.message)
        .collect()
}

#[test]
fn only_the_benchmarks_that_reach_an_edit_have_changed_code() {
    let _lock = one_at_a_time();
    for (name, variables) in [
        (STYLES[0], &[][..]),
        (STYLES[1], &[]),
        (STYLES[1], &["SLOW_SETUP"]),
    ] {
        let bench = edited(name, "reach", "<steps> ", 2);
        // The budget must allow the thousands of calls that `rarely` needs.
        let found = compare(&bench, name, "--no-explain --budget=0.1", variables);
        for changed in ["edited", "rarely", "on_a_thread"] {
            assert_eq!(found[changed]["code"], "changed", "{name} {changed}");
            assert_eq!(
                found[changed]["changed_functions"],
                json!([format!("{name}::editable::edited")])
            );
            assert!(found[changed]["causes"].is_null());
        }
        for same in ["untouched", "first"] {
            assert_eq!(found[same]["code"], "same", "{name} {same}");
        }
        assert_eq!(found["in_a_child"]["code"], "unknown");
        let reasons = unexplained(&bench);
        assert!(
            reasons.len() == 1 && reasons[0].contains("starts another process"),
            "{reasons:?}"
        );
    }
}

#[test]
fn setup_counts_as_code() {
    let _lock = one_at_a_time();
    for (name, variables) in [(STYLES[0], &[][..]), (STYLES[1], &["SLOW_SETUP"])] {
        let found = compare(
            &edited(name, "setup", "<length>", 2),
            name,
            "first untouched",
            variables,
        );
        assert_eq!(
            found["first"]["changed_functions"],
            json!([format!("{name}::editable::make_list")])
        );
        assert_eq!(found["untouched"]["code"], "same", "{name}");
    }
}

#[test]
fn the_first_cause_is_the_edited_function_and_the_record_gives_it_again() {
    let _lock = one_at_a_time();
    for name in STYLES {
        let bench = edited(name, "cause", "<steps> ", 20);
        let found = compare(&bench, name, "edited on_a_thread --fewest-rounds=8", &[]);
        for (benchmark, comparison) in &found {
            let cause = &comparison["causes"][0];
            assert_eq!(comparison["decision"], "slower", "{name} {benchmark}");
            assert_eq!(
                cause["function"],
                format!("{name}::editable::edited"),
                "{comparison}"
            );
            assert_eq!(cause["callee"], format!("{name}::editable::multiply"));
            assert_eq!(cause["code"], "changed");
            let row = bench.results().benchmark(benchmark).unwrap().clone();
            let share = cause["delta_ns"].as_f64().unwrap() / row.time_ns.unwrap().estimate;
            assert!((0.3..1.0).contains(&share), "{comparison}");
            assert_eq!(row.vs_build.unwrap().causes[0].function, cause["function"]);
        }
    }
}

/// The example `versions` reports its own times, and reads from the end of its file whether to be slow.
fn version(test: &str, word: &str) -> Bench {
    copy_of("versions", test, |bytes| {
        bytes.extend(format!("{word:64}").bytes())
    })
}

#[test]
fn the_same_code_is_equivalent_after_few_rounds_unless_the_clock_disagrees_twice() {
    let _lock = one_at_a_time();
    let bench = version("same", "slow");
    let found = compare(&bench, "versions", "steady work/1 --budget=60", &[]);
    let summary = |name: &str| ["decision", "basis", "code"].map(|it| found[name][it].clone());
    assert_eq!(summary("steady"), ["equivalent", "code", "same"]);
    assert_eq!(bench.results().benchmark("steady").unwrap().rounds, Some(3));
    assert_eq!(summary("work/1"), ["slower", "rounds", "same"]);
    let is_series_of_work =
        |event: &&Event| matches!(event, Event::SeriesEnd(end) if end.case == "work");
    assert_eq!(bench.events().iter().filter(is_series_of_work).count(), 2);
}

#[test]
fn the_baseline_leaves_the_rounds_once_the_code_has_decided_every_comparison_with_it() {
    let _lock = one_at_a_time();
    for (word, decision, expected_rounds) in
        [("", "equivalent", [5, 3]), ("slow", "slower", [10; 2])]
    {
        let bench = version("leaves", word);
        let found = compare(&bench, "versions", "pair --ignored --budget=60", &[]);
        assert_eq!(found["pair/slower"]["decision"], decision);
        let mut rounds = [BTreeSet::new(), BTreeSet::new()];
        for event in bench.events() {
            match event {
                Event::Observation(batch) if batch.phase == Phase::Confirmatory => {
                    rounds[batch.build].insert(batch.round);
                }
                _ => {}
            }
        }
        assert_eq!(rounds.map(|it| it.len()), expected_rounds, "{word}");
    }
}

#[test]
fn both_builds_get_long_batches_if_only_one_finds_that_it_needs_them() {
    let _lock = one_at_a_time();
    let bench = version("long", "prompt");
    let found = compare(
        &bench,
        "versions",
        "starts_threads --ignored --budget=1",
        &[],
    );
    assert_eq!(found["starts_threads"]["delta_pct"], 0.0);
    let time = bench.results().benchmark("starts_threads").unwrap().time_ns;
    assert!(time.unwrap().estimate < 42.0, "{time:?}");
}

#[test]
fn a_stripped_executable_keeps_its_verdicts_and_the_run_says_why_once() {
    let _lock = one_at_a_time();
    let bench = version("stripped", "");
    CommandResult::of(Command::new("strip").arg(&bench.executable)).assert_code(0);
    let mut bytes = fs::read(&bench.executable).unwrap();
    bytes.extend(format!("{:64}", "slow").bytes());
    fs::write(&bench.executable, bytes).unwrap();
    let found = compare(&bench, "versions", "work", &[]);
    for comparison in found.values() {
        assert_eq!(
            [&comparison["decision"], &comparison["code"]],
            ["slower", "unknown"]
        );
        assert!(comparison["causes"].is_null());
    }
    let reasons = unexplained(&bench);
    assert!(
        reasons.len() == 1 && reasons[0].contains("has no symbols"),
        "{reasons:?}"
    );
}
