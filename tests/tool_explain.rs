//! Tests `mare-mark explain` on a user's package, in both styles of bench. The test builds the
//! library again, and needs binutils and valgrind, so it runs only with `--ignored`.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use mare_mark::analysis::analyze;
use mare_mark::event::Reader;
use mare_mark::model::{Cost, Explanation};
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, write};
use mare_mark_workspace::tool::mare_mark;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The dependencies are built in the same way with and without debug information, so that the
/// builds of `explain` can start from a copy of the ordinary one.
const MANIFEST: &str = r#"
[package]
name = "user"
edition = "2024"
[workspace]
[lib]
bench = false
[dev-dependencies]
mare_mark = { path = "REPOSITORY/mare_mark" }
criterion = { package = "mare_mark_criterion", path = "REPOSITORY/mare_mark_criterion" }
[[bench]]
name = "cases"
harness = false
[[bench]]
name = "drop-in"
harness = false
[profile.release.package."*"]
opt-level = 0
debug = false
strip = false
split-debuginfo = "off"
[profile.release.package.sha2]
opt-level = 3
"#;

const CASES: &str = r#"
mare_mark::main!();
#[mare_mark::case(scales = [100, 1_000])]
fn sum(n: u64) -> u64 {
    user::total(n)
}
"#;

const DROP_IN: &str = r#"
fn benches(c: &mut criterion::Criterion) {
    c.bench_function("<total>", |b| b.iter(|| user::total(std::hint::black_box(1_000))));
}
criterion::criterion_group!(group, benches);
criterion::criterion_main!(group);
"#;

const OLD_LIBRARY: &str = "use std::hint::black_box;
#[inline(never)]
pub fn total(n: u64) -> u64 {
    let mut sum = 0u64;
    for i in 0..n {
        sum = sum.wrapping_add(black_box(i));
    }
    sum
}
";

/// Each turn of the loop gains divisions, which take many times as long as the rest of it.
const NEW_LIBRARY: &str = "use std::hint::black_box;
#[inline(always)]
fn divide(i: u64) -> u64 {
    black_box(u64::MAX / (u64::MAX / (u64::MAX / (i | 1) | 1) | 1))
}
#[inline(never)]
pub fn total(n: u64) -> u64 {
    let mut sum = 0u64;
    for i in 0..n {
        divide(i);
        sum = sum.wrapping_add(black_box(i));
    }
    sum
}
";

struct Package {
    root: PathBuf,
    /// Its `target/mare_mark`.
    home: PathBuf,
}

impl Package {
    /// Commits and builds the old library. Only the ordinary build is left from an earlier test run.
    fn new() -> Self {
        let repository = env!("CARGO_MANIFEST_DIR");
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tool_explain");
        let home = empty_folder(root.join("target/mare_mark"));
        empty_folder(root.join(".git"));
        write(
            root.join("Cargo.toml"),
            MANIFEST.replace("REPOSITORY", repository),
        );
        let lock = fs::read(Path::new(repository).join("Cargo.lock")).unwrap();
        write(root.join("Cargo.lock"), lock);
        write(root.join(".gitignore"), "target\nCargo.lock\n");
        write(root.join("src/lib.rs"), OLD_LIBRARY);
        write(root.join("benches/cases.rs"), CASES);
        write(root.join("benches/drop-in.rs"), DROP_IN);
        commit_all(&root);
        let package = Self { root, home };
        package.cargo_bench(&["--no-run"]);
        for build in ["current", "baseline"] {
            let mut copy = Command::new("cp");
            copy.arg("-a").arg(package.root.join("target/release"));
            copy.arg(empty_folder(package.home.join("explain").join(build)));
            CommandResult::of(&mut copy).assert_code(0);
        }
        package
    }

    fn cargo_bench(&self, arguments: &[&str]) -> CommandResult {
        let mut command = Command::new(env!("CARGO"));
        for (name, _) in env::vars() {
            if name.starts_with("MARE_MARK_") || name.ends_with("_DIR") {
                command.env_remove(name);
            }
        }
        command.args(["bench", "--offline"]).args(arguments);
        CommandResult::of(command.current_dir(&self.root).env("PWD", &self.root)).assert_code(0)
    }

    fn explain(&self, line: &str) -> Command {
        let mut command = mare_mark(&self.root, &["explain", "--offline"]);
        command.args(line.split(' ')).env("PWD", &self.root);
        command
    }

    /// Runs a command that must succeed, and returns its output and the explanation in its record.
    fn explanation(&self, command: &mut Command) -> (String, Explanation) {
        let printed = CommandResult::of(command).assert_code(0).stdout;
        let record = fs::read(self.latest_record()).unwrap();
        let events: Vec<_> = Reader::new(record.as_slice()).map(Result::unwrap).collect();
        let [run] = analyze(&events).try_into().unwrap();
        (printed, run.explanation.unwrap())
    }

    fn latest_record(&self) -> PathBuf {
        let entries = fs::read_dir(self.home.join("runs")).unwrap();
        entries.map(|it| it.unwrap().path()).max().unwrap()
    }

    /// Returns the paths of the kept builds and of their descriptions.
    fn kept_builds(&self) -> Vec<PathBuf> {
        let list = |path: PathBuf| fs::read_dir(path).unwrap().map(|it| it.unwrap().path());
        let mut paths: Vec<PathBuf> = list(self.home.join("builds")).flat_map(list).collect();
        paths.sort();
        paths
    }

