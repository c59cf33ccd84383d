//! `mare-mark replay`, on records whose commands are not bench executables.
#![cfg(unix)]

use mare_mark_workspace::tool::{Ran, emptied, mare_mark, write};
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A folder whose `record` has a failure for each name and command.
fn recorded(test: &str, timeout_ms: u64, failures: &[(&str, &[&str])]) -> PathBuf {
    let folder = emptied(
        Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("tool_replay")
            .join(test),
    );
    let line = |(name, words): &(&str, &[&str])| {
        let failure = json!({
            "type": "validation_failure", "status": "invalid", "implementation": name, "minimal_input": "[7]",
            "replay_command": words[0], "replay_arguments": words[1..], "replay_timeout_ms": timeout_ms,
        });
        format!("{failure}\n")
    };
    write(
        folder.join("record"),
        failures.iter().map(line).collect::<String>(),
    );
    folder
}

fn replay(folder: &Path, arguments: &[&str]) -> Ran {
    Ran::of(mare_mark(folder, &["replay", "record"]).args(arguments))
}

#[test]
fn nothing_runs_without_yes() {
    let folder = recorded("consent", 60_000, &[("a", &["touch", "it ran"])]);
    replay(&folder, &[]).exited(2).said("--yes");
    replay(&folder, &["--dry-run", "--yes"]).exited(2);
    let shown = replay(&folder, &["--dry-run"]).exited(0).stdout;
    assert!(
        shown.contains("[7]") && shown.contains("touch 'it ran'") && shown.contains("1m"),
        "{shown}"
    );
    assert!(!folder.join("it ran").exists());
    replay(&folder, &["--yes"]).exited(0);
    assert!(folder.join("it ran").exists());
}

#[test]
fn arguments_meet_no_shell_and_the_environment_is_the_callers() {
    let folder = recorded(
        "words",
        60_000,
        &[
            ("a", &["printf", "%s|", "$HOME; *", ""]),
            ("b", &["printenv", "WORD"]),
        ],
    );
    let ran = Ran::of(mare_mark(&folder, &["replay", "record", "--yes"]).env("WORD", "mine"));
    assert_eq!(ran.exited(0).stdout, "$HOME; *||mine\n");
}

#[test]
fn the_exit_code_says_whether_it_still_fails() {
    let failures: [(&str, &[&str]); 4] = [
        ("fixed", &["true"]),
        ("broken", &["sh", "-c", "exit 2"]),
        ("gone", &["./absent"]),
        ("bare", &[""]),
    ];
    let folder = recorded("codes", 60_000, &failures);
    replay(&folder, &["fixed", "--yes"])
        .exited(0)
        .said("fixed passes");
    replay(&folder, &["broken", "--yes"])
        .exited(1)
        .said("broken still fails");
    replay(&folder, &["gone", "--yes"])
        .exited(2)
        .said("cannot run `./absent`");
    replay(&folder, &["bare", "--yes"])
        .exited(2)
        .said("no command");
    replay(&folder, &["typo", "--yes"])
        .exited(2)
        .said("the record has: fixed, broken, gone, bare");
    replay(
        &recorded("both", 60_000, &[failures[1], failures[0]]),
        &["--yes"],
    )
    .exited(1)
    .said("fixed passes");
    write(folder.join("record"), r#"{"type":"summary"}"#);
    replay(&folder, &["--yes"]).exited(2).said("no failure");
}

/// A survivor would hold the pipes open, and print this.
const OUTLIVES: &[&str] = &["sh", "-c", "(sleep 30; echo survived) & echo started; wait"];

#[test]
fn the_timeout_ends_the_command_and_its_children() {
    let ran = replay(&recorded("timeout", 200, &[("a", OUTLIVES)]), &["--yes"])
        .exited(1)
        .said("timed out after 200ms");
    assert!(!ran.stdout.contains("survived"));
}

#[test]
fn so_does_an_interruption() {
    let folder = recorded("interrupt", 60_000, &[("a", OUTLIVES)]);
    let mut child = mare_mark(&folder, &["replay", "record", "--yes"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "started");
    Ran::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).exited(0);
    assert_eq!(
        (lines.count(), child.wait().unwrap().code()),
        (0, Some(130))
    );
}
