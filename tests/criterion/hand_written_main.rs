//! Bench targets that have a `main` of their own in place of `criterion_main!`.

use crate::executable::{bench, microseconds};
use mare_mark_workspace::bench::rows;
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::write;
#[cfg(unix)]
use {crate::executable::log, std::fs};

#[test]
fn a_hand_written_main_needs_no_macros_and_no_final_summary() {
    let (bench, _lock) = bench("criterion_by_hand", "main");
    let found = rows(
        &CommandResult::of(&mut bench.command(&["--output-format=json", "--budget=0.02"]))
            .assert_code(0)
            .stdout,
    );
    assert_eq!(
        found.values().map(microseconds).collect::<Vec<_>>(),
        [1.0, 2.0]
    );
    assert_eq!(
        bench.results().start.unwrap().suite.target,
        "criterion_by_hand"
    );

    write(bench.folder.join("broken"), "");
    CommandResult::of(&mut bench.measuring(&[]))
        .assert_code(1)
        .assert_stderr("the end of main")
        .assert_stderr("nothing was measured");
}

/// Measures the hand-written `main` called `main` against a copy of itself, and asserts that it saw
/// its arguments in every process, used what a closure found, and dropped what it held.
#[cfg(unix)]
fn assert_runs_to_its_end(main: &str) {
    let (bench, _lock) = bench("criterion_by_hand", main);
    let baseline = format!("--baseline-exe={}", bench.executable.display());
    let mut command = bench.measuring(&["--output-format=json", &baseline]);
    let result = CommandResult::of(command.env("MAIN", main)).assert_code(0);
    let found = rows(&result.stdout);
    assert_eq!(
        ["find", "use"].map(|it| microseconds(&found[it])),
        [1.0, 3.0]
    );
    assert_eq!(found["use"]["vs_build"]["decision"], "equivalent");
    assert_eq!(result.stderr.matches("main found 3").count(), 1);
    assert!(!result.stderr.contains("panicked"), "{}", result.stderr);

    let (log, arguments) = (
        log(&bench),
        format!("--output-format=json {baseline} --bench"),
    );
    assert!(
        log.lines().count() > 3 && log.lines().all(|it| it == arguments),
        "{log}"
    );
    for entry in fs::read_dir(&bench.folder).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(!name.to_string_lossy().starts_with("scratch"), "{name:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_hand_written_main_sees_its_arguments_uses_its_closures_and_cleans_up() {
    assert_runs_to_its_end("stateful");
}

#[cfg(unix)]
#[test]
fn a_hand_written_main_may_begin_by_making_what_can_exist_only_once() {
    assert_runs_to_its_end("one folder");
}

#[cfg(target_os = "linux")]
#[test]
fn a_hand_written_main_may_begin_by_waiting_for_a_lock() {
    assert_runs_to_its_end("locking");
}

#[cfg(unix)]
#[test]
fn a_hand_written_main_prints_after_the_results_and_keeps_the_runs_exit_code() {
    let (bench, _lock) = bench("criterion_by_hand", "codes");
    let run = |arguments: &[&str], code| {
        let mut command = bench.measuring(arguments);
        let result = CommandResult::of(command.env("MAIN", "stateful")).assert_code(code);
        let mut names = fs::read_dir(&bench.folder)
            .unwrap()
            .map(|it| it.unwrap().file_name());
        assert!(!names.any(|name| name.to_string_lossy().starts_with("scratch")));
        assert!(!result.stderr.contains("panicked"), "{}", result.stderr);
        result.stdout
    };
    assert!(run(&[], 0).ends_with("\nmain found 3\n"));
    assert_eq!(run(&["--list"], 0), "find: benchmark\nuse: benchmark\n");
    assert!(!run(&["--help"], 0).contains("main found"));
    run(&["--baseline=absent"], 2);
    run(&["--no-such-option"], 2);
}

#[test]
fn a_hand_written_main_is_aligned_if_a_generated_one_is() {
    let is_aligned = |name, filter| {
        let (bench, _lock) = bench(name, "aligned");
        bench.rows(&[filter], 0);
        bench.results().start.unwrap().builds[0].aligned
    };
    assert_eq!(
        is_aligned("criterion_by_hand", "cost 1"),
        is_aligned("criterion_suite", "^one$")
    );
}
