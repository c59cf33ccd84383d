//! Runs a program that may fail or hang, and measures its wall time and its memory.

use crate::error::Result;
use crate::memory::PeakMemory;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The pause between looks at the program.
const INTERVAL: Duration = Duration::from_millis(20);

/// What a run used.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Usage {
    pub seconds: f64,
    /// The peak memory of all its processes together. It is only known on Linux.
    pub megabytes: Option<f64>,
}

/// A run that has ended.
pub struct Finished {
    pub stdout: String,
    pub usage: Usage,
    /// How it failed, if it did.
    pub failure: Option<String>,
}

/// Runs `command`, and kills it after `limit`. Its output is kept in `folder`, as `stdout.txt` and
/// `stderr.txt`.
pub fn run(command: &mut Command, folder: &Path, limit: Duration) -> Result<Finished> {
    command
        .stdin(Stdio::null())
        .stdout(File::create(folder.join("stdout.txt"))?)
        .stderr(File::create(folder.join("stderr.txt"))?);
    let started = Instant::now();
    let mut child = command.spawn().map_err(|error| {
        format!(
            "{}: {error}; run `prepare` first",
            command.get_program().display()
        )
    })?;
    let mut memory = PeakMemory::of_process(child.id());
    let failure = loop {
        std::thread::sleep(INTERVAL);
        if let Some(status) = child.try_wait()? {
            break (!status.success()).then(|| status.to_string());
        }
        if started.elapsed() > limit {
            child.kill()?;
            child.wait()?;
            break Some(format!("killed after {} s", limit.as_secs()));
        }
        memory.sample();
    };
    let usage = Usage {
        seconds: started.elapsed().as_secs_f64(),
        megabytes: memory.megabytes(),
    };
    let stdout = String::from_utf8_lossy(&fs::read(folder.join("stdout.txt"))?).into_owned();
    Ok(Finished {
        stdout,
        usage,
        failure,
    })
}
