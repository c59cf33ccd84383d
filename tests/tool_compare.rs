//! Tests how `mare-mark compare` uses git and Cargo. The bench targets are stubs that only print
//! what they were given.
#![cfg(unix)]

use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, git, snapshot, write};
use mare_mark_workspace::tool::mare_mark;
use std::path::{Path, PathBuf};

/// The source of a stub bench target. It prints its own identity, its baseline's identity and its
/// arguments, writes a record, and exits with the code in the variable `EXIT_<target>`.
const BENCH: &str = r##"
use std::{env, fs, io::Write, process};
fn main() {
    std::hint::black_box("mare-mark-worker-protocol");
    let (package, target) = (env!("CARGO_PKG_NAME"), env!("CARGO_CRATE_NAME"));
    let me = format!("{package}/{target} VERSION {} {} {}", outside::NAME, part::NAME, cfg!(feature = "extra"));
    let arguments: Vec<String> = env::args().skip(1).collect();
    if arguments == ["--identify"] {
        return print!("{me}");
    }
    if arguments.contains(&"--list".to_owned()) {
        return print!("{}", if arguments.contains(&"typo".to_owned()) { "" } else { "one: benchmark" });
    }
    let baseline = arguments.iter().position(|argument| argument == "--baseline-exe").map(|at| {
        let identity = process::Command::new(&arguments[at + 1]).arg("--identify").output().unwrap().stdout;
        format!("{} at {}", String::from_utf8(identity).unwrap(), env::var("MARE_MARK_BASELINE_LABEL").unwrap())
    });
    println!("{me} | {} | {}", baseline.unwrap_or_default(), arguments.join(" "));
    let record = env::current_exe().unwrap().with_extension("jsonl");
    let line = format!(r#"{{"type":"observation","case":"{package}","implementation":"{target}","dataset_id":0,"elapsed_us":1}}"#);
    fs::write(&record, line).unwrap();
    let mut list = fs::File::options().append(true).open(env::var("MARE_MARK_RECORD_LIST").unwrap()).unwrap();
    writeln!(list, "{}", record.display()).unwrap();
    process::exit(env::var(format!("EXIT_{target}")).map_or(0, |code| code.parse().unwrap()));
}"##;

fn write_library(folder: &Path, name: &str, value: &str) {
    write(
        folder.join("Cargo.toml"),
        format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n[workspace]\n"),
    );
    write(
        folder.join("src/lib.rs"),
        format!("pub const NAME: &str = \"{value}\";"),
    );
}

fn package(workspace: &Path, name: &str, targets: &[&str], version: &str) {
    let mut manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2021\"\n[features]\nextra = []\n[dependencies]\n\
         outside = {{ path = \"../../../outside\" }}\npart = {{ path = \"../../part\" }}\n"
    );
    for target in targets {
        manifest += &format!("[[bench]]\nname = \"{target}\"\nharness = false\n");
        write(
            workspace.join(format!("{name}/benches/{target}.rs")),
            BENCH.replace("VERSION", version),
        );
    }
    write(workspace.join(name).join("benches/libtest.rs"), "");
    write(workspace.join(name).join("Cargo.toml"), manifest);
}

/// Creates a workspace in a subfolder of a repository. It has a submodule, a path dependency
/// outside the repository, and uncommitted changes.
fn workspace(test: &str) -> PathBuf {
    let top = empty_folder(
        Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("tool_compare")
            .join(test),
    );
    let (repository, workspace) = (top.join("my repo"), top.join("my repo/rust"));
    write_library(&top.join("outside"), "outside", "outside");
    write_library(&top.join("part"), "part", "part1");
    write(
        workspace.join("Cargo.toml"),
        "[workspace]\nmembers = [\"one\", \"two\"]\nresolver = \"2\"\n",
    );
    write(repository.join(".gitignore"), "target\nCargo.lock\n");
    package(&workspace, "one", &["same", "speed"], "old");
    package(&workspace, "two", &["same"], "old");
    commit_all(&top.join("part"));
    for command in [
        "init -q",
        "submodule -q add ../part part",
        "add .",
        "commit -qm first",
        "tag -am one v1",
    ] {
        git(&repository, command);
    }
    write_library(&repository.join("part"), "part", "part2");
    package(&workspace, "one", &["added", "same", "speed"], "new");
    git(&repository, "add rust/one");
    package(&workspace, "two", &["same"], "new");
    workspace
}

/// Returns the identity of each target and of its baseline, as the stubs printed them.
fn pairs(result: &CommandResult) -> Vec<&str> {
    let lines = result.stdout.lines().filter(|line| line.contains(" | "));
    lines
        .map(|line| line.rsplit_once(" | ").unwrap().0)
        .collect()
}

