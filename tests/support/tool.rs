//! Builds the `mare-mark` command, and prepares it to be run by a test.

use crate::command::CommandResult;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The path of the executable. It is built here, because Cargo tells a test only about the
/// executables of the test's own package.
static EXECUTABLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    build.args([
        "build",
        "--package=mare_mark",
        "--bin=mare-mark",
        "--message-format=json-render-diagnostics",
    ]);
    let built = CommandResult::of(build.current_dir(env!("CARGO_MANIFEST_DIR"))).assert_code(0);
    let messages = built
        .stdout
        .lines()
        .map(|line| line.parse::<serde_json::Value>().unwrap());
    messages
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .next_back()
        .unwrap()
});

/// Returns a command that runs `mare-mark` in `folder`. The variables that would configure it are
/// removed from its environment.
pub fn mare_mark(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(&*EXECUTABLE);
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with("MARE_MARK_") || name == "CARGO_TARGET_DIR" {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).args(arguments);
    command
}
