//! The options, variables and exit codes of the `mare-mark` command.

use crate::harness::{FORMATS, assert_format, has_color};
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, git, write};
use mare_mark_workspace::synthetic::Run;
use mare_mark_workspace::tool::mare_mark;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A new folder that holds the record `run.jsonl`.
fn folder_with_record(test: &str) -> PathBuf {
    let folder = empty_folder(
        Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("interface")
            .join(test),
    );
    write(
        folder.join("run.jsonl"),
        Run::uniform(1, 4, (2, 2), 4).record(),
    );
    folder
}

/// `mare-mark` with the arguments in `line`, which is split at spaces.
fn command(folder: &Path, line: &str) -> Command {
    mare_mark(folder, &line.split_whitespace().collect::<Vec<_>>())
}

fn run(folder: &Path, line: &str) -> CommandResult {
    CommandResult::of(&mut command(folder, line))
}

/// Writes an executable shell script. A child process writes it, because Linux refuses to run a
/// file while a process that another test forked still has it open for writing.
fn write_script(path: &Path, body: &str) {
    let script = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    CommandResult::of(Command::new("sh").args(["-c", script]).arg(path).arg(body)).assert_code(0);
}

#[test]
fn help_and_version_go_to_standard_output() {
    let folder = folder_with_record("help");
    for flag in ["-V", "--version"] {
        let version = run(&folder, flag).assert_code(0).stdout;
        assert_eq!(
            version,
            format!("mare-mark {}\n", env!("CARGO_PKG_VERSION"))
        );
    }
    for (verb, words) in [
        ("", "report replay compare explain bisect --color --version"),
        ("report", "--output --output-format --open --color"),
        ("replay", "--dry-run --yes --color"),
        (
            "explain",
            "<NAME> [REV] --color --bench --package --features --profile",
        ),
        (
            "bisect",
            "<GOOD..BAD> --current-benches --output-format --bench",
        ),
        (
            "compare",
            "--current-benches --baseline-args --current-args --save-builds --builds",
        ),
        (
            "compare",
            "--fail-on-regression --strict --output-format --color --bench --manifest-path \
             --target-dir --package --workspace --exclude --features --all-features \
             --no-default-features --profile --target --jobs --config --locked --offline",
        ),
    ] {
        for line in [
            format!("{verb} -h"),
            format!("{verb} --help"),
            format!("help {verb}"),
        ] {
            let help = run(&folder, &line).assert_code(0).stdout;
            for word in words.split(' ') {
                assert!(help.contains(word), "`{line}` lacks {word}:\n{help}");
            }
        }
    }
}

#[test]
fn a_mistake_in_the_arguments_exits_with_2() {
    let folder = folder_with_record("mistakes");
    for line in [
        "",
        "unknown",
        "--unknown",
        "--color always",
        "--color x report run.jsonl",
        "report",
        "report run.jsonl --unknown",
        "report run.jsonl -o",
        "report run.jsonl --output-format x",
        "report run.jsonl --open=1",
        "report run.jsonl --open -o -",
        "report run.jsonl -o run.jsonl",
        "report - -",
        "replay --yes",
        "replay run.jsonl",
        "replay run.jsonl --yes --dry-run",
        "replay run.jsonl one two --yes",
        "compare",
        "compare HEAD filter",
        "compare HEAD --package",
        "compare HEAD --output-format x",
        "compare HEAD --fail-on-regression 5",
        "compare HEAD -- --no-baseline",
        "compare HEAD --strict",
        "compare HEAD -- --strict",
        "compare HEAD --builds a --save-builds b",
        "explain",
        "explain name HEAD more",
        "bisect",
        "bisect HEAD",
        "bisect a..b --output-format markdown",
    ] {
        let result = run(&folder, line);
        assert_eq!(result.code, Some(2), "{line}: {result:?}");
        assert!(
            result.stdout.is_empty() && !result.stderr.is_empty(),
            "{line}: {result:?}"
        );
    }
    CommandResult::of(command(&folder, "report run.jsonl").env("MARE_MARK_OUTPUT_FORMAT", "x"))
        .assert_code(2);
}

