//! Prepares the `mare-mark` command to be run by a test.

use crate::bench::executable;
use std::env;
use std::path::Path;
use std::process::Command;

/// Returns a command that runs `mare-mark` in `folder`. The variables that would configure it are
/// removed from its environment.
pub fn mare_mark(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(executable("mare-mark"));
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with("MARE_MARK_") || name == "CARGO_TARGET_DIR" {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).args(arguments);
    command
}