    /// Returns a folder with links to all the programs in `PATH`, except those in `missing`.
    fn path_without(&self, missing: &[&str]) -> PathBuf {
        let folder = empty_folder(self.root.join("target/bin"));
        let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
        for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
            if !missing.iter().any(|name| entry.file_name() == *name) {
                // This fails if an earlier folder has the name, which then stands.
                let _ = symlink(entry.path(), folder.join(entry.file_name()));
            }
        }
        folder
    }
}

#[track_caller]
fn named<'c>(costs: &'c [Cost], name: &str) -> &'c Cost {
    let found = costs.iter().find(|cost| cost.name == name);
    found.unwrap_or_else(|| panic!("no {name} in {costs:#?}"))
}

/// Returns the two lines that changed most. There is only one if it had every sample.
fn first_two(lines: &[Cost]) -> &[Cost] {
    &lines[..lines.len().min(2)]
}

/// Asserts what holds for the edit against either kind of baseline.
#[track_caller]
fn assert_shows_divisions(explanation: &Explanation) {
    let total = named(&explanation.frames, "user::total");
    assert!(total.ns > 1.5 * total.baseline_ns.unwrap(), "{total:?}");
    assert!(named(&explanation.frames, "user::divide").inlined);
    assert!(!(explanation.frames.iter()).any(|it| it.name.contains("mare_mark")));
    let divisions = named(first_two(&explanation.lines), "src/lib.rs:4");
    assert!(divisions.text.starts_with("black_box(u64::MAX /"));

    assert_eq!(explanation.assembly_of, "user::total");
    let lines: Vec<&str> = explanation.assembly.iter().map(|it| &*it.name).collect();
    let is_new_division = |line: &&str| line.starts_with('+') && line.contains("div ");
    assert!(lines.iter().any(is_new_division), "{lines:#?}");
    assert!(
        !lines
            .iter()
            .any(|it| it.contains("rip") || it.contains('<'))
    );

    // The loop turns 1,000 times. The start of the process would add millions of instructions.
    let [now, before] = explanation.instructions[..] else {
        panic!("{:?}", explanation.notes);
    };
    assert!((2e3..1e4).contains(&before) && (before + 3e3..1e5).contains(&now));
}

#[test]
#[ignore = "builds the library again"]
fn a_slowdown_is_explained_against_each_kind_of_baseline() {
    let package = Package::new();
    for (line, message) in [
        (
            "sum",
            "`sum` matches 2 benchmarks; name one:\n  sum/100 (in user/cases)\n",
        ),
        ("nothing", "<total> (in user/drop-in)"),
        (
            "sum/100 HEAD -- --no-baseline",
            "the revision is the baseline",
        ),
        ("sum/100 nowhere", "`nowhere` is not a commit"),
        ("sum/100 HEAD..nowhere", "`nowhere` is not a commit"),
    ] {
        let result = CommandResult::of(&mut package.explain(line));
        result.assert_code(2).assert_stderr(message);
    }

    // Nothing has been measured yet, so there is no baseline.
    let (_, plain) = package.explanation(&mut package.explain("sum/100"));
    assert_eq!((&*plain.name, &plain.baseline), ("sum/100", &None));
    assert_eq!(plain.assembly_of, "user::total");
    assert_eq!(named(&plain.functions, "user::total").baseline_ns, None);
    assert_eq!(plain.instructions.len(), 1);

    // After the second run, the newest kept build has the working tree's code.
    let measure = ["--bench=cases", "--", "sum/1000"];
    package.cargo_bench(&measure);
    write(package.root.join("src/lib.rs"), NEW_LIBRARY);
    package.cargo_bench(&measure);
    let kept = package.kept_builds();
    let (printed, previous) = package.explanation(&mut package.explain("sum/1000"));
    assert_eq!(previous.baseline.as_deref(), Some("previous"));
    assert_shows_divisions(&previous);
    assert!(
        printed.contains("only whole functions are compared"),
        "{printed}"
    );
    let record = package.latest_record();
    let mut report = mare_mark(&package.root, &["report", record.to_str().unwrap()]);
    assert!(printed.starts_with(&CommandResult::of(&mut report).assert_code(0).stdout));

    let (_, revision) = package.explanation(&mut package.explain("total HEAD"));
    assert_shows_divisions(&revision);
    assert_eq!(
        named(&revision.lines, "src/lib.rs:4").baseline_ns,
        Some(0.0)
    );
    // The old loop's lines have moved down, and have taken their time along.
    assert!(!revision.lines.iter().any(|it| it.name.contains("removed")));
    let is_moved = |it: &Cost| it.text.contains("0..n") || it.text.starts_with("sum =");
    assert!((revision.lines.iter()).any(|it| is_moved(it) && it.baseline_ns > Some(0.0)));

    let path = package.path_without(&["objdump", "perf", "valgrind"]);
    let (printed, partial) = package.explanation(package.explain("total HEAD").env("PATH", path));
    for tool in ["objdump", "valgrind"] {
        let note = format!("`{tool}` is not installed");
        assert_eq!(printed.matches(&note).count(), 1, "{printed}");
    }
    assert!(partial.assembly.is_empty() && partial.instructions.is_empty());
    named(first_two(&partial.lines), "src/lib.rs:4");

    // The user's own build and baseline are as they were, and the report keeps the explanations.
    assert_eq!(package.kept_builds(), kept);
    assert!(!package.cargo_bench(&measure).stderr.contains("Compiling"));
    let page = fs::read_to_string(package.home.join("report.html")).unwrap();
    assert_eq!(page.matches("<div class=explanation>").count(), 3);
    assert!(page.contains("<b>user::divide</b>") && !page.contains("<total>"));
}