#[test]
fn report_prints_each_format_and_colour() {
    let folder = folder_with_record("formats");
    let stdout = |line: &str| run(&folder, line).assert_code(0).stdout;
    assert_format(&stdout("report run.jsonl"), "pretty");
    for (format, _) in FORMATS {
        let with_variable = |line: &str, value: &str| {
            let result =
                CommandResult::of(command(&folder, line).env("MARE_MARK_OUTPUT_FORMAT", value));
            assert_format(&result.assert_code(0).stdout, format);
        };
        with_variable("report run.jsonl", format);
        with_variable(
            &format!("report --output-format {format} run.jsonl"),
            "json",
        );
        with_variable(&format!("report run.jsonl --output-format={format}"), "bmf");
    }
    for when in ["auto", "always", "never"] {
        for line in [
            format!("--color {when} report run.jsonl"),
            format!("report run.jsonl --color={when}"),
        ] {
            assert_eq!(has_color(&stdout(&line)), when == "always", "{line}");
        }
    }
}

#[test]
fn report_reads_files_and_standard_input_and_writes_a_page() {
    let folder = folder_with_record("report");
    let expected = run(&folder, "report run.jsonl").assert_code(0).stdout;
    let record = File::open(folder.join("run.jsonl")).unwrap();
    let piped = CommandResult::of(command(&folder, "report -").stdin(record));
    assert_eq!(piped.assert_code(0).stdout, expected);
    assert_eq!(
        run(&folder, "report -- run.jsonl").assert_code(0).stdout,
        expected
    );
    assert_eq!(
        run(&folder, "report absent run.jsonl")
            .assert_code(1)
            .stdout,
        expected
    );

    let page = run(&folder, "report run.jsonl -o -").assert_code(0).stdout;
    assert!(page.contains("</html>"));
    for option in [
        "-o page",
        "-opage",
        "-o=page",
        "--output page",
        "--output=page",
    ] {
        run(&folder, &format!("report {option} run.jsonl")).assert_code(0);
        assert!(
            fs::read_to_string(folder.join("page")).unwrap() == page,
            "{option}"
        );
        fs::remove_file(folder.join("page")).unwrap();
    }

    for opener in ["xdg-open", "open"] {
        write_script(&folder.join(opener), r#"echo "opened $1""#);
    }
    CommandResult::of(command(&folder, "report run.jsonl --open -o page").env("PATH", &folder))
        .assert_code(0)
        .assert_stderr(&format!("opened {}", folder.join("page").display()));
}

#[test]
fn replay_shows_or_runs_a_failure() {
    let folder = folder_with_record("replay");
    let failure = |name: &str, program: &str| {
        json!({
            "type": "validation_failure", "status": "invalid", "implementation": name,
            "replay_command": program,
        })
    };
    let record = format!(
        "{}\n{}\n",
        failure("fixed", "true"),
        failure("broken", "false")
    );
    write(folder.join("failures"), record);
    for (line, code) in [
        ("replay failures --dry-run", 0),
        ("replay failures fixed --yes", 0),
        ("replay --yes failures broken", 1),
        ("replay failures --yes", 1),
        ("replay absent --yes", 1),
        ("replay failures absent --yes", 2),
        ("replay run.jsonl --yes", 2),
    ] {
        assert_eq!(run(&folder, line).code, Some(code), "{line}");
    }
    let record = File::open(folder.join("failures")).unwrap();
    let shown = CommandResult::of(
        command(&folder, "replay - broken --dry-run --color always").stdin(record),
    );
    let shown = shown.assert_code(0).stdout;
    assert!(shown.contains("broken") && !shown.contains("fixed") && has_color(&shown));
}

/// A bench target that needs no dependency. It prints its arguments, reports `run.jsonl` as its
/// record, and exits with the code in `EXIT`. `compare` recognises a bench target by the first
/// string.
const STUB_BENCH: &str = r#"
use std::{env, fs, process};
fn main() {
    std::hint::black_box("mare-mark-worker-protocol");
    eprintln!("arguments: {} ", env::args().skip(1).collect::<Vec<_>>().join(" "));
    fs::write(env::var("MARE_MARK_RECORD_LIST").unwrap(), "run.jsonl\n").unwrap();
    process::exit(env::var("EXIT").map_or(0, |code| code.parse().unwrap()));
}"#;

/// A new git repository that holds a package with the stub bench target.
fn repository(test: &str) -> PathBuf {
    let folder = folder_with_record(test);
    let manifest = "[package]\nname = \"stub\"\nedition = \"2021\"\n[workspace]\n\
        [[bench]]\nname = \"speed\"\nharness = false\n";
    write(folder.join("Cargo.toml"), manifest);
    write(
        folder.join("Cargo.lock"),
        "version = 4\n[[package]]\nname = \"stub\"\nversion = \"0.0.0\"\n",
    );
    write(folder.join("benches/speed.rs"), STUB_BENCH);
    commit_all(&folder);
    folder
}

#[test]
fn compare_passes_options_to_the_benchmarks_and_returns_their_exit_code() {
    let folder = repository("compare");
    let compare = |options: &str, code: i32| {
        let mut command = command(&folder, &format!("compare {options}"));
        CommandResult::of(command.env("EXIT", code.to_string())).assert_code(code)
    };
    compare("HEAD --color always -- filter --seed 7", 0)
        .assert_stderr("--baseline-exe ")
        .assert_stderr(" --color=always ")
        .assert_stderr(" filter --seed 7 ");
    compare("HEAD -- --schedule exclusive", 0).assert_stderr(" --schedule exclusive ");
    compare("--fail-on-regression HEAD", 3).assert_stderr(" --fail-on-regression ");
    compare("HEAD --fail-on-regression=7.5", 1).assert_stderr(" --fail-on-regression=7.5 ");
    compare("HEAD --fail-on-regression --strict", 4).assert_stderr(" --strict ");
    compare("HEAD -- --strict --fail-on-regression", 4).assert_stderr(" --strict ");
    let mut strict = command(&folder, "compare HEAD --fail-on-regression");
    CommandResult::of(strict.envs([("MARE_MARK_STRICT", "1"), ("EXIT", "4")]))
        .assert_code(4)
        .assert_stderr(" --strict ");
    compare("HEAD --output-format json", 2).assert_stderr(" --output-format=json ");
    assert_format(
        &compare("HEAD --output-format=markdown", 0).stdout,
        "markdown",
    );
    assert_format(
        &compare("HEAD -- --output-format bencher", 0).stdout,
        "bencher",
    );
    let result =
        CommandResult::of(command(&folder, "compare HEAD").env("MARE_MARK_OUTPUT_FORMAT", "bmf"));
    assert_format(&result.assert_code(0).stdout, "bmf");
    run(&folder, "compare absent").assert_code(2);
}

#[test]
fn bisect_prints_each_field_and_exits_with_1_if_nothing_changed() {
    let folder = repository("bisect");
    for source in ["This does not compile.", STUB_BENCH] {
        write(folder.join("benches/speed.rs"), source);
        git(&folder, "commit -qam edit");
    }
    let bisect = |record: &str| {
        let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/0.2.0");
        fs::copy(golden.join(record), folder.join("run.jsonl")).unwrap();
        run(&folder, "bisect HEAD~2..HEAD --output-format json")
    };
    let printed = bisect("concurrent.jsonl").assert_code(0).stdout;
    let line: Value = printed.parse().unwrap();
    assert_eq!(
        ["type", "name", "package", "target"].map(|field| &line[field]),
        ["bisection", "sum/100000", "stub", "speed"]
    );
    let [low, delta, high] =
        ["low_pct", "delta_pct", "high_pct"].map(|field| line[field].as_f64().unwrap());
    assert!(0.0 < low && low < delta && delta < high);
    assert_eq!(line["commit"].as_str().unwrap(), line["candidates"][1]);
    assert_eq!(line["causes"][0]["function"], "user::total");
    assert_eq!(bisect("causes.jsonl").assert_code(1).stdout, "");
}

#[test]
fn compare_passes_cargo_its_options() {
    let folder = repository("cargo");
    // This stand-in prints how `cargo build` was called and fails, so nothing is built.
    let script = format!(
        r#"[ "$1" = build ] || exec '{}' "$@"; echo "$* into $CARGO_TARGET_DIR " >&2; exit 1"#,
        env!("CARGO")
    );
    write_script(&folder.join("cargo"), &script);
    let assert_passed = |options: &str, expected: &str| {
        let line = format!("compare HEAD --manifest-path cargo/Cargo.toml {options}");
        let mut command = command(folder.parent().unwrap(), &line);
        let result = CommandResult::of(command.env("CARGO", folder.join("cargo"))).assert_code(1);
        let called = result.stderr.replace('=', " ");
        for option in expected.split(", ") {
            assert!(called.contains(&format!("{option} ")), "{option}: {called}");
        }
    };
    assert_passed(
        "--package a --package=b --workspace --exclude c --exclude d --features e,f \
         --all-features --no-default-features --profile g --target h --jobs 3 \
         --config term.quiet=true --locked --offline --bench speed --bench=i --target-dir aside",
        "--package a, --package b, --workspace, --exclude c, --exclude d, --features e,f, \
         --all-features, --no-default-features, --profile g, --target h, --jobs 3, \
         --config term.quiet true, --locked, --offline, --bench speed, --bench i, /aside, \
         cargo/Cargo.toml",
    );
    assert_passed(
        "-p a -pb -F c -F=d -j2",
        "--package a, --package b, --features c, --features d, --jobs 2",
    );
}
