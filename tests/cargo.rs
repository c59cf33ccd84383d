//! A user's workspace under the real Cargo and nextest. Each test builds the library again, so they run on request.

#![cfg(unix)]

use mare_mark::analysis::{RunResults, analyze};
use mare_mark::event::Reader;
use mare_mark::model::NoticeKind;
use mare_mark_workspace::tool::{Ran, emptied, write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

const BENCH: &str = r#"
mare_mark::main!();
#[mare_mark::case(scales = ["a\nb", "-"])]
fn length(text: &str) -> usize { text.len() }
#[mare_mark::case(id = "-dash")]
fn dash() -> bool { assert!(!cfg!(feature = "broken") || std::env::var_os("MENDED").is_some()); true }
#[mare_mark::case(ignore)]
fn shy() { unreachable!() }
"#;

/// The tests share one build, in `target`.
static WORKSPACE: Mutex<()> = Mutex::new(());

fn with_workspace(test: impl FnOnce(&Path)) {
    let _turn = WORKSPACE.lock();
    let (ours, root) = (
        Path::new(env!("CARGO_MANIFEST_DIR")),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo"),
    );
    let workspace = "[workspace]\nmembers = [\"member\"]\nresolver = \"3\"\n\
        [profile.release]\nopt-level = 0\n[profile.release.package.user-crate]\nopt-level = 1\n\
        [profile.release.package.sha2]\nopt-level = 3\n";
    let package = format!(
        "[package]\nname = \"user-crate\"\nedition = \"2024\"\n[features]\ndefault = []\nbroken = []\n\
         [dev-dependencies]\nmare_mark = {{ path = {:?} }}\n[[bench]]\nname = \"my-bench\"\nharness = false\n",
        ours.join("mare_mark")
    );
    write(root.join("Cargo.toml"), workspace);
    write(
        root.join("Cargo.lock"),
        fs::read(ours.join("Cargo.lock")).unwrap(),
    );
    write(root.join("member/Cargo.toml"), package);
    write(root.join("member/benches/my-bench.rs"), BENCH);
    write(root.join(".cargo/config.toml"), "");
    test(&root);
}

fn program(name: impl AsRef<Path>, root: &Path) -> Command {
    let mut command = Command::new(name.as_ref());
    for (name, _) in
        env::vars().filter(|(name, _)| name.starts_with("MARE_MARK_") || name.ends_with("_DIR"))
    {
        command.env_remove(name);
    }
    command
        .current_dir(root)
        .env("PWD", root)
        .env("CARGO_NET_OFFLINE", "true")
        .env("MARE_MARK_BUDGET", "0.01");
    command
}

fn cargo(root: &Path, line: &str) -> Command {
    let mut command = program(env!("CARGO"), root);
    command.args(line.split(' '));
    command
}

/// Runs `command`, which must write one record, under `target`.
#[track_caller]
fn writes_to(target: &Path, command: &mut Command, code: i32) -> RunResults {
    let home = emptied(target.join("mare_mark"));
    let ran = Ran::of(command).exited(code);
    assert!(home.join("report.html").exists(), "{}", ran.stdout);
    let record = fs::read(
        fs::read_dir(home.join("runs"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path(),
    )
    .unwrap();
    analyze(
        &Reader::new(record.as_slice())
            .map(Result::unwrap)
            .collect::<Vec<_>>(),
    )
    .remove(0)
}

/// The build, moved for a while to where a variant will look for it.
struct Moved(PathBuf, PathBuf);

impl Moved {
    fn to(root: &Path, name: &str) -> Self {
        fs::rename(root.join("target"), emptied(root.join(name))).unwrap();
        Self(root.join(name), root.join("target"))
    }
}

impl Drop for Moved {
    fn drop(&mut self) {
        fs::rename(&self.0, emptied(&self.1)).unwrap();
    }
}

#[test]
#[ignore = "builds a workspace"]
fn results_go_to_the_real_target_directory() {
    with_workspace(|root| {
        let start = writes_to(&root.join("target"), &mut cargo(root, "bench dash"), 0)
            .start
            .unwrap();
        assert_eq!(start.suite.to_string(), "user-crate/my-bench");
        let built = Ran::of(&mut cargo(root, "bench --no-run")).exited(0).stderr;
        let executable = root.join(
            built
                .trim()
                .rsplit_once('(')
                .unwrap()
                .1
                .trim_end_matches(')'),
        );
        let by_hand = |executable: &Path| {
            let mut command = program(executable, Path::new("/"));
            command.args(["dash", "--bench"]);
            command
        };
        writes_to(
            &root.join("target"),
            by_hand(&executable).env("CARGO", "absent"),
            0,
        );

        let (_moved, moved) = (Moved::to(root, "moved"), root.join("moved"));
        writes_to(
            &moved,
            cargo(root, "bench dash").env("CARGO_TARGET_DIR", "moved"),
            0,
        );
        writes_to(
            &moved,
            cargo(root, "bench dash").env("CARGO_TARGET_DIR", &moved),
            0,
        );
        writes_to(&moved, &mut cargo(root, "bench dash --target-dir moved"), 0);
        write(
            root.join(".cargo/config.toml"),
            "build.target-dir = \"moved\"",
        );
        writes_to(&moved, &mut cargo(&root.join("member"), "bench dash"), 0);

        write(
            root.join(".cargo/config.toml"),
            "build.build-dir = \"moved\"",
        );
        writes_to(&root.join("target"), &mut cargo(root, "bench dash"), 0);
        writes_to(
            &root.join("other"),
            &mut cargo(root, "bench dash --target-dir other"),
            0,
        );
        writes_to(
            &root.join("other"),
            cargo(root, "bench dash").env("CARGO_TARGET_DIR", "other"),
            0,
        );
        let executable = moved.join(executable.strip_prefix(root.join("target")).unwrap());
        writes_to(
            &root.join("target"),
            by_hand(&executable).current_dir(root).env("PWD", root),
            0,
        );
    });
}

#[test]
#[ignore = "builds a workspace"]
fn a_replay_command_rebuilds_the_same_way() {
    with_workspace(|root| {
        let host = Ran::of(&mut cargo(root, "-vV")).stdout;
        let host = host
            .lines()
            .find_map(|line| line.strip_prefix("host: "))
            .unwrap();
        let line = format!("bench dash --no-default-features --features broken --target {host}");
        let failure = writes_to(&root.join("target"), &mut cargo(root, &line), 1)
            .cases
            .remove(0)
            .failures
            .remove(0);
        let expected = format!(
            "--bench my-bench --no-default-features --features broken --target {host} -- --replay"
        );
        assert!(
            failure.replay_arguments.join(" ").contains(&expected),
            "{:?}",
            failure.replay_arguments
        );
        Ran::of(program(env!("CARGO"), root).args(&failure.replay_arguments)).exited(1);
        Ran::of(
            program(env!("CARGO"), root)
                .args(&failure.replay_arguments)
                .env("MENDED", "1"),
        )
        .exited(0);
    });
}

#[test]
#[ignore = "builds a workspace"]
fn an_unoptimised_build_warns_and_is_never_kept() {
    with_workspace(|root| {
        let line = "bench dash --config profile.release.package.user-crate.opt-level=0";
        let results = writes_to(&root.join("target"), &mut cargo(root, line), 0);
        assert!(
            results
                .notices
                .iter()
                .any(|notice| notice.kind == NoticeKind::Unoptimized)
        );
        assert!(!root.join("target/mare_mark/builds").exists());
        Ran::of(cargo(root, line).env("MARE_MARK_SAVE_BASELINE", "x"))
            .exited(2)
            .said("not optimised");
    });
}

#[test]
#[ignore = "builds a workspace, and needs cargo-nextest"]
fn test_runners_run_each_benchmark_once() {
    with_workspace(|root| {
        assert!(
            Ran::of(&mut cargo(root, "test --release --benches"))
                .exited(0)
                .stdout
                .contains("ok. 3 passed")
        );
        Ran::of(&mut cargo(root, "nextest run --release --benches"))
            .exited(0)
            .said("3 passed, 1 skipped");
        let line =
            "nextest run --release --benches --features broken --run-ignored all --no-fail-fast";
        Ran::of(&mut cargo(root, line))
            .exited(100)
            .said("2 passed, 2 failed");
    });
}
