//! Tests `mare-mark report` on made-up records.
#![cfg(unix)]

use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{empty_folder, write};
use mare_mark_workspace::synthetic::Run;
use mare_mark_workspace::tool::mare_mark;
use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

/// Creates a folder with two records of four benchmarks each, `a.jsonl` and `b.jsonl`.
fn records(test: &str) -> PathBuf {
    let folder = empty_folder(
        Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("tool_report")
            .join(test),
    );
    for (serial, target) in [(1, "a"), (2, "b")] {
        let run = Run {
            target: target.to_owned(),
            ..Run::uniform(serial, 4, (2, 2), 4)
        };
        write(folder.join(format!("{target}.jsonl")), run.record());
    }
    folder
}

fn report(folder: &Path, arguments: &[&str]) -> CommandResult {
    CommandResult::of(mare_mark(folder, &["report"]).args(arguments))
}

#[test]
fn files_and_their_concatenation_on_standard_input_give_the_same_bytes() {
    let folder = records("same");
    let [a, b] = ["a.jsonl", "b.jsonl"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
    write(
        folder.join("both"),
        format!("{}\u{feff}{}", a.trim_end(), b.replace('\n', "\r\n")),
    );
    for option in ["pretty", "json", "markdown", "bencher", "bmf"]
        .map(|f| format!("--output-format={f}"))
        .into_iter()
        .chain(["-o-".into()])
    {
        let separate = report(&folder, &["a.jsonl", "b.jsonl", &option])
            .assert_code(0)
            .stdout;
        let piped = CommandResult::of(
            mare_mark(&folder, &["report", "-", &option])
                .stdin(File::open(folder.join("both")).unwrap()),
        );
        assert!(
            !separate.is_empty() && separate == piped.assert_code(0).stdout,
            "{option}"
        );
    }
}

#[test]
fn the_page_goes_to_a_file_beside_the_results_or_to_standard_output_alone() {
    let folder = records("page");
    let alone = report(&folder, &["a.jsonl", "-o", "-"])
        .assert_code(0)
        .stdout;
    assert!(
        alone.to_lowercase().starts_with("<!doctype html>")
            && alone.trim_end().ends_with("</html>")
    );
    for _ in 0..2 {
        let rows = report(
            &folder,
            &["a.jsonl", "-o", "new/page.html", "--output-format", "json"],
        )
        .assert_code(0)
        .stdout;
        assert_eq!(rows.lines().count(), 4);
        assert!(fs::read_to_string(folder.join("new/page.html")).unwrap() == alone);
    }
    report(&folder, &["a.jsonl", "-o", "a.jsonl/page.html"])
        .assert_code(1)
        .assert_stderr("a.jsonl");
}

#[test]
fn no_record_is_overwritten_by_any_name() {
    let folder = records("overwrite");
    symlink("a.jsonl", folder.join("soft.html")).unwrap();
    fs::hard_link(folder.join("a.jsonl"), folder.join("hard.html")).unwrap();
    write(
        folder.join("newer.txt"),
        "damage\n{\"artifact_version\":\"mmka_9\"}\n",
    );
    write(folder.join("starting.jsonl"), "");
    for output in [
        "a.jsonl",
        "./b.jsonl",
        "soft.html",
        "hard.html",
        "newer.txt",
        "starting.jsonl",
        "absent/../b.jsonl",
    ] {
        let file = folder.join(output.trim_start_matches("absent/../"));
        let before = fs::read(&file).unwrap();
        report(&folder, &["a.jsonl", "-o", output])
            .assert_code(2)
            .assert_stderr("is a record");
        assert!(fs::read(file).unwrap() == before, "{output}");
    }
}

#[test]
fn a_bad_record_is_named_and_the_good_ones_are_reported() {
    let folder = records("bad");
    let good = report(&folder, &["a.jsonl"]).assert_code(0).stdout;
    write(
        folder.join("newer.jsonl"),
        "\n{\"artifact_version\":\"mmka_9\",\"type\":\"summary\"}\n",
    );
    write(folder.join("empty.jsonl"), "");
    let result = report(
        &folder,
        &["newer.jsonl", "a.jsonl", "empty.jsonl", "absent.jsonl"],
    )
    .assert_code(1);
    let result = result
        .assert_stderr("newer.jsonl: line 2: artifact_version is \"mmka_9\"")
        .assert_stderr("empty.jsonl holds no results");
    assert_eq!(
        result
            .assert_stderr(folder.join("absent.jsonl").to_str().unwrap())
            .stdout,
        good
    );
}

#[test]
fn a_killed_run_is_reported_with_a_warning() {
    let folder = records("killed");
    let record = fs::read_to_string(folder.join("a.jsonl")).unwrap();
    write(folder.join("a.jsonl"), &record[..record.len() - 5]);
    let result = report(&folder, &["a.jsonl"])
        .assert_code(0)
        .assert_stderr(&format!(
            "a.jsonl: line {}: skipped",
            record.lines().count()
        ));
    assert!(
        result.stdout.contains("the run did not finish") && result.stdout.contains("4 benchmarks"),
        "{}",
        result.stdout
    );
}

#[test]
fn a_closed_standard_output_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        CommandResult::of(mare_mark(&records("closed"), &["report", "a.jsonl"]).stdout(writer))
            .assert_code(0)
            .stderr,
        ""
    );
}

#[test]
fn open_hands_the_page_to_the_desktop() {
    let folder = records("open");
    for opener in ["xdg-open", "open"].map(|name| folder.join("bin").join(name)) {
        write(&opener, "#!/bin/sh\necho \"$1\"\n");
        fs::set_permissions(opener, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = mare_mark(&folder, &["report", "a.jsonl", "--open"]);
    let result = CommandResult::of(
        command
            .env("PATH", folder.join("bin"))
            .env("TMPDIR", &folder),
    )
    .assert_code(0);
    let opened = result.stderr.lines().last().unwrap();
    assert!(
        Path::new(opened).starts_with(&folder)
            && fs::read_to_string(opened).unwrap().contains("</html>")
    );
}
