//! Tests comparisons with another build: the previous build, named baselines, `--baseline-exe` and
//! the regression gate.

use mare_mark::model::NoticeKind;
use mare_mark_workspace::bench::{Bench, executable};
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::append;
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Prepares the executable, and takes a lock so that these tests run one at a time. They write
/// copies of the executable. A process that another test forked meanwhile would inherit the open
/// file, and Linux refuses to run a file that is open for writing.
fn bench(test: &str) -> (Bench, MutexGuard<'static, ()>) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    (Bench::new("versions", test), guard)
}

/// Simulates a rebuild. It overwrites the executable in place, as a linker may, and appends
/// `words`, which tell the `versions` example how to behave.
fn rebuild(bench: &mut Bench, words: &str) {
    bench.executable = bench
        .folder
        .join("built")
        .with_extension(std::env::consts::EXE_EXTENSION);
    fs::copy(executable("versions"), &bench.executable).unwrap();
    append(&bench.executable, &format!("{words:64}"));
}

/// Measures the benchmark called `name`, and returns its comparison with the baseline.
fn vs_build(bench: &Bench, name: &str, arguments: &[&str], code: i32) -> Value {
    bench.rows(&[arguments, &["--exact", name]].concat(), code)[name]["vs_build"].clone()
}

/// Lists the kept executables and their description files. `kind` is `builds` or `baselines`.
fn kept_files(bench: &Bench, kind: &str) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let folders = fs::read_dir(bench.home.join(kind)).unwrap();
    let files = folders.flat_map(|folder| fs::read_dir(folder.unwrap().path()).unwrap());
    files
        .map(|file| file.unwrap().path())
        .partition(|path| path.extension().is_none_or(|it| it != "json"))
}

#[test]
fn a_change_survives_second_runs_filtered_runs_and_pruning() {
    let (mut bench, _lock) = bench("previous");
    rebuild(&mut bench, "");
    assert!(
        bench
            .rows(&[], 0)
            .values()
            .all(|row| row["vs_build"].is_null())
    );
    for edit in 0..5 {
        rebuild(&mut bench, &format!("slow {edit}"));
        assert_eq!(vs_build(&bench, "steady", &[], 0)["decision"], "equivalent");
    }
    assert_eq!(kept_files(&bench, "builds").0.len(), 4);
    for _ in 0..2 {
        let rows = bench.rows(&[], 0);
        let (work, steady) = (&rows["work/1"]["vs_build"], &rows["steady"]["vs_build"]);
        assert_eq!(
            [&work["baseline"], &work["decision"], &steady["decision"]],
            ["previous", "slower", "equivalent"]
        );
        assert_eq!(bench.results().start.unwrap().builds.len(), 3);
    }
    assert!(vs_build(&bench, "work/1", &["--no-baseline"], 0).is_null());
}

#[test]
fn a_named_build_is_stored_once_and_a_damaged_one_is_named_and_skipped() {
    let (mut bench, _lock) = bench("damaged");
    rebuild(&mut bench, "");
    bench.rows(&["work/1"], 0);
    rebuild(&mut bench, "slow");
    bench.rows(&["work/1", "--save-baseline=old"], 0);
    let copy = kept_files(&bench, "baselines").0.remove(0);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::nlink(&copy.metadata().unwrap()),
        2
    );

    // With these bytes the copy would still run, but as other code.
    rebuild(&mut bench, "slow again");
    fs::write(&copy, fs::read(&bench.executable).unwrap()).unwrap();
    let named = vs_build(
        &bench,
        "work/1",
        &["--baseline=old", "--fail-on-regression"],
        1,
    );
    let reason = named["reason"].as_str().unwrap();
    assert!(
        reason.contains(copy.to_str().unwrap()) && reason.contains("damaged"),
        "{named}"
    );

    let result = CommandResult::of(&mut bench.measuring(&["work/1", "--output-format=json"]))
        .assert_code(0)
        .assert_stderr("not compared with that earlier build");
    assert_eq!(
        mare_mark_workspace::bench::rows(&result.stdout)["work/1"]["vs_build"]["decision"],
        "slower"
    );
}

