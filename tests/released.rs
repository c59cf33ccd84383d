//! Bench executables that were built with version 0.1.0 serve as baselines for current ones.
//!
//! The source of 0.1.0 comes from this repository's history. A user's package is built and
//! committed with it, then made slower and built with the current crates. The tests run on request,
//! because they build both versions of the library.
#![cfg(unix)]

use mare_mark_workspace::bench::{Bench, rows};
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, write};
use mare_mark_workspace::tool::mare_mark;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The commit that was released as 0.1.0. `.ci/check-api` names it too.
const RELEASE: &str = "957ea82d8765d6bcaeb68334eb6f058a93ed5113";

/// Both bench targets have a benchmark `spin`, which really takes `FACTOR` times as long, and a
/// benchmark `steady`, which reports a fixed time.
const CASE_BENCH: &str = r#"
use mare_mark::{Context, black_box, case, generator};
use std::time::Duration;

mare_mark::main!();

#[generator(id = "numbers", version = 1)]
fn numbers(cx: &mut Context) -> Vec<u64> { (0..500).map(|_| cx.rng().range(0..100)).collect() }

#[case(input = numbers, pool = 2)]
fn spin(numbers: &[u64]) -> u64 {
    (0..FACTOR).map(|_| numbers.iter().map(|number| black_box(*number)).sum()).fold(0, u64::max)
}

#[case(manual)]
fn steady(calls: u64) -> Duration { Duration::from_micros(calls * 10) }

#[case(input = numbers, pool = 2, ignore)]
fn changed(numbers: &[u64]) -> u64 { numbers.iter().sum::<u64>() + FACTOR }

// The user's manifest names none of these features of tokio.
#[case(ignore)]
async fn with_tokio() {
    use tokio::io::AsyncWriteExt;
    let _ = (tokio::process::Command::new("true"), tokio::signal::ctrl_c);
    let (mut near, _far) = tokio::net::UnixStream::pair().unwrap();
    near.write_all(b"x").await.unwrap();
    tokio::time::sleep(Duration::ZERO).await;
}
"#;

const CRITERION_BENCH: &str = r#"
use criterion::{Criterion, criterion_group, criterion_main};
use std::{hint::black_box, time::Duration};

fn benches(c: &mut Criterion) {
    c.bench_function("spin", |b| b.iter(|| (0..500 * FACTOR).map(black_box).sum::<u64>()));
    c.bench_function("steady", |b| b.iter_custom(|calls| Duration::from_micros(calls * 10)));
}

criterion_group!(group, benches);
criterion_main!(group);
"#;

const TARGETS: [(&str, &str); 2] = [
    ("with_case", CASE_BENCH),
    ("with_criterion", CRITERION_BENCH),
];

/// Test programs of 0.1.0 that together use most of the attributes, the builder and the drop-in.
const RELEASED_PROGRAMS: [&str; 4] = ["signatures", "criterion_suite", "tuned", "processes"];

/// The options of every comparison. Ten rounds decide an eightfold slowdown on a busy machine.
const OPTIONS: [&str; 3] = [
    "--output-format=json",
    "--fewest-rounds=10",
    "--budget=0.05",
];

/// The folder that holds everything below. It is built once for all the tests.
///
/// | Path | Holds |
/// | --- | --- |
/// | `source/` | The source of 0.1.0 |
/// | `package/` | The user's git repository. `HEAD` uses 0.1.0, and the working tree does not. |
/// | `released/`, `current/` | A copy of each bench executable |
/// | `target/` | Cargo's builds, which later runs of the tests reuse |
static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("released");
    extract_release(&empty_folder(root.join("source")));
    let package = empty_folder(root.join("package"));

    write_package(&root, &root.join("source"), 1);
    // `mare-mark compare` builds the revision in this folder, so it finds 0.1.0 already built.
    build_benches(&root, "target/mare_mark/compare/target", "released");
    commit_all(&package);

    write_package(&root, Path::new(env!("CARGO_MANIFEST_DIR")), 8);
    build_benches(&root, "target", "current");
    root
});

/// Unpacks the released commit. Its files get the commit's time, so Cargo does not rebuild them.
fn extract_release(folder: &Path) {
    let archive = folder.with_extension("tar");
    let mut git = Command::new("git");
    git.args(["-C", env!("CARGO_MANIFEST_DIR"), "archive", RELEASE]);
    let result = CommandResult::of(git.stdout(File::create(&archive).unwrap()));
    assert!(
        result.code == Some(0),
        "these tests need commit {RELEASE} (version 0.1.0) in the repository's history; \
         in a shallow clone, run `git fetch --unshallow`\n{}",
        result.stderr
    );
    CommandResult::of(
        Command::new("tar")
            .arg("-xf")
            .arg(archive)
            .current_dir(folder),
    )
    .assert_code(0);
}

