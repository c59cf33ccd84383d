//! Runs a kernel under Divan, and reads its time.

use super::units::parse_ns;
use crate::builds::Build;
use crate::command::output;
use crate::context::Context;
use crate::error::Result;
use std::process::Command;

/// Divan's median nanoseconds per call, from a run that is about as short as mare_mark's. `seeds`
/// lists the seeds of the inputs, separated by commas.
pub fn time_ns(cx: &Context, kernel: &str, seeds: &str) -> Result<f64> {
    let mut command = Command::new(Build::Divan.path(cx));
    command
        .args(["--bench", "--color", "never", "--min-time", "0.1"])
        .current_dir(&cx.work);
    let text = output(
        command
            .env("ACCURACY_KERNEL", kernel)
            .env("ACCURACY_SEEDS", seeds),
    )?;
    let median = text
        .lines()
        .find_map(|line| parse_ns(line.split('│').nth(2)?));
    Ok(median.ok_or(format!("Divan gave no time:\n{text}"))?)
}
