//! `mare-mark compare`'s work with git and Cargo, on bench targets that only say what they were given.
#![cfg(unix)]

use mare_mark_workspace::tool::{Ran, emptied, mare_mark, write};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Prints its own identity, its baseline's and its options, writes a record, and exits as `EXIT_<target>` says.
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

fn git(folder: &Path, arguments: &str) {
    let mut git = Command::new("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").args([
        "-c",
        "user.name=T",
        "-c",
        "user.email=t@example.invalid",
    ]);
    Ran::of(
        git.args(["-c", "protocol.file.allow=always"])
            .args(arguments.split(' '))
            .current_dir(folder),
    )
    .exited(0);
}

fn library(folder: &Path, name: &str, value: &str) {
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

/// A workspace in a subfolder of a repository, with a submodule, a dependency outside and uncommitted changes.
fn workspace(test: &str) -> PathBuf {
    let top = emptied(
        Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("tool_compare")
            .join(test),
    );
    let (repository, workspace) = (top.join("my repo"), top.join("my repo/rust"));
    library(&top.join("outside"), "outside", "outside");
    library(&top.join("part"), "part", "part1");
    write(
        workspace.join("Cargo.toml"),
        "[workspace]\nmembers = [\"one\", \"two\"]\nresolver = \"2\"\n",
    );
    write(repository.join(".gitignore"), "target\nCargo.lock\n");
    package(&workspace, "one", &["same", "speed"], "old");
    package(&workspace, "two", &["same"], "old");
    for command in ["init -q", "add .", "commit -qm first"] {
        git(&top.join("part"), command);
    }
    for command in [
        "init -q",
        "submodule -q add ../part part",
        "add .",
        "commit -qm first",
        "tag -am one v1",
    ] {
        git(&repository, command);
    }
    library(&repository.join("part"), "part", "part2");
    package(&workspace, "one", &["added", "same", "speed"], "new");
    git(&repository, "add rust/one");
    package(&workspace, "two", &["same"], "new");
    workspace
}

/// Every file under `folder`, git's own included, but for what a build writes.
fn snapshot(folder: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        match () {
            () if path.ends_with("target") || path.ends_with("Cargo.lock") => {}
            () if path.is_dir() => snapshot(&path, files),
            () => drop(files.insert(path.clone(), fs::read(path).unwrap())),
        }
    }
}

/// Each target's identity and its baseline's.
fn pairs(ran: &Ran) -> Vec<&str> {
    let lines = ran.stdout.lines().filter(|line| line.contains(" | "));
    lines
        .map(|line| line.rsplit_once(" | ").unwrap().0)
        .collect()
}

#[test]
fn each_target_meets_its_own_past_and_the_repository_is_untouched() {
    let workspace = workspace("pairs");
    let (mut before, mut after) = Default::default();
    snapshot(workspace.parent().unwrap(), &mut before);
    let ran = Ran::of(&mut mare_mark(
        &workspace,
        &[
            "compare",
            "v1",
            "--",
            "a filter",
            "--fail-on-regression=9",
            "--shard=1/1",
        ],
    ))
    .exited(0);
    snapshot(workspace.parent().unwrap(), &mut after);
    assert!(before == after);
    let expected = [
        "one/added new outside part2 false | ",
        "one/same new outside part2 false | one/same old outside part1 false at v1",
        "one/speed new outside part2 false | one/speed old outside part1 false at v1",
        "two/same new outside part2 false | two/same old outside part1 false at v1",
    ];
    assert_eq!(pairs(&ran), expected);
    assert_eq!(
        ["a filter", "--fail-on-regression=9", "--no-baseline"]
            .map(|word| ran.stdout.matches(word).count()),
        [4, 3, 1]
    );

    let again = Ran::of(&mut mare_mark(&workspace, &["compare", "HEAD"])).exited(0);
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
    let narrow = Ran::of(&mut mare_mark(workspace.parent().unwrap(), &arguments)).exited(0);
    assert_eq!(
        pairs(&narrow),
        ["one/speed new outside part2 true | one/speed new outside part1 true at HEAD"]
    );
}

#[test]
fn every_target_runs_and_they_end_in_one_code_and_one_document() {
    let workspace = workspace("codes");
    let compare = |exits: &[(&str, &str)]| {
        Ran::of(
            mare_mark(
                &workspace,
                &["compare", "v1", "--", "--output-format", "bmf"],
            )
            .envs(exits.iter().copied()),
        )
    };
    let document: serde_json::Value = compare(&[("EXIT_same", "3")])
        .exited(3)
        .stdout
        .parse()
        .unwrap();
    let names: Vec<&String> = document.as_object().unwrap().keys().collect();
    assert_eq!(
        names,
        ["one/added/0", "one/same/0", "one/speed/0", "two/same/0"]
    );
    compare(&[("EXIT_added", "101"), ("EXIT_same", "3")])
        .exited(1)
        .said("two/same new");
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let workspace = workspace("refusals");
    let compare = |arguments: &[&str]| Ran::of(mare_mark(&workspace, &["compare"]).args(arguments));
    compare(&["v2"]).exited(2).said("`v2` is not a commit");
    compare(&["v1", "--", "--baseline=x"])
        .exited(2)
        .said("the revision is the baseline");
    compare(&["v1", "--bench=libtest"])
        .exited(2)
        .said("no bench target here uses mare_mark");
    compare(&["v1", "--bench=added", "--fail-on-regression"])
        .exited(1)
        .said("nothing to compare");
    compare(&["v1", "--bench=speed", "--fail-on-regression"])
        .exited(1)
        .said("no benchmark ran beside v1");
    write(workspace.join("one/benches/speed.rs"), "broken");
    git(&workspace, "commit -qam broken");
    package(&workspace, "one", &["added", "same", "speed"], "new");
    compare(&["HEAD", "--bench=speed"])
        .exited(1)
        .said("the benchmarks of HEAD do not build");
}
