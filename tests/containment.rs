//! Wrong, crashing and hanging code in real worker processes: blame, shrinking and replay.
#![cfg(unix)]

use mare_mark::model::{Role, ValidationFailure};
use mare_mark_workspace::bench::Bench;
use mare_mark_workspace::tool::Ran;

/// Each scale of the `faults` executable, with the status and a word of the cause that it must get.
const DEATHS: [(&str, &str, &str); 6] = [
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

/// Runs a case of `faults`, and asserts that the `victims` die each death by the `culprit`, and that the `others` live.
fn assert_contained(case: &str, culprit: Role, victims: &[&str], others: &[&str]) -> Bench {
    let bench = Bench::new("faults", case);
    let rows = bench.rows(&[&format!("^{case}/")], 1);
    let failures = failures(&bench);
    for (death, status, cause) in DEATHS {
        for victim in victims {
            let row = &rows[&format!("{case}/{victim}/{death}")];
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
            let row = &rows[&format!("{case}/{other}/{death}")];
            assert!(
                row["status"] == "ok" && row["time_ns"]["estimate"].is_f64(),
                "{row}"
            );
        }
        let here: Vec<_> = failures
            .iter()
            .map(|f| &f.validation)
            .filter(|found| found.scale.as_deref() == Some(death))
            .collect();
        assert_eq!(here.len(), victims.len().max(1), "{death}: {here:?}");
        for found in here {
            assert_eq!(found.culprit, culprit, "{found:?}");
            assert!(found.reason.as_ref().unwrap().contains(cause), "{found:?}");
            assert!(
                found.stderr.as_ref().unwrap().contains("last words"),
                "{found:?}"
            );
        }
    }
    // A hang would only add its timeout.
    for failure in failures
        .iter()
        .filter(|failure| failure.validation.scale.as_deref() != Some("Hang"))
    {
        Ran::of(&mut replay(&bench, failure)).exited(1);
        Ran::of(replay(&bench, failure).env("FIXED", "1")).exited(0);
    }
    bench
}

#[test]
fn an_implementation_that_dies_leaves_the_others_checked_and_timed() {
    let bench = assert_contained(
        "implementation",
        Role::Implementation,
        &["dies"],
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
fn a_death_in_the_middle_of_timing_is_contained_too() {
    assert_contained("timing", Role::Implementation, &["tires"], &["steady"]);
}

#[test]
fn a_fixture_is_blamed_for_its_own_death_even_while_timing() {
    assert_contained(
        "fixture",
        Role::Fixture,
        &["at_once", "later"],
        &["stateless"],
    );
}

#[test]
fn an_oracle_that_dies_fails_the_run_and_leaves_its_case_unchecked() {
    let bench = assert_contained("oracle", Role::Oracle, &[], &["judged"]);
    assert!(
        bench
            .results()
            .benchmarks()
            .all(|row| row.validation == mare_mark::analysis::Checked::Unchecked)
    );
}

#[test]
fn a_generator_that_dies_takes_only_its_scale() {
    assert_contained("generator", Role::Generator, &["starved"], &[]);
}

#[test]
fn the_example_shrinks_every_failure_to_one_element_and_times_the_rest() {
    let bench = Bench::new("failures", "all");
    let shown = Ran::of(&mut bench.measuring(&[])).exited(1).stdout;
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
    let least = ["[65536]", "[65536]", "[1000]", "[65536]"];
    assert_eq!(
        found,
        names
            .iter()
            .map(String::as_str)
            .zip(least)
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
    Ran::of(&mut replay(&bench, hang)).exited(1);
}

#[test]
fn one_selected_alone_is_still_checked_and_replay_reruns_the_minimal_input() {
    let bench = Bench::new("faults", "alone");
    let rows = bench.rows(&["--exact", "sum/forwards/1000"], 0);
    assert_eq!(
        (rows.len(), rows["sum/forwards/1000"]["validation"].as_str()),
        (1, Some("passed"))
    );

    assert_eq!(
        bench.rows(&["--exact", "sum/forgetful/1000"], 1)["sum/forgetful/1000"]["status"],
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
    Ran::of(&mut replay(&bench, &failure)).exited(1);
    Ran::of(replay(&bench, &failure).env("FIXED", "1")).exited(0);
    Ran::of(replay(&bench, &failure).env("REGENERATED", "1"))
        .exited(2)
        .said("can no longer be made");
}

#[test]
fn test_mode_fails_on_wrong_code_and_saves_nothing() {
    let bench = Bench::new("faults", "test-mode");
    assert!(
        Ran::of(&mut bench.command(&["^sum/"]))
            .exited(1)
            .stdout
            .contains("[700]")
    );
    assert!(!bench.home.exists());
}

#[test]
fn a_backtrace_shows_the_users_frames_unless_it_is_asked_for_in_full() {
    let bench = Bench::new("faults", "backtrace");
    let shown = |style| {
        let mut command = bench.command(&["--exact", "implementation/dies/Panic"]);
        Ran::of(command.env("RUST_BACKTRACE", style))
            .exited(1)
            .stdout
    };
    let short = shown("1");
    assert!(
        short.contains(": dies\n") && !short.contains("mare_mark/src/"),
        "{short}"
    );
    assert!(shown("full").contains("lines are only in the record"));
}

#[test]
fn an_unchecked_err_and_a_generator_that_does_not_repeat_draw_warnings() {
    let rows = Bench::new("faults", "warnings").rows(&["gives_up", "set_size"], 0);
    let warns = |name: &str, text: &str| rows[name]["warnings"].to_string().contains(text);
    assert!(
        warns("gives_up", "returned `Err`") && warns("set_size", "fingerprint ="),
        "{rows:?}"
    );
}
