//! The machine and the versions that the figures belong to.

use crate::Result;
use crate::command::output;
use crate::lab::{Lab, ROOT};
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

pub fn describe(lab: &Lab) -> Result<String> {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpuinfo
        .lines()
        .find(|line| line.starts_with("model name"))
        .and_then(|line| line.split_once(": "));
    let processor = model.map_or("Unknown processor", |(_, name)| name);
    let cores = std::thread::available_parallelism()?;
    let built =
        fs::read_to_string(lab.work.join("versions.txt")).map_err(|_| "run `prepare` first")?;
    let arguments = std::env::args().skip(1).collect::<Vec<_>>().join(" ");
    let arguments = if arguments.is_empty() {
        arguments
    } else {
        format!(" Arguments: `{arguments}`.")
    };
    Ok(format!(
        "{processor}, {cores} cores, {ARCH} {OS}. {built}.{arguments}"
    ))
}

/// What a build made now is made of.
pub fn versions() -> Result<String> {
    let lock = fs::read_to_string(Path::new(ROOT).join("Cargo.lock"))?;
    let mut parts = vec![output(Command::new("rustc").arg("-V"))?.trim().to_owned()];
    for name in ["criterion", "divan", "tango-bench", "mare_mark"] {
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
            .current_dir(ROOT),
    );
    Ok(parts.join(", ")
        + &commit
            .map(|commit| format!(" at {}", commit.trim()))
            .unwrap_or_default())
}
