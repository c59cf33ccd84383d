//! Describes the machine and the software versions that the figures were measured with.

use crate::builds::lock_file;
use crate::command::output;
use crate::context::Context;
use crate::error::Result;
use crate::files;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::process::Command;

const VERSIONS_FILE: &str = "versions.txt";

/// The line that is printed above the table: the processor, the versions and the arguments.
pub fn describe(cx: &Context) -> Result<String> {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpuinfo
        .lines()
        .find(|line| line.starts_with("model name"))
        .and_then(|line| line.split_once(": "));
    let processor = model.map_or("Unknown processor", |(_, name)| name);
    let cores = std::thread::available_parallelism()?;
    let built = fs::read_to_string(cx.own_folder().join(VERSIONS_FILE))
        .map_err(|_| "run `prepare` first")?;
    let arguments = std::env::args().skip(1).collect::<Vec<_>>().join(" ");
    let arguments = if arguments.is_empty() {
        arguments
    } else {
        format!(" Arguments: `{arguments}`.")
    };
    Ok(format!(
        "{processor}, {cores} cores, {ARCH} {OS}. {built}, id {}.{arguments}",
        cx.id
    ))
}

/// Saves the current versions in the work folder. A later `measure` then reports the versions that
/// were built, even if the sources have changed since.
pub fn save_versions(cx: &Context) -> Result<()> {
    files::write(&cx.own_folder().join(VERSIONS_FILE), versions(cx)?)
}

/// The versions of the compiler and of each harness, and the commit of mare_mark.
fn versions(cx: &Context) -> Result<String> {
    let peers = fs::read_to_string(lock_file(cx))?;
    // The work folder's lock file may be from a run with another checkout.
    let own = fs::read_to_string(cx.options.harness.join("Cargo.lock"))?;
    let mut parts = vec![output(Command::new("rustc").arg("-V"))?.trim().to_owned()];
    for name in ["criterion", "divan", "tango-bench", "mare_mark"] {
        let lock = if name == "mare_mark" { &own } else { &peers };
        let entry = lock
            .split_once(&format!("name = \"{name}\"\nversion = \""))
            .ok_or("a harness is not locked")?;
        parts.push(format!(
            "{name} {}",
            entry.1.split('"').next().unwrap_or_default()
        ));
    }
    let commit = output(
        Command::new("git")
            .args(["describe", "--always", "--dirty"])
            .current_dir(&cx.options.harness),
    );
    Ok(parts.join(", ")
        + &commit
            .map(|commit| format!(" at {}", commit.trim()))
            .unwrap_or_default())
}
