//! Tests wrong, crashing and hanging code in real worker processes: which function is blamed, how
//! the input is shrunk, and how the failure is replayed.
#![cfg(unix)]

use mare_mark::model::{Role, ValidationFailure};
use mare_mark_workspace::bench::Bench;
use mare_mark_workspace::command::CommandResult;

/// The scales of the `faults` executable. Each is a way to fail, and is listed with the status that
/// it must get and a word that its reason must contain.
const FAULTS: [(&str, &str, &str); 6] = [
    ("Panic", "crashed", "on purpose"),
    ("Abort", "crashed", "SIGABRT"),
    ("Segfault", "crashed", "SIGSEGV"),
    ("Overflow", "crashed", "stack"),
    ("Exit", "crashed", "exit"),
    ("Hang", "timeout", "2"),
];

fn failures(bench: &Bench) -> Vec<ValidationFailure> {
    bench
        .results()
        .cases
        .into_iter()
        .flat_map(|case| case.failures)
        .collect()
}

fn replay(bench: &Bench, failure: &ValidationFailure) -> std::process::Command {
    bench.command(&[
        "--replay",
        failure.replay_arguments.last().unwrap(),
        "--bench",
    ])
}

/// Runs a case of `faults`. At every scale, the `failing` must fail, the failure must be blamed on
/// the `culprit`, and the `others` must still be timed.
fn assert_contained(case: &str, culprit: Role, failing: &[&str], others: &[&str]) -> Bench {
    let bench = Bench::new("faults", case);
    let rows = bench.rows(&[&format!("^{case}/")], 1);
    let failures = failures(&bench);
    for (fault, status, cause) in FAULTS {
        for name in failing {
            let row = &rows[&format!("{case}/{name}/{fault}")];
            assert_eq!(
                (row["status"].as_str(), row["validation"].as_str()),
                (Some(status), Some("failed")),
                "{row}"
            );
            assert!(
                row.get("time_ns")
                    .or(row.get("vs_implementation"))
                    .is_none(),
                "{row}"
            );
        }
        for other in others {
            let row = &rows[&format!("{case}/{other}/{fault}")];
            assert!(
                row["status"] == "ok" && row["time_ns"]["estimate"].is_f64(),
                "{row}"
            );
        }
        let at_scale: Vec<_> = failures
            .iter()
            .map(|f| &f.validation)
            .filter(|found| found.scale.as_deref() == Some(fault))
            .collect();
        assert_eq!(
            at_scale.len(),
            failing.len().max(1),
            "{fault}: {at_scale:?}"
        );
        for found in at_scale {
            assert_eq!(found.culprit, culprit, "{found:?}");
            assert!(found.reason.as_ref().unwrap().contains(cause), "{found:?}");
            assert!(
                found.stderr.as_ref().unwrap().contains("last words"),
                "{found:?}"
            );
        }
    }
    // Hangs are not replayed here, because each would only add the wait for its timeout.
    for failure in failures
        .iter()
        .filter(|failure| failure.validation.scale.as_deref() != Some("Hang"))
    {
        CommandResult::of(&mut replay(&bench, failure)).assert_code(1);
        CommandResult::of(replay(&bench, failure).env("FIXED", "1")).assert_code(0);
    }
    bench
}

#[test]
fn an_implementation_that_crashes_leaves_the_others_checked_and_timed() {
    let bench = assert_contained(
        "implementation",
        Role::Implementation,
        &["fails"],
        &["before", "after"],
    );
    let results = bench.results();
    let after = results.benchmark("implementation/after/Hang").unwrap();
    assert!(
        after.validation == mare_mark::analysis::Checked::Passed
            && after.vs_implementation.is_some()
    );
}

#[test]
fn a_crash_in_the_middle_of_timing_is_contained_too() {
    assert_contained(
        "timing",
        Role::Implementation,
        &["fails_later"],
        &["steady"],
    );
}

#[test]
fn a_fixture_is_blamed_for_its_own_crash_even_while_timing() {
    assert_contained(
        "fixture",
        Role::Fixture,
        &["at_once", "later"],
        &["stateless"],
    );
}

#[test]
fn an_oracle_that_crashes_fails_the_run_and_leaves_its_case_unchecked() {
    let bench = assert_contained("oracle", Role::Oracle, &[], &["checked"]);
    assert!(
        bench
            .results()
            .benchmarks()
            .all(|row| row.validation == mare_mark::analysis::Checked::Unchecked)
    );
}