#[test]
fn each_target_is_compared_with_its_earlier_version_and_the_repository_is_untouched() {
    let workspace = workspace("pairs");
    // Cargo makes this when it builds the working tree, as any `cargo bench` would.
    let files = || {
        let mut files = snapshot(workspace.parent().unwrap());
        files.remove(&workspace.join("Cargo.lock"));
        files
    };
    let before = files();
    let result = CommandResult::of(&mut mare_mark(
        &workspace,
        &[
            "compare",
            "v1",
            "--",
            "a filter",
            "--fail-on-regression=9",
            "--strict",
            "--shard=1/1",
        ],
    ))
    .assert_code(0);
    assert!(before == files());
    let expected = [
        "one/added new outside part2 false | ",
        "one/same new outside part2 false | one/same old outside part1 false at v1",
        "one/speed new outside part2 false | one/speed old outside part1 false at v1",
        "two/same new outside part2 false | two/same old outside part1 false at v1",
    ];
    assert_eq!(pairs(&result), expected);
    assert_eq!(
        [
            "a filter",
            "--fail-on-regression=9",
            "--strict",
            "--no-baseline"
        ]
        .map(|word| result.stdout.matches(word).count()),
        [4, 3, 3, 1]
    );

    let again = CommandResult::of(&mut mare_mark(&workspace, &["compare", "HEAD"])).assert_code(0);
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);

    git(&workspace, "commit -qam second");
    let arguments = [
        "compare",
        "HEAD",
        "--manifest-path=rust/Cargo.toml",
        "-p",
        "one",
        "--bench=speed",
        "-F",
        "extra",
    ];
    let narrow =
        CommandResult::of(&mut mare_mark(workspace.parent().unwrap(), &arguments)).assert_code(0);
    assert_eq!(
        pairs(&narrow),
        ["one/speed new outside part2 true | one/speed new outside part1 true at HEAD"]
    );
}

#[test]
fn all_targets_run_and_give_one_exit_code_and_one_document() {
    let workspace = workspace("codes");
    let compare = |exits: &[(&str, &str)]| {
        CommandResult::of(
            mare_mark(
                &workspace,
                &["compare", "v1", "--", "--output-format", "bmf"],
            )
            .envs(exits.iter().copied()),
        )
    };
    let document: serde_json::Value = compare(&[("EXIT_same", "3")])
        .assert_code(3)
        .stdout
        .parse()
        .unwrap();
    let names: Vec<&String> = document.as_object().unwrap().keys().collect();
    assert_eq!(
        names,
        ["one/added/0", "one/same/0", "one/speed/0", "two/same/0"]
    );
    compare(&[("EXIT_speed", "4")]).assert_code(4);
    compare(&[("EXIT_speed", "4"), ("EXIT_same", "3")]).assert_code(3);
    compare(&[("EXIT_added", "101"), ("EXIT_same", "3")])
        .assert_code(1)
        .assert_stderr("two/same new");
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let workspace = workspace("refusals");
    let compare =
        |arguments: &[&str]| CommandResult::of(mare_mark(&workspace, &["compare"]).args(arguments));
    compare(&["v2"])
        .assert_code(2)
        .assert_stderr("`v2` is not a commit");
    compare(&["v1", "--", "--baseline=x"])
        .assert_code(2)
        .assert_stderr("the revision is the baseline");
    compare(&["v1", "--bench=libtest"])
        .assert_code(2)
        .assert_stderr("no bench target here uses mare_mark");
    compare(&["v1", "--bench=added", "--fail-on-regression"])
        .assert_code(1)
        .assert_stderr("nothing to compare");
    compare(&["v1", "--bench=speed", "--fail-on-regression"])
        .assert_code(1)
        .assert_stderr("no benchmark ran in both this build and v1");
    write(workspace.join("one/benches/speed.rs"), "broken");
    git(&workspace, "commit -qam broken");
    package(&workspace, "one", &["added", "same", "speed"], "new");
    compare(&["HEAD", "--bench=speed"])
        .assert_code(1)
        .assert_stderr("the benchmarks of HEAD do not build");
}

/// Creates a repository with one package, whose bench prints the `NAME` of its dependency `part`.
fn small_repository(test: &str) -> PathBuf {
    let top = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tool_compare");
    let repository = empty_folder(top.join(test)).join("repository");
    let manifest = format!(
        "[package]\nname = \"one\"\nedition = \"2021\"\n[features]\nextra = []\n\
        [workspace]\nexclude = [\"part\"]\n[dependencies]\npart = {{ path = {:?} }}\n\
        [[bench]]\nname = \"speed\"\nharness = false\n",
        repository.join("part")
    );
    write(repository.join("Cargo.toml"), manifest);
    let bench = BENCH.replace("outside::NAME", "0");
    write(repository.join("benches/speed.rs"), bench);
    write(
        repository.join(".gitignore"),
        "target\nCargo.lock\ngenerated.rs\n",
    );
    write_library(&repository.join("part"), "part", "old");
    repository
}