#[test]
fn the_gate_fails_on_a_regression_after_saving() {
    let (mut bench, _lock) = bench("gate");
    let name = "../feature/ü x";
    rebuild(&mut bench, "");
    bench.rows(&["steady", "--save-baseline", name], 0);
    rebuild(&mut bench, "slow");
    assert_eq!(
        vs_build(
            &bench,
            "work/1",
            &["--baseline", name, "--fail-on-regression=25"],
            0
        )["decision"],
        "slower"
    );
    let gated = ["work/1", "--baseline", name, "--fail-on-regression"];
    CommandResult::of(&mut bench.measuring(&gated))
        .assert_code(3)
        .assert_stderr("1 regression")
        .assert_stderr("`codegen-units = 1`");
    let both = [
        "--baseline",
        name,
        "--save-baseline",
        name,
        "--fail-on-regression",
    ];
    assert_eq!(vs_build(&bench, "work/1", &both, 3)["baseline"], name);
    assert_eq!(
        vs_build(&bench, "work/1", &both, 0)["decision"],
        "equivalent"
    );
    assert_eq!(kept_files(&bench, "baselines").0.len(), 1);
}

#[test]
fn measuring_continues_while_the_interval_contains_the_gate() {
    let (mut bench, _lock) = bench("straddled");
    rebuild(&mut bench, "slow");
    let rounds = |gate| {
        let old = executable("versions").to_str().unwrap();
        let arguments = [
            "uneven",
            "--ignored",
            "--bench",
            "--budget=600",
            "--baseline-exe",
            old,
            gate,
        ];
        CommandResult::of(&mut bench.command(&arguments)).assert_code(0);
        bench.results().benchmark("uneven").unwrap().rounds.unwrap()
    };
    assert!(rounds("--fail-on-regression=22") > rounds("--fail-on-regression=90"));
}

#[test]
fn a_strict_gate_exits_with_4_for_what_it_could_not_clear() {
    let (mut bench, _lock) = bench("strict");
    rebuild(&mut bench, "slow");
    let old = executable("versions").to_str().unwrap();
    let last_line = |arguments: &str, code| {
        let mut command = bench.measuring(&["--include-ignored", "--baseline-exe", old]);
        let result = CommandResult::of(command.args(arguments.split(' '))).assert_code(code);
        result.stderr.lines().last().unwrap().to_owned()
    };
    assert_eq!(
        last_line("steady --fail-on-regression --strict", 0),
        "the gate found no regression of 5% or more, and cleared 1 of 1 benchmark"
    );

    // No round of `uneven` is 22 % slower, but the interval from two rounds reaches further.
    let open = "steady|uneven --budget=1e-6 --fewest-rounds=2 --fail-on-regression=22";
    let sentence = "the gate found no regression, and could not clear 1 of 2 benchmarks: 1 may or \
        may not be slower by 22% or more";
    assert_eq!(last_line(open, 0), format!("warning: {sentence}"));
    let strict = last_line(&format!("{open} --strict"), 4);
    assert_eq!(strict, format!("error: {sentence}"));

    // The two builds make different inputs for `reseeded`.
    let line = last_line("steady|reseeded --fail-on-regression --strict", 4);
    assert!(
        line.ends_with("1 could not be compared with the baseline"),
        "{line}"
    );
    last_line("steady|reseeded --fail-on-regression", 0);
    last_line("reseeded --fail-on-regression", 1);
    last_line("reseeded --fail-on-regression --strict", 4);

    // A regression and a failure come before what was not cleared.
    let line = last_line("work/1|reseeded --fail-on-regression --strict", 3);
    let expected = "error: the gate found 1 regression, and could not clear 1 of 2 benchmarks";
    assert!(line.starts_with(expected), "{line}");
    let line = last_line("sum/panics|reseeded --fail-on-regression --strict", 1);
    assert!(line.ends_with("did not judge 1 failed benchmark"), "{line}");

    CommandResult::of(&mut bench.measuring(&["--baseline-exe", old, "--strict"]))
        .assert_code(2)
        .assert_stderr("needs `--fail-on-regression`");
}

#[test]
fn a_mistyped_baseline_is_refused_before_measuring() {
    let (bench, _lock) = bench("mistyped");
    bench.rows(&["steady", "--save-baseline", "main"], 0);
    let record = bench.record();
    CommandResult::of(&mut bench.measuring(&["--baseline", "mian"]))
        .assert_code(2)
        .assert_stderr("`mian`; saved: `main`");
    CommandResult::of(&mut bench.measuring(&["--fail-on-regression"]))
        .assert_code(2)
        .assert_stderr("needs `--baseline NAME`");
    let tried = bench.folder.join("absent").display().to_string();
    CommandResult::of(&mut bench.measuring(&["--baseline-exe", "absent"]))
        .assert_code(2)
        .assert_stderr(&tried);
    assert_eq!(bench.record(), record);

    let newer = Bench {
        executable: executable("conventions").to_owned(),
        ..bench
    };
    CommandResult::of(&mut newer.measuring(&["prints", "--baseline=main", "--output-format=json"]))
        .assert_code(0)
        .assert_stderr("other bench");
    CommandResult::of(&mut newer.measuring(&["prints", "--baseline=main", "--fail-on-regression"]))
        .assert_code(1)
        .assert_stderr("nothing to");
}