#[test]
fn a_generator_that_crashes_fails_only_its_scale() {
    assert_contained("generator", Role::Generator, &["gets_no_input"], &[]);
}

#[test]
fn the_example_shrinks_every_failure_to_one_element_and_times_the_rest() {
    let bench = Bench::new("failures", "all");
    let shown = CommandResult::of(&mut bench.measuring(&[]))
        .assert_code(1)
        .stdout;
    let failures = failures(&bench);
    let mut found: Vec<_> = failures
        .iter()
        .map(|f| {
            (
                f.name.as_deref().unwrap(),
                f.minimal_input.as_deref().unwrap(),
            )
        })
        .collect();
    found.sort_unstable();
    let names = ["crashes", "hangs", "panics", "wrong"].map(|name| format!("total/{name}/100000"));
    let minimal_inputs = ["[65536]", "[65536]", "[1000]", "[65536]"];
    assert_eq!(
        found,
        names
            .iter()
            .map(String::as_str)
            .zip(minimal_inputs)
            .collect::<Vec<_>>()
    );
    let timed: Vec<String> = bench
        .results()
        .benchmarks()
        .filter(|row| row.time_ns.is_some())
        .map(|row| row.name.clone())
        .collect();
    assert_eq!(timed, ["total/right/100000"]);
    for text in ["[65536]", "giving up on 65536", "--replay"] {
        assert!(shown.contains(text), "no {text:?} in:\n{shown}");
    }
    let hang = failures
        .iter()
        .find(|failure| failure.validation.implementation == "hangs")
        .unwrap();
    assert_eq!(hang.replay_timeout_ms, Some(1_000));
    CommandResult::of(&mut replay(&bench, hang)).assert_code(1);
}

#[test]
fn a_benchmark_selected_alone_is_still_checked_and_replay_reruns_the_minimal_input() {
    let bench = Bench::new("faults", "alone");
    let rows = bench.rows(&["--exact", "sum/forwards/1000"], 0);
    assert_eq!(
        (rows.len(), rows["sum/forwards/1000"]["validation"].as_str()),
        (1, Some("passed"))
    );

    assert_eq!(
        bench.rows(&["--exact", "sum/skips_700/1000"], 1)["sum/skips_700/1000"]["status"],
        "invalid"
    );
    let failure = failures(&bench).remove(0);
    let found = &failure.validation;
    assert_eq!(
        [&failure.minimal_input, &found.expected, &found.actual].map(Option::as_deref),
        [Some("[700]"), Some("700"), Some("0")]
    );
    assert!(
        failure.original_fingerprint != failure.minimal_fingerprint
            && !failure.shrink_path.is_empty()
    );
    CommandResult::of(&mut replay(&bench, &failure)).assert_code(1);
    CommandResult::of(replay(&bench, &failure).env("FIXED", "1")).assert_code(0);
    CommandResult::of(replay(&bench, &failure).env("REGENERATED", "1"))
        .assert_code(2)
        .assert_stderr("can no longer be made");
}

#[test]
fn test_mode_fails_on_wrong_code_and_saves_nothing() {
    let bench = Bench::new("faults", "test-mode");
    assert!(
        CommandResult::of(&mut bench.command(&["^sum/"]))
            .assert_code(1)
            .stdout
            .contains("[700]")
    );
    assert!(!bench.home.exists());
}

#[test]
fn a_backtrace_shows_the_users_frames_unless_it_is_asked_for_in_full() {
    let bench = Bench::new("faults", "backtrace");
    let shown = |style| {
        let mut command = bench.command(&["--exact", "implementation/fails/Panic"]);
        CommandResult::of(command.env("RUST_BACKTRACE", style))
            .assert_code(1)
            .stdout
    };
    let short = shown("1");
    assert!(
        short.contains(": fails\n") && !short.contains("mare_mark_core/src/"),
        "{short}"
    );
    assert!(shown("full").contains("lines are only in the record"));
}

#[test]
fn an_unchecked_err_and_a_generator_that_does_not_repeat_get_warnings() {
    let rows = Bench::new("faults", "warnings").rows(&["returns_err", "set_size"], 0);
    let warns = |name: &str, text: &str| rows[name]["warnings"].to_string().contains(text);
    assert!(
        warns("returns_err", "returned `Err`") && warns("set_size", "fingerprint ="),
        "{rows:?}"
    );
}
