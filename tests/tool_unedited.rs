//! Tests `mare-mark compare` and `bisect` on a workspace that has only ever named other harnesses.
//!
//! The benches report the time that their library gives them, so no verdict depends on the machine.
//! One test does everything, because compiling the drop-in takes most of its time.
#![cfg(unix)]

use mare_mark_workspace::bench::rows;
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, git, snapshot, write};
use mare_mark_workspace::tool::mare_mark;
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Each package, with the way in which it names Criterion and the name that its bench uses.
const PACKAGES: [(&str, &str, &str); 5] = [
    (
        "inherited",
        "[dev-dependencies]\ncriterion.workspace = true",
        "criterion",
    ),
    (
        "renamed",
        "[dev-dependencies]\nold = { package = \"criterion\", version = \"0.3.4\", features = [\"csv_output\"] }",
        "old",
    ),
    (
        "targeted",
        "[target.'cfg(unix)'.dev-dependencies.criterion]\nversion = \"=0.8.1\"",
        "criterion",
    ),
    (
        "codspeed",
        "[dev-dependencies]\ncriterion = { package = \"codspeed-criterion-compat\", version = \"2.7\" }",
        "criterion",
    ),
    (
        "optional",
        "required-features = [\"criterion\"]\n[dependencies.criterion]\nversion = \"0.4\"\noptional = true",
        "criterion",
    ),
];

fn bench_source(criterion: &str, name: &str) -> String {
    format!(
        "#[macro_use] extern crate {criterion};
        fn bench(c: &mut {criterion}::Criterion) {{
            let cost = |calls| std::time::Duration::from_nanos(calls * library::cost());
            c.bench_function({name:?}, |b| b.iter_custom(cost));
        }}
        criterion_group!(all, bench);
        criterion_main!(all);"
    )
}

struct Workspace(PathBuf);

impl Workspace {
    fn new() -> Self {
        let folder = empty_folder(Path::new(env!("CARGO_TARGET_TMPDIR")).join("tool unedited"));
        let manifest = "[workspace]\nmembers = [\"packages/*\", \"library\"]\nresolver = \"2\"\n\
            [workspace.dependencies]\ncriterion = { version = \"0.5\", default-features = false }\n\
            [profile.release]\nopt-level = 1\n[profile.release.package.\"*\"]\nopt-level = 0\n\
            [profile.release.package.sha2]\nopt-level = 3\n";
        write(folder.join("Cargo.toml"), manifest);
        write(folder.join(".gitignore"), "target\n");
        let library = "[package]\nname = \"library\"\n[features]\nquick = []\n";
        write(folder.join("library/Cargo.toml"), library);
        // With the versions that the project has locked, Cargo needs no network.
        let lock = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock");
        fs::copy(lock, folder.join("Cargo.lock")).unwrap();
        for (name, dependency, criterion) in PACKAGES {
            let package = folder.join("packages").join(name);
            let manifest = format!(
                "[package]\nname = \"{name}\"\nedition = \"2021\"\n\
                [dependencies.library]\npath = \"../../library\"\n\
                [[bench]]\nname = \"{name}\"\nharness = false\n{dependency}\n"
            );
            write(package.join("Cargo.toml"), manifest);
            write(
                package.join(format!("benches/{name}.rs")),
                bench_source(criterion, name),
            );
        }
        let workspace = Self(folder);
        workspace.set_cost("10_000");
        commit_all(&workspace.0);
        git(&workspace.0, "tag first");
        workspace
    }

