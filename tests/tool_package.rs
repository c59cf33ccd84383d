//! Tests `mare-mark compare`, `report` and `replay` on a real package, in which a bug is introduced
//! and then fixed.
#![cfg(unix)]

use mare_mark_workspace::bench::rows;
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, write};
use mare_mark_workspace::tool::mare_mark;
use std::fs;
use std::path::{Path, PathBuf};

/// The package's bench target. `cost` reports its own time, so no verdict depends on the machine.
const BENCH: &str = r#"
use mare_mark::{Context, case, generator, oracle};
use std::time::Duration;

mare_mark::main!();

#[case(manual)]
fn cost(calls: u64) -> Duration { Duration::from_micros(calls * MICROSECONDS) }

#[generator(id = "digits", version = 1)]
fn digits(cx: &mut Context) -> Vec<u64> { (0..cx.scale() as u64).map(|n| n % 10).collect() }

#[case(input = digits, scales = [50])]
fn sum(digits: &[u64]) -> u64 { digits.iter().filter(|digit| **digit != SKIPPED).sum() }

#[oracle(of = sum)]
fn total(digits: &[u64]) -> u64 { digits.iter().sum() }
"#;

struct Package {
    folder: PathBuf,
    home: PathBuf,
    /// Cargo's target directory. It is kept between runs of the test, because it holds two builds
    /// of every dependency.
    target: PathBuf,
}

impl Package {
    fn new() -> Self {
        let top = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tool_package");
        let (folder, repository) = (
            empty_folder(top.join("package")),
            Path::new(env!("CARGO_MANIFEST_DIR")),
        );
        let manifest = format!(
            "[package]\nname = \"real\"\nedition = \"2024\"\n[workspace]\n\
             [dev-dependencies]\nmare_mark = {{ path = {:?} }}\n\
             [[bench]]\nname = \"my-bench\"\nharness = false\n\
             [profile.release]\nopt-level = 0\n[profile.release.package.real]\nopt-level = 1\n\
             [profile.release.package.sha2]\nopt-level = 3\n",
            repository.join("mare_mark")
        );
        write(folder.join("Cargo.toml"), manifest);
        write(folder.join(".gitignore"), "Cargo.lock\n");
        fs::copy(repository.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let package = Self {
            folder,
            home: empty_folder(top.join("home")),
            target: top.join("target"),
        };
        package.edit("10", "0", "");
        commit_all(&package.folder);
        package
    }

    /// Rewrites the bench target. `cost` takes `microseconds`, `sum` leaves out the digit
    /// `skipped`, and the code in `more` is appended.
    fn edit(&self, microseconds: &str, skipped: &str, more: &str) {
        let source = BENCH
            .replace("MICROSECONDS", microseconds)
            .replace("SKIPPED", skipped)
            + more;
        write(self.folder.join("benches/my-bench.rs"), source);
    }

    /// Runs `mare-mark` in `folder`.
    fn run(&self, folder: &Path, arguments: &[&str]) -> CommandResult {
        let mut command = mare_mark(folder, arguments);
        command
            .env("CARGO_TARGET_DIR", &self.target)
            .env("MARE_MARK_HOME", &self.home);
        CommandResult::of(
            command
                .env("MARE_MARK_BUDGET", "0.02")
                .env("MARE_MARK_FEWEST_ROUNDS", "4"),
        )
    }

    fn compare(&self, options: &[&str]) -> CommandResult {
        self.run(
            &self.folder,
            &[&["compare", "HEAD", "--fail-on-regression", "--"], options].concat(),
        )
    }

    fn latest_record(&self) -> String {
        let files = fs::read_dir(self.home.join("runs"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let records = files.filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "jsonl")
        });
        records.max().unwrap().to_str().unwrap().to_owned()
    }
}

#[test]
#[ignore = "builds the library again"]
fn a_change_is_compared_reported_and_replayed() {
    let package = Package::new();
    let elsewhere = |arguments: &[&str]| package.run(&package.home, arguments);
    let unchanged = package.compare(&["cost"]).assert_code(0).stdout;
    let verdict = if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        "same code equivalent"
    } else {
        "equivalent"
    };
    assert!(
        unchanged.starts_with("baseline: HEAD (") && unchanged.contains(verdict),
        "{unchanged}"
    );
    assert!(
        unchanged.starts_with(
            &elsewhere(&["report", &package.latest_record()])
                .assert_code(0)
                .stdout
        )
    );

    package.edit(
        "15",
        "7",
        "#[case] fn added() -> u8 { mare_mark::black_box(1) }",
    );
    let markdown = package
        .compare(&["cost", "--output-format=markdown"])
        .assert_code(3)
        .stdout;
    assert!(
        markdown.contains("| **REGRESSION** | cost | +50.0%"),
        "{markdown}"
    );
    package
        .compare(&["no such name"])
        .assert_code(1)
        .assert_stderr("nothing to compare");
    let mut shards =
        ["1/2", "2/2"].map(|shard| package.compare(&["cost|added", "--shard", shard]).code);
    shards.sort();
    assert_eq!(shards, [Some(0), Some(3)]);

    let printed = package
        .compare(&["--output-format", "json"])
        .assert_code(1)
        .stdout;
    let (rows, record) = (rows(&printed), package.latest_record());
    assert_eq!(
        [
            &rows["cost"]["vs_build"]["baseline"],
            &rows["cost"]["target"]
        ],
        ["HEAD", "my-bench"]
    );
    assert_eq!(
        [
            &rows["cost"]["vs_build"]["decision"],
            &rows["sum/50"]["status"]
        ],
        ["slower", "invalid"]
    );
    assert_eq!(
        elsewhere(&["report", &record, "--output-format=json"])
            .assert_code(0)
            .stdout,
        printed
    );

    assert!(
        elsewhere(&["replay", &record, "--dry-run"])
            .assert_code(0)
            .stdout
            .contains("minimal input  [7]\n")
    );
    let replay = || elsewhere(&["replay", &record, "sum/50", "--yes"]);
    assert!(
        replay()
            .assert_code(1)
            .assert_stderr("sum/50 still fails")
            .stdout
            .contains("[7]")
    );
    package.edit("10", "0", "broken");
    replay().assert_code(2).assert_stderr("does not build");
    package.edit("10", "0", "");
    replay().assert_code(0).assert_stderr("sum/50 passes");
}