#[test]
fn a_gate_that_compares_nothing_passes_only_if_another_shard_has_the_benchmarks() {
    let repository = small_repository("gate");
    commit_all(&repository);
    let compare = |line: &str, name: &str, value: &str| {
        let mut command = mare_mark(&repository, &["compare", "HEAD", "--"]);
        command.env(format!("MARE_MARK_{name}"), value);
        CommandResult::of(command.args(line.split(' ')))
    };
    compare("one --fail-on-regression", "SHARD", "1/2").assert_code(0);
    for (line, name, value) in [
        ("typo --fail-on-regression", "SHARD", "1/2"),
        ("one --fail-on-regression", "SHARD", ""),
        ("one", "FAIL_ON_REGRESSION", "TRUE"),
    ] {
        compare(line, name, value)
            .assert_code(1)
            .assert_stderr("--fail-on-regression had nothing to compare");
    }
    for (name, value) in [("FAIL_ON_REGRESSION", "False"), ("OUTPUT_FORMAT", "")] {
        compare("one", name, value).assert_code(0);
    }
    compare("one", "FAIL_ON_REGRESSION", "no")
        .assert_code(2)
        .assert_stderr("MARE_MARK_FAIL_ON_REGRESSION is `no`");
}

fn assert_each_side_has_its_own_part(repository: &Path, arguments: &[&str]) -> CommandResult {
    let mut command = mare_mark(repository, &["compare", "HEAD"]);
    let result = CommandResult::of(command.args(arguments)).assert_code(0);
    assert_eq!(
        pairs(&result),
        ["one/speed VERSION 0 new false | one/speed VERSION 0 old false at HEAD"]
    );
    result
}

#[test]
fn a_build_script_writes_only_to_its_own_copy() {
    let repository = small_repository("generated");
    let generate = |name: &str| {
        let script = format!(
            r#"fn main() {{
                println!("cargo::rerun-if-changed=build.rs");
                std::fs::write("src/generated.rs", "pub const NAME: &str = \"{name}\";").unwrap();
                let git = ["config", "generated.by", "{name}"];
                std::process::Command::new("git").args(git).output().unwrap();
            }}"#
        );
        write(repository.join("part/build.rs"), script);
    };
    write(
        repository.join("part/src/lib.rs"),
        "include!(\"generated.rs\");",
    );
    generate("old");
    commit_all(&repository);
    // Each round makes the working tree generate its file again.
    for _ in 0..2 {
        generate("new");
        assert_each_side_has_its_own_part(&repository, &["--target-dir=../target"]);
        let read = |file| std::fs::read_to_string(repository.join(file)).unwrap();
        assert!(read("part/src/generated.rs").contains("new"));
        assert!(read(".git/config").contains("by = new"));
    }
    let again = assert_each_side_has_its_own_part(&repository, &["--target-dir=../target"]);
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);
    assert_each_side_has_its_own_part(&repository, &[]);
    let config = std::fs::read_to_string(repository.join(".git/config")).unwrap();
    assert!(config.contains("by = new"), "{config}");
}

/// The filter stands in for Git LFS, which writes to the repository that it runs in.
#[test]
fn the_filter_of_git_lfs_reads_the_repository_and_writes_elsewhere() {
    let repository = small_repository("lfs");
    write(repository.join(".gitattributes"), "lib.rs filter=lfs\n");
    write_library(&repository.join("part"), "part", "pointer");
    commit_all(&repository);
    write_library(&repository.join("part"), "part", "new");
    let filter = repository.with_file_name("filter.sh");
    let script = "set -e; git cat-file -e HEAD; git config lfs.ran true\n\
        sed \"s/pointer/$(git config lfs.content)/\"";
    write(&filter, script);
    let config = std::fs::read_to_string(repository.join(".git/config")).unwrap();
    let settings = format!(
        "[lfs]\ncontent = old\n[filter \"lfs\"]\nsmudge = sh '{}'\n",
        filter.display()
    );
    write(repository.join(".git/config"), config + &settings);
    let before = snapshot(&repository.join(".git"));
    assert_each_side_has_its_own_part(&repository, &[]);
    assert!(before == snapshot(&repository.join(".git")));
}

#[test]
fn a_revision_is_never_built_with_a_package_of_the_working_tree() {
    let repository = small_repository("absolute");
    commit_all(&repository);
    write_library(&repository.join("part"), "part", "new");
    assert_each_side_has_its_own_part(&repository, &[]);

    let manifest = std::fs::read_to_string(repository.join("Cargo.toml")).unwrap();
    let path = format!("path = {:?}", repository.join("part"));
    write(
        repository.join("Cargo.toml"),
        manifest.replace(&path, "version = \"*\""),
    );
    git(&repository, "commit -qam registry");
    let patch = format!("--config=patch.crates-io.part.{path}");
    CommandResult::of(&mut mare_mark(
        &repository,
        &["compare", "HEAD", "--offline", &patch],
    ))
    .assert_code(2)
    .assert_stderr("HEAD would be built with the working tree's");
}

#[test]
fn a_namesake_that_needs_a_feature_does_not_turn_it_on_in_the_baseline() {
    let workspace = workspace("namesakes");
    let manifest = std::fs::read_to_string(workspace.join("two/Cargo.toml")).unwrap();
    let with_feature = format!("{manifest}required-features = [\"extra\"]\n");
    write(workspace.join("two/Cargo.toml"), with_feature);
    git(&workspace, "commit -qam feature");
    let result = CommandResult::of(&mut mare_mark(&workspace, &["compare", "HEAD"])).assert_code(0);
    assert_eq!(pairs(&result).len(), 3);
    assert!(!result.stdout.contains("true"), "{}", result.stdout);
}
