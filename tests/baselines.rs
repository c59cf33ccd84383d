//! Kept builds, named baselines and the gate.

use mare_mark::model::NoticeKind;
use mare_mark_workspace::bench::{Bench, executable};
use mare_mark_workspace::tool::Ran;
use serde_json::Value;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A process that another thread forks while a copy is being written would keep that copy from being run.
fn bench(test: &str) -> (Bench, MutexGuard<'static, ()>) {
    static ALONE: Mutex<()> = Mutex::new(());
    let turn = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
    (Bench::new("versions", test), turn)
}

/// Overwrites the executable in place, as a linker may, with the build that `words` describe.
fn rebuild(bench: &mut Bench, words: &str) {
    bench.executable = bench
        .folder
        .join("built")
        .with_extension(std::env::consts::EXE_EXTENSION);
    fs::copy(executable("versions"), &bench.executable).unwrap();
    write!(
        fs::File::options()
            .append(true)
            .open(&bench.executable)
            .unwrap(),
        "{words:64}"
    )
    .unwrap();
}

fn against(bench: &Bench, name: &str, arguments: &[&str], code: i32) -> Value {
    bench.rows(&[arguments, &["--exact", name]].concat(), code)[name]["vs_build"].clone()
}

/// The executables, then the descriptions, of one kind of kept build.
fn kept(bench: &Bench, kind: &str) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let folders = fs::read_dir(bench.home.join(kind)).unwrap();
    let files = folders.flat_map(|folder| fs::read_dir(folder.unwrap().path()).unwrap());
    files
        .map(|file| file.unwrap().path())
        .partition(|path| path.extension().is_none_or(|it| it != "json"))
}

#[test]
fn a_change_survives_second_runs_filtered_runs_and_pruning() {
    let (mut bench, _turn) = bench("previous");
    rebuild(&mut bench, "");
    assert!(
        bench
            .rows(&[], 0)
            .values()
            .all(|row| row["vs_build"].is_null())
    );
    for edit in 0..5 {
        rebuild(&mut bench, &format!("slow {edit}"));
        assert_eq!(against(&bench, "steady", &[], 0)["decision"], "equivalent");
    }
    assert_eq!(kept(&bench, "builds").0.len(), 4);
    for _ in 0..2 {
        let rows = bench.rows(&[], 0);
        let (work, steady) = (&rows["work/1"]["vs_build"], &rows["steady"]["vs_build"]);
        assert_eq!(
            [&work["baseline"], &work["decision"], &steady["decision"]],
            ["previous", "slower", "equivalent"]
        );
        assert_eq!(bench.results().start.unwrap().builds.len(), 3);
    }
    assert!(against(&bench, "work/1", &["--no-baseline"], 0).is_null());
}

#[test]
fn the_gate_fails_on_a_regression_after_saving() {
    let (mut bench, _turn) = bench("gate");
    let name = "../feature/ü x";
    rebuild(&mut bench, "");
    bench.rows(&["steady", "--save-baseline", name], 0);
    rebuild(&mut bench, "slow");
    assert_eq!(
        against(
            &bench,
            "work/1",
            &["--baseline", name, "--fail-on-regression=25"],
            0
        )["decision"],
        "slower"
    );
    let gated = ["work/1", "--baseline", name, "--fail-on-regression"];
    Ran::of(&mut bench.measuring(&gated))
        .exited(3)
        .said("1 regression")
        .said("`codegen-units = 1`");
    let both = [
        "--baseline",
        name,
        "--save-baseline",
        name,
        "--fail-on-regression",
    ];
    assert_eq!(against(&bench, "work/1", &both, 3)["baseline"], name);
    assert_eq!(
        against(&bench, "work/1", &both, 0)["decision"],
        "equivalent"
    );
    assert_eq!(kept(&bench, "baselines").0.len(), 1);
}

#[test]
fn a_gate_measures_on_while_a_slowdown_could_be_on_either_side_of_it() {
    let (mut bench, _turn) = bench("straddled");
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
        Ran::of(&mut bench.command(&arguments)).exited(0);
        bench.results().benchmark("uneven").unwrap().rounds.unwrap()
    };
    assert!(rounds("--fail-on-regression=22") > rounds("--fail-on-regression=90"));
}

#[test]
fn a_mistyped_baseline_is_refused_before_measuring() {
    let (bench, _turn) = bench("mistyped");
    bench.rows(&["steady", "--save-baseline", "main"], 0);
    let record = bench.record();
    Ran::of(&mut bench.measuring(&["--baseline", "mian"]))
        .exited(2)
        .said("`mian`; saved: `main`");
    Ran::of(&mut bench.measuring(&["--fail-on-regression"]))
        .exited(2)
        .said("needs `--baseline NAME`");
    let tried = bench.folder.join("absent").display().to_string();
    Ran::of(&mut bench.measuring(&["--baseline-exe", "absent"]))
        .exited(2)
        .said(&tried);
    assert_eq!(bench.record(), record);

    let newer = Bench {
        executable: executable("conventions").to_owned(),
        ..bench
    };
    Ran::of(&mut newer.measuring(&["chatty", "--baseline=main", "--output-format=json"]))
        .exited(0)
        .said("other bench");
    Ran::of(&mut newer.measuring(&["chatty", "--baseline=main", "--fail-on-regression"]))
        .exited(1)
        .said("nothing to");
}

#[test]
fn any_executable_is_a_baseline_and_what_came_and_went_is_listed() {
    let (mut bench, _turn) = bench("executable");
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
        Ran::of(&mut command)
            .exited(0)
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
    let (mut bench, _turn) = bench("broken");
    rebuild(&mut bench, "fragile");
    bench.rows(&["work/1", "--save-baseline", "old"], 0);
    rebuild(&mut bench, "slow");
    let reason = |comparison: &Value| comparison["reason"].as_str().unwrap().to_owned();

    fs::write(bench.folder.join("fate"), "hang").unwrap();
    assert!(reason(&against(&bench, "work/1", &["--timeout", "2"], 0)).contains("within 2 s"));

    fs::write(bench.folder.join("fate"), "abort").unwrap();
    let stored = against(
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

    let (executables, descriptions) = kept(&bench, "baselines");
    fs::remove_file(&executables[0]).unwrap();
    let mut description: Value = fs::read_to_string(&descriptions[0])
        .unwrap()
        .parse()
        .unwrap();
    description["environment"]["performance"]["cpu"] = "abacus".into();
    fs::write(&descriptions[0], description.to_string()).unwrap();
    let elsewhere = against(&bench, "work/1", &["--baseline", "old"], 0);
    assert!(
        elsewhere["delta_pct"].is_null() && reason(&elsewhere).ends_with("another cpu"),
        "{elsewhere}"
    );

    fs::write(&descriptions[0], r#"{"version":2}"#).unwrap();
    Ran::of(&mut bench.measuring(&["steady", "--baseline=old", "--fail-on-regression"]))
        .exited(1)
        .said("of version 2");
}

#[cfg(unix)]
#[test]
fn a_worker_of_another_protocol_is_refused_by_its_version() {
    use std::os::unix::fs::PermissionsExt;
    let (bench, _turn) = bench("protocol");
    let script = bench.folder.join("future");
    fs::write(
        &script,
        "#!/bin/sh\necho '{\"mare-mark-worker-protocol\":99}' >&0\nexec sleep 600\n",
    )
    .unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let comparison = against(&bench, "steady", &["--baseline-exe", "future"], 0);
    assert!(
        comparison["reason"]
            .as_str()
            .unwrap()
            .contains("version 99"),
        "{comparison}"
    );
}