/// Writes the user's package, with the crates of the workspace in `crates` as its dependencies.
fn write_package(root: &Path, crates: &Path, factor: u64) {
    let package = root.join("package");
    // An unoptimised bench crate is never kept as a baseline, but its dependencies can stay
    // unoptimised. sha2 is the exception, because every run hashes the executables.
    let mut manifest = format!(
        r#"[package]
name = "user"
edition = "2024"
[workspace]
[dev-dependencies]
mare_mark = {{ path = {:?} }}
criterion = {{ package = "mare_mark_criterion", path = {:?}, features = ["async_tokio"] }}
tokio = {{ version = "1", features = ["rt-multi-thread", "sync"] }}
[profile.release]
opt-level = 0
package.user.opt-level = 1
package.sha2.opt-level = 3
"#,
        crates.join("mare_mark"),
        crates.join("mare_mark_criterion"),
    );
    for (name, source) in TARGETS {
        manifest += &format!("[[bench]]\nname = {name:?}\nharness = false\n");
        let source = source.replace("FACTOR", &factor.to_string());
        write(package.join(format!("benches/{name}.rs")), source);
    }
    for name in RELEASED_PROGRAMS {
        let path = root.join(format!("source/tests/executables/{name}.rs"));
        manifest += &format!("[[example]]\nname = {name:?}\npath = {path:?}\n");
    }
    write(package.join("Cargo.toml"), manifest);
    fs::copy(crates.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
}

/// Cargo in the user's package, with the arguments in `line`.
fn cargo(root: &Path, target_folder: &str, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command
        .args(line.split(' '))
        .current_dir(root.join("package"))
        .env("CARGO_TARGET_DIR", root.join(target_folder));
    command
}

/// Builds the bench targets in `target_folder`, and copies their executables to `copies_folder`.
fn build_benches(root: &Path, target_folder: &str, copies_folder: &str) {
    let line = "bench --no-run --message-format=json-render-diagnostics";
    let built = CommandResult::of(&mut cargo(root, target_folder, line)).assert_code(0);
    let copies = empty_folder(root.join(copies_folder));
    for line in built.stdout.lines() {
        let message: Value = line.parse().unwrap();
        if let Some(executable) = message["executable"].as_str() {
            let name = message["target"]["name"].as_str().unwrap();
            fs::copy(executable, copies.join(name)).unwrap();
        }
    }
}

/// The released and the current build of a bench target. They share a new output folder.
fn builds(target: &str, test: &str) -> [Bench; 2] {
    let folder = empty_folder(ROOT.join("scratch").join(test).join(target));
    ["released", "current"].map(|version| Bench {
        executable: ROOT.join(version).join(target),
        home: folder.join("home"),
        folder: folder.clone(),
    })
}

/// Asserts that both builds were measured in the same rounds, and that only `spin` became slower.
#[track_caller]
fn assert_slowdown_found(rows: &BTreeMap<String, Value>, baseline: &str) {
    for (name, decision) in [("spin", "slower"), ("steady", "equivalent")] {
        let (row, comparison) = (&rows[name], &rows[name]["vs_build"]);
        assert_eq!(comparison["baseline"], baseline, "{row}");
        assert_eq!(comparison["decision"], decision, "{row}");
        assert!(comparison["result_changed"].is_null(), "{row}");
    }
    let slowdown = rows["spin"]["vs_build"]["delta_pct"].as_f64().unwrap();
    assert!(slowdown > 100.0, "{slowdown}");
}

#[test]
#[ignore = "builds version 0.1.0"]
fn a_released_executable_is_a_baseline() {
    for (target, _) in TARGETS {
        let [released, current] = builds(target, "executable");
        let path = released.executable.to_str().unwrap();
        let gate = ["--baseline-exe", path, "--fail-on-regression"];
        assert_slowdown_found(&current.rows(&[&OPTIONS[..], &gate].concat(), 3), path);
        current.rows(&[&OPTIONS[..], &gate, &["steady"]].concat(), 0);
    }
}

#[test]
#[ignore = "builds version 0.1.0"]
fn a_result_that_differs_from_the_released_one_is_reported() {
    let [released, current] = builds("with_case", "result");
    let path = released.executable.to_str().unwrap();
    let rows = current.rows(&["--ignored", "changed", "--baseline-exe", path], 0);
    assert_eq!(rows["changed"]["vs_build"]["result_changed"], true);
}

#[test]
#[ignore = "builds version 0.1.0"]
fn the_previous_build_that_the_release_kept_is_a_baseline() {
    for (target, _) in TARGETS {
        let [released, current] = builds(target, "previous");
        released.rows(&[], 0);
        assert_slowdown_found(&current.rows(&OPTIONS, 0), "previous");
    }
}

#[test]
#[ignore = "builds version 0.1.0"]
fn a_named_build_that_the_release_kept_is_a_baseline() {
    for (target, _) in TARGETS {
        let [released, current] = builds(target, "named");
        released.rows(&["--save-baseline", "v0.1"], 0);
        let gate = ["--baseline", "v0.1", "--fail-on-regression"];
        assert_slowdown_found(&current.rows(&[&OPTIONS[..], &gate].concat(), 3), "v0.1");
    }
}

#[test]
#[ignore = "builds version 0.1.0"]
fn compare_measures_beside_a_revision_that_uses_the_release() {
    for (target, _) in TARGETS {
        let arguments = [
            "compare",
            "HEAD",
            "--fail-on-regression",
            "--bench",
            target,
            "--",
        ];
        let mut command = mare_mark(&ROOT.join("package"), &arguments);
        command
            .args(OPTIONS)
            .env("CARGO_TARGET_DIR", ROOT.join("target"))
            .env("MARE_MARK_HOME", empty_folder(ROOT.join("scratch/compare")));
        assert_slowdown_found(
            &rows(&CommandResult::of(&mut command).assert_code(3).stdout),
            "HEAD",
        );
    }
}

#[test]
#[ignore = "builds version 0.1.0"]
fn a_bench_may_use_the_features_of_tokio_that_the_release_turned_on() {
    for build in builds("with_case", "tokio") {
        let rows = build.rows(&["--ignored", "with_tokio", "--no-baseline"], 0);
        assert_eq!(rows["with_tokio"]["status"], "ok");
    }
}

/// cargo-semver-checks compares neither the options of a macro nor the types in a signature.
#[test]
#[ignore = "builds version 0.1.0"]
fn programs_written_for_the_release_still_compile() {
    let line = "build --release --examples --config profile.release.package.user.opt-level=0";
    CommandResult::of(&mut cargo(&ROOT, "target", line)).assert_code(0);
}