    fn set_cost(&self, nanoseconds: &str) {
        let source = format!(
            "#![deny(warnings)] fn unused() {{}}
            pub fn cost() -> u64 {{ if cfg!(feature = \"quick\") {{ 1_000 }} else {{ {nanoseconds} }} }}"
        );
        write(self.0.join("library/src/lib.rs"), source);
    }

    /// Commits a new cost, and returns the commit's hash.
    fn commit(&self, nanoseconds: &str) -> String {
        self.set_cost(nanoseconds);
        git(&self.0, "commit -qam edit --allow-empty");
        let mut head = Command::new("git");
        head.args(["rev-parse", "HEAD"]).current_dir(&self.0);
        CommandResult::of(&mut head).stdout.trim().to_owned()
    }

    /// `line` is split at spaces.
    fn command(&self, line: &str) -> Command {
        let mut command = mare_mark(&self.0, &line.split(' ').collect::<Vec<_>>());
        command
            .env("CARGO_NET_OFFLINE", "true")
            .env("MARE_MARK_OUTPUT_FORMAT", "json")
            .env("MARE_MARK_BUDGET", "0.02")
            .env("MARE_MARK_FEWEST_ROUNDS", "4");
        command
    }

    fn run(&self, line: &str) -> CommandResult {
        CommandResult::of(&mut self.command(line))
    }
}

/// Returns each benchmark's name with its change in whole percent, or with `new`.
fn changes(result: &CommandResult) -> Vec<String> {
    let describe = |(name, row): (String, Value)| match row["vs_build"]["delta_pct"].as_f64() {
        Some(pct) => format!("{name} {pct:.0}"),
        None => format!("{name} new"),
    };
    rows(&result.stdout).into_iter().map(describe).collect()
}

#[test]
#[ignore = "compiles the drop-in"]
fn criterion_benches_are_compared_and_bisected_with_no_edit() {
    let workspace = Workspace::new();
    every_way_to_name_criterion_is_compared(&workspace);
    each_side_can_be_chosen(&workspace);
    a_failure_is_replayed_in_the_working_tree(&workspace);
    libtest_and_bencher_are_compared(&workspace);
    saved_builds_are_measured_without_building(&workspace);
    the_commits_of_a_change_are_found(&workspace);
}

fn every_way_to_name_criterion_is_compared(workspace: &Workspace) {
    workspace.set_cost("15_000");
    let broken = workspace.0.join("packages/renamed/benches/broken.rs");
    write(&broken, "use old::NoSuchThing;");
    let before = snapshot(&workspace.0);
    let result = (workspace.run("compare HEAD").assert_code(1))
        .assert_stderr("renamed/broken does not build in the working tree: unresolved import");
    assert!(before == snapshot(&workspace.0));
    assert_eq!(
        changes(&result),
        ["codspeed 50", "inherited 50", "renamed 50", "targeted 50"]
    );
    assert_eq!(result.stderr.matches("Compiling mare_mark ").count(), 1);

    fs::remove_file(broken).unwrap();
    let again = workspace
        .run("compare HEAD --fail-on-regression")
        .assert_code(3);
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);
    // The ending comes once, for all four targets.
    for piece in [", compared with ", "HEAD: 4 slower", "report: ", "the gate"] {
        assert_eq!(again.stderr.matches(piece).count(), 1, "{}", again.stderr);
    }
    let report = fs::read_to_string(workspace.0.join("target/mare_mark/report.html")).unwrap();
    assert!(report.contains("mare-mark compare HEAD --fail-on-regression"));
    let last_line = again.stderr.lines().last().unwrap();
    assert!(last_line.starts_with("error: the gate found 4 regressions"));
    assert_eq!(
        changes(&workspace.run("compare HEAD -p optional").assert_code(0)),
        ["optional 50"]
    );
    (workspace.run("compare HEAD --locked").assert_code(1))
        .assert_stderr("lock file is out of date");
}

fn each_side_can_be_chosen(workspace: &Workspace) {
    let changes = |line: &str| changes(&workspace.run(line).assert_code(0));
    workspace.commit("20_000");
    workspace.set_cost("5_000");
    assert_eq!(
        changes("compare first.. --bench=inherited"),
        ["inherited 100"]
    );
    let quick = "-p inherited --baseline-args --features=library/quick";
    assert_eq!(changes(&format!("compare {quick}")), ["inherited 400"]);

    let package = workspace.0.join("packages/inherited");
    let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap();
    let more = "[dev-dependencies.later]\npackage = \"criterion\"\nversion = \"0.7\"\n\
        [[bench]]\nname = \"added\"\nharness = false\n";
    write(package.join("Cargo.toml"), format!("{manifest}{more}"));
    write(
        package.join("benches/added.rs"),
        bench_source("later", "added"),
    );
    assert_eq!(changes("compare first --bench=added"), ["added new"]);
    assert_eq!(
        changes("compare first --bench=added --current-benches"),
        ["added -50"]
    );
    git(&workspace.0, "checkout -q .");
    git(&workspace.0, "clean -qf");
}

fn a_failure_is_replayed_in_the_working_tree(workspace: &Workspace) {
    workspace.set_cost("panic!(\"planted\")");
    workspace.run("compare HEAD -p inherited").assert_code(1);
    let files = snapshot(&workspace.0.join("target/mare_mark/runs")).into_keys();
    let records = files.filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
    let record = records.max().unwrap();
    let replay = || CommandResult::of(workspace.command("replay --yes").arg(&record));

    replay()
        .assert_code(1)
        .assert_stderr("inherited still fails");
    workspace.set_cost("broken");
    replay().assert_code(2).assert_stderr("do not build");
    git(&workspace.0, "checkout -q .");
    replay().assert_code(0).assert_stderr("inherited passes");
}

/// The bench files of a package of the 2015 edition, whose manifest declares only the last.
const OLD_BENCHES: [(&str, &str); 4] = [
    (
        "builtin/main.rs",
        "#![no_std]\n#![feature(test)]\nextern crate test;\nextern crate library;\nmod inner;\nfn main() {}",
    ),
    (
        "builtin/inner.rs",
        "use test::*;\n#[bench] fn cost(b: &mut Bencher) { b.iter(|| black_box(::library::cost())) }",
    ),
    (
        "empty.rs",
        "#![cfg(feature = \"absent\")]\n#![feature(test)]\nextern crate test;",
    ),
    (
        "ported.rs",
        "#[macro_use] extern crate bencher;\nextern crate library;
        fn ported(b: &mut bencher::Bencher) { b.iter(library::cost) }
        benchmark_group!(all, ported);\nbenchmark_main!(all);",
    ),
];

fn libtest_and_bencher_are_compared(workspace: &Workspace) {
    let package = workspace.0.join("packages/old");
    let manifest = "[package]\nname = \"old\"\nautobenches = true\n\
        [dev-dependencies]\nbencher = \"0.1.4\"\nlibrary.path = \"../../library\"\n\
        [[bench]]\nname = \"ported\"\nharness = false\n";
    write(package.join("Cargo.toml"), manifest);
    for (name, source) in OLD_BENCHES {
        write(package.join("benches").join(name), source);
    }
    git(&workspace.0, "add .");
    git(&workspace.0, "commit -qm old");

    // These benches take real time, so only the fact that they were compared is checked.
    let compare = |line: &str| {
        let result = workspace.run(line).assert_code(0);
        let rows = rows(&result.stdout);
        assert_eq!(Vec::from_iter(rows.keys()), ["inner::cost", "ported"]);
        assert!(rows.values().all(|row| row["vs_build"].is_object()));
        result.assert_stderr("skipping old/empty: its `#![cfg]`")
    };
    let before = snapshot(&workspace.0);
    compare("compare HEAD --bench=builtin --bench=empty --bench=ported");
    compare("compare HEAD --bench=builtin --bench=empty --bench=ported --current-benches");
    assert!(before == snapshot(&workspace.0));
    let again = workspace.run("compare HEAD --bench=builtin --current-benches");
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);
    git(&workspace.0, "reset -q --hard HEAD~");
}

fn saved_builds_are_measured_without_building(workspace: &Workspace) {
    let saved = workspace
        .run("compare first --save-builds target/saved")
        .assert_code(0);
    assert_eq!(saved.stdout, "");
    let loaded = workspace
        .run("compare first --builds target/saved -- renamed")
        .assert_code(0);
    assert_eq!(changes(&loaded), ["renamed 100"]);
    assert!(!loaded.stderr.contains("building"), "{}", loaded.stderr);
    (workspace
        .run("compare HEAD --builds target/saved")
        .assert_code(2))
    .assert_stderr("this comparison is of");
    (workspace
        .run("compare HEAD --save-builds library")
        .assert_code(2))
    .assert_stderr("holds other files");
}

fn the_commits_of_a_change_are_found(workspace: &Workspace) {
    let bisect = |range: &str| format!("bisect {range} --bench=inherited -- inherited");
    git(&workspace.0, "tag good");
    let costs = ["20_000", "22_000", "broken", "22_000", "22_000"];
    let commits = costs.map(|cost| workspace.commit(cost));
    git(&workspace.0, "checkout -qb side");
    let on_branch = ["22_000", "33_000", "33_000"].map(|cost| workspace.commit(cost));
    git(&workspace.0, "checkout -q -");
    git(&workspace.0, "merge -q --no-ff -m merge side");
    workspace.commit("33_000");

    let mut stopped = workspace.command(&bisect("good..HEAD"));
    let mut stopped = stopped
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let lines = BufReader::new(stopped.stderr.take().unwrap()).lines();
    let mut comparisons = lines
        .map(Result::unwrap)
        .filter(|it| it.starts_with("comparing"));
    comparisons.nth(1).unwrap();
    stopped.kill().and(stopped.wait()).unwrap();
    // The pipe ends once the bench that was running has ended too.
    comparisons.for_each(drop);

    let result = workspace
        .run(&bisect("good..HEAD"))
        .assert_code(0)
        .assert_stderr("skipping");
    assert!(
        !result.stderr.contains("comparing good..HEAD"),
        "{}",
        result.stderr
    );
    let found = result.stdout.lines().map(|line| {
        let line: Value = line.parse().unwrap();
        assert_eq!([&line["type"], &line["name"]], ["bisection", "inherited"]);
        let pct = line["delta_pct"].as_f64().unwrap().round();
        (line["commit"].as_str().unwrap().to_owned(), pct)
    });
    assert_eq!(
        found.collect::<Vec<_>>(),
        [(commits[1].clone(), 10.0), (on_branch[1].clone(), 50.0)]
    );

    let pretty = workspace.run(&format!("{} --output-format pretty", bisect("good..HEAD")));
    let pretty = pretty.assert_code(0);
    assert!(
        !pretty.stderr.contains("building good"),
        "{}",
        pretty.stderr
    );
    for line in [
        "inherited is 65.0% slower in HEAD than in good".to_owned(),
        format!("  10.0% slower since {:.9} edit", commits[1]),
    ] {
        assert!(pretty.stdout.contains(&line), "{}", pretty.stdout);
    }
    (workspace.run(&bisect("HEAD~1..HEAD")).assert_code(1))
        .assert_stderr("there is no change to find");
    (workspace.run(&bisect("HEAD..good")).assert_code(2)).assert_stderr("does not come before");
}
