//! Criterion's own options, which only the drop-in accepts.

use crate::harness::{CASE, CRITERION, assert_format, has_color, run_start};
use mare_mark_workspace::bench::{Bench, rows};
use mare_mark_workspace::command::CommandResult;

/// Measures one benchmark, with `options` split at spaces.
fn measure(bench: &Bench, options: &str) -> CommandResult {
    let mut arguments = vec![CRITERION.slowed];
    arguments.extend(options.split(' '));
    CommandResult::of(&mut bench.measuring(&arguments))
}

#[test]
fn baselines_have_short_lenient_and_discarding_options() {
    let mut bench = CRITERION.bench("criterion-baselines");
    measure(&bench, "--discard-baseline --baseline-lenient absent").assert_code(0);
    assert!(!bench.home.join("builds").exists());
    for save in ["-s one", "-stwo", "-s=three"] {
        measure(&bench, save).assert_code(0);
    }
    CRITERION.slow_down(&mut bench);
    for (option, name) in [
        ("-b one", "one"),
        ("-btwo", "two"),
        ("-b=three", "three"),
        ("--baseline-lenient=one", "one"),
    ] {
        let result = measure(&bench, &format!("{option} --output-format=json")).assert_code(0);
        assert_eq!(
            rows(&result.stdout)[CRITERION.slowed]["vs_build"]["baseline"],
            name
        );
    }
}

#[test]
fn settings_reach_the_record() {
    let bench = CRITERION.bench("criterion-settings");
    let options = "--quick --noise-threshold 0.25 --sample-size 12 --warm-up-time 0.0625 \
        --measurement-time=0.03125 --bench";
    CommandResult::of(bench.command(&[CRITERION.slowed]).args(options.split(' '))).assert_code(0);
    let start = run_start(&bench);
    assert_eq!(start["protocol"]["preset"], "quick");
    assert_eq!(start["protocol"]["overrides"]["threshold_pct"], 25.0);
    assert_eq!(start["plan"][0]["most_rounds"], 12);
    assert_eq!(start["plan"][0]["overrides"]["budget_secs"], 0.09375);
}

#[test]
fn output_options_work_and_those_without_effect_are_named() {
    let bench = CRITERION.bench("criterion-output");
    let options = "--output-format criterion --confidence-level 0.9 --significance-level 0.1 \
        --nresamples 2000 --plotting-backend plotters --noplot --verbose";
    let result = measure(&bench, options).assert_code(0);
    assert_format(&result.stdout, "pretty");
    for option in options
        .split(' ')
        .skip(2)
        .filter(|word| word.starts_with("--"))
    {
        assert!(
            result.stderr.contains(option),
            "{option}: {}",
            result.stderr
        );
    }
    let short = measure(&bench, "-n -v -c always").assert_code(0);
    assert!(has_color(
        &short
            .assert_stderr("--noplot")
            .assert_stderr("--verbose")
            .stdout
    ));
    assert!(has_color(
        &measure(&bench, "--colour always").assert_code(0).stdout
    ));
    for flag in ["-V", "--version"] {
        let version = measure(&bench, flag).assert_code(0).stdout;
        assert!(version.contains(env!("CARGO_PKG_VERSION")), "{version}");
    }
}

#[test]
fn a_mistake_exits_with_2() {
    let bench = CRITERION.bench("criterion-mistakes");
    for mistake in [
        "--load-baseline main",
        "--sample-size 9",
        "--warm-up-time 0",
        "--measurement-time x",
        "--noise-threshold -1",
        "--baseline-lenient",
        "--nresamples",
        "-s",
    ] {
        measure(&bench, mistake).assert_code(2);
    }
    measure(&CASE.bench("criterion-mistakes"), "--quick").assert_code(2);
}
