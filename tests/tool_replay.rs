//! Tests `mare-mark replay` on made-up records, whose replay commands are ordinary programs and not
//! bench executables.
#![cfg(unix)]

use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{empty_folder, write};
use mare_mark_workspace::tool::mare_mark;
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Creates a folder with a file `record`, which has a failure for each name and command.
fn folder_with_failures(test: &str, timeout_ms: u64, failures: &[(&str, &[&str])]) -> PathBuf {
    let folder = empty_folder(
        Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("tool_replay")
            .join(test),
    );
    let line = |(name, words): &(&str, &[&str])| {
        let failure = json!({
            "type": "validation_failure",
            "status": "invalid",
            "implementation": name,
            "minimal_input": "[7]",
            "replay_command": words[0],
            "replay_arguments": words[1..],
            "replay_timeout_ms": timeout_ms,
        });
        format!("{failure}\n")
    };
    write(
        folder.join("record"),
        failures.iter().map(line).collect::<String>(),
    );
    folder
}

fn replay(folder: &Path, arguments: &[&str]) -> CommandResult {
    CommandResult::of(mare_mark(folder, &["replay", "record"]).args(arguments))
}

#[test]
fn nothing_runs_without_yes() {
    let folder = folder_with_failures("consent", 60_000, &[("a", &["touch", "it ran"])]);
    replay(&folder, &[]).assert_code(2).assert_stderr("--yes");
    replay(&folder, &["--dry-run", "--yes"]).assert_code(2);
    let shown = replay(&folder, &["--dry-run"]).assert_code(0).stdout;
    assert!(
        shown.contains("[7]") && shown.contains("touch 'it ran'") && shown.contains("1m"),
        "{shown}"
    );
    assert!(!folder.join("it ran").exists());
    replay(&folder, &["--yes"]).assert_code(0);
    assert!(folder.join("it ran").exists());
}

#[test]
fn arguments_bypass_the_shell_and_the_environment_is_inherited() {
    let folder = folder_with_failures(
        "words",
        60_000,
        &[
            ("a", &["printf", "%s|", "$HOME; *", ""]),
            ("b", &["printenv", "WORD"]),
        ],
    );
    let result =
        CommandResult::of(mare_mark(&folder, &["replay", "record", "--yes"]).env("WORD", "mine"));
    assert_eq!(result.assert_code(0).stdout, "$HOME; *||mine\n");
}

#[test]
fn the_exit_code_says_whether_it_still_fails() {
    let failures: [(&str, &[&str]); 4] = [
        ("fixed", &["true"]),
        ("broken", &["sh", "-c", "exit 2"]),
        ("gone", &["./absent"]),
        ("bare", &[""]),
    ];
    let folder = folder_with_failures("codes", 60_000, &failures);
    replay(&folder, &["fixed", "--yes"])
        .assert_code(0)
        .assert_stderr("fixed passes");
    replay(&folder, &["broken", "--yes"])
        .assert_code(1)
        .assert_stderr("broken still fails");
    replay(&folder, &["gone", "--yes"])
        .assert_code(2)
        .assert_stderr("cannot run `./absent`");
    replay(&folder, &["bare", "--yes"])
        .assert_code(2)
        .assert_stderr("no command");
    replay(&folder, &["typo", "--yes"])
        .assert_code(2)
        .assert_stderr("the record has: fixed, broken, gone, bare");
    replay(
        &folder_with_failures("both", 60_000, &[failures[1], failures[0]]),
        &["--yes"],
    )
    .assert_code(1)
    .assert_stderr("fixed passes");
    write(folder.join("record"), r#"{"type":"summary"}"#);
    replay(&folder, &["--yes"])
        .assert_code(2)
        .assert_stderr("no failure");
}

/// A command that starts a background child. If that child were not killed, it would keep the pipes
/// open and then print `survived`.
const WITH_BACKGROUND_CHILD: &[&str] =
    &["sh", "-c", "(sleep 30; echo survived) & echo started; wait"];

#[test]
fn the_timeout_ends_the_command_and_its_children() {
    let result = replay(
        &folder_with_failures("timeout", 200, &[("a", WITH_BACKGROUND_CHILD)]),
        &["--yes"],
    )
    .assert_code(1)
    .assert_stderr("timed out after 200ms");
    assert!(!result.stdout.contains("survived"));
}

#[test]
fn an_interruption_ends_the_command_and_its_children() {
    let folder = folder_with_failures("interrupt", 60_000, &[("a", WITH_BACKGROUND_CHILD)]);
    let mut child = mare_mark(&folder, &["replay", "record", "--yes"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "started");
    CommandResult::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]))
        .assert_code(0);
    assert_eq!(
        (lines.count(), child.wait().unwrap().code()),
        (0, Some(130))
    );
}