#[test]
fn any_executable_is_a_baseline_and_added_and_removed_benchmarks_are_listed() {
    let (mut bench, _lock) = bench("executable");
    rebuild(&mut bench, "moved");
    let mut command = bench.measuring(&[
        "work",
        "--baseline-exe",
        executable("versions").to_str().unwrap(),
    ]);
    command.envs([
        ("MARE_MARK_BASELINE_LABEL", "v1"),
        ("MARE_MARK_BASELINE_REVISION", "abc123"),
    ]);
    assert!(
        CommandResult::of(&mut command)
            .assert_code(0)
            .stdout
            .starts_with("baseline: v1 (abc123")
    );
    let results = bench.results();
    let removed = results
        .notices
        .iter()
        .filter(|notice| notice.kind == NoticeKind::Removed);
    assert_eq!(
        removed.map(|notice| &notice.message).collect::<Vec<_>>(),
        ["work/2"]
    );
    assert!(
        results
            .benchmark("work/3")
            .unwrap()
            .warnings
            .iter()
            .any(|warning| warning.kind == NoticeKind::Added)
    );
    bench.rows(
        &[
            "work/3",
            "--baseline-exe",
            executable("versions").to_str().unwrap(),
            "--fail-on-regression",
        ],
        1,
    );
}

#[test]
fn a_baseline_that_cannot_run_gives_stored_times_and_never_a_verdict() {
    let (mut bench, _lock) = bench("broken");
    rebuild(&mut bench, "fragile");
    bench.rows(&["work/1", "--save-baseline", "old"], 0);
    rebuild(&mut bench, "slow");
    let reason = |comparison: &Value| comparison["reason"].as_str().unwrap().to_owned();

    fs::write(bench.folder.join("failure"), "hang").unwrap();
    assert!(reason(&vs_build(&bench, "work/1", &["--timeout", "2"], 0)).contains("within 2 s"));

    fs::write(bench.folder.join("failure"), "abort").unwrap();
    let stored = vs_build(
        &bench,
        "work/1",
        &["--baseline", "old", "--fail-on-regression"],
        1,
    );
    assert_eq!(
        [&stored["decision"], &stored["basis"]],
        ["incomparable", "unpaired"]
    );
    assert!((stored["delta_pct"].as_f64().unwrap() - 20.0).abs() < 1e-6);

    let (executables, descriptions) = kept_files(&bench, "baselines");
    fs::remove_file(&executables[0]).unwrap();
    let mut description: Value = fs::read_to_string(&descriptions[0])
        .unwrap()
        .parse()
        .unwrap();
    description["environment"]["performance"]["cpu"] = "abacus".into();
    fs::write(&descriptions[0], description.to_string()).unwrap();
    let elsewhere = vs_build(&bench, "work/1", &["--baseline", "old"], 0);
    assert!(
        elsewhere["delta_pct"].is_null() && reason(&elsewhere).ends_with("another cpu"),
        "{elsewhere}"
    );

    fs::write(&descriptions[0], r#"{"version":2}"#).unwrap();
    CommandResult::of(&mut bench.measuring(&["steady", "--baseline=old", "--fail-on-regression"]))
        .assert_code(1)
        .assert_stderr("in format version 2");
}

#[cfg(unix)]
#[test]
fn a_worker_of_another_protocol_is_refused_by_its_version() {
    use std::os::unix::fs::PermissionsExt;
    let (bench, _lock) = bench("protocol");
    let script = bench.folder.join("future");
    fs::write(
        &script,
        "#!/bin/sh\necho '{\"mare-mark-worker-protocol\":99}' >&0\nexec sleep 600\n",
    )
    .unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let comparison = vs_build(&bench, "steady", &["--baseline-exe", "future"], 0);
    assert!(
        comparison["reason"].as_str().unwrap().contains("format 99"),
        "{comparison}"
    );
}
