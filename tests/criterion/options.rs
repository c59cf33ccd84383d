//! Criterion's settings in the code, and its options on the command line.

use crate::executable::{bench, log};
use mare_mark::model::Event;
use mare_mark_workspace::command::CommandResult;

#[test]
fn only_the_command_line_shortens_a_run() {
    let (bench, _lock) = bench("criterion_suite", "settings");
    let limits = |arguments: &[&str]| {
        CommandResult::of(bench.command(arguments).arg("--bench"))
            .assert_code(0)
            .assert_stderr("no effect under mare_mark: measurement_time, nresamples, sample_size");
        let Event::RunStart(start) = bench.events().remove(0) else {
            panic!("a record opens with its run")
        };
        let limits = start.protocol.limits(&start.plan[0].overrides);
        (
            limits.budget_secs,
            start.plan[0].most_rounds,
            limits.threshold_pct,
        )
    };
    assert_eq!(limits(&["short/f"]), (1.0, None, 25.0));
    assert_eq!(limits(&["long/f", "--quick"]), (0.2, None, 5.0));
    assert_eq!(
        limits(&["long/f", "--measurement-time", "0.1", "--sample-size=20"]),
        (0.1, Some(20), 2.0)
    );
}

#[test]
fn criterions_options_work_or_are_refused() {
    let (bench, _lock) = bench("criterion_suite", "options");
    let run = |arguments: &[&str]| {
        CommandResult::of(&mut bench.measuring(&[&["^one$"], arguments].concat()))
    };
    let exported = run(&[
        "--output-format",
        "bencher",
        "--discard-baseline",
        "--baseline-lenient",
        "none",
    ])
    .assert_code(0);
    let line = exported.assert_stderr("no baseline named `none`").stdout;
    assert!(
        line.starts_with("test one ... bench:") && line.contains("7,000"),
        "{line}"
    );
    assert!(!bench.home.join("builds").exists());
    run(&["--baseline", "none"])
        .assert_code(2)
        .assert_stderr("no baseline named `none`");
    run(&["--load-baseline", "none"])
        .assert_code(2)
        .assert_stderr("save it with `--save-baseline none`");
    let help = run(&["--help"]).assert_code(0).stdout;
    assert!(help.contains("--budget") && help.contains("--baseline-lenient"));
}

#[test]
fn the_later_of_a_filter_in_the_code_and_configure_from_args_counts() {
    let (bench, _lock) = bench("criterion_by_hand", "filters");
    let listed = |arguments: &[&str]| {
        let mut command = bench.command(arguments);
        let result = CommandResult::of(command.arg("--list").env("MAIN", "filters"));
        result.assert_code(0).stdout.replace(": benchmark\n", ", ")
    };
    assert_eq!(listed(&[]), "before a, before b, before c, after a, ");
    assert_eq!(listed(&["b$"]), "before b, after a, ");
}

#[test]
fn a_profiler_runs_in_the_launching_process() {
    let (bench, _lock) = bench("criterion_suite", "profile");
    let mut child = bench
        .measuring(&["life/first", "--profile-time", "0.01"])
        .spawn()
        .unwrap();
    assert!(child.wait().unwrap().success());
    let expected = format!(
        "start life/first in {}\nbefore life/first\nafter life/first\nstop life/first\n",
        child.id()
    );
    assert_eq!(log(&bench), expected);
}
