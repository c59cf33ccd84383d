//! Runs the suite under Tango, and reads its results.

use super::units::parse_ns;
use crate::builds::{Build, Variant};
use crate::command::output;
use crate::context::Context;
use crate::error::Result;
use crate::stats::Share;
use std::process::Command;

/// Tango's mean nanoseconds per call for the benchmark that does nothing.
pub fn empty_loop_ns(cx: &Context) -> Result<f64> {
    let mut command = Command::new(Build::Tango(Variant::Base).path(cx));
    let text = output(command.args(["--color", "never", "solo", "-t", "0.1", "-f", "empty"]))?;
    Ok(text
        .split("...")
        .nth(1)
        .and_then(parse_ns)
        .ok_or(format!("Tango gave no time:\n{text}"))?)
}

/// Compares one kernel between two builds. Returns the change in percent if Tango marks it as
/// significant. `run` counts from 0, and chooses the seed.
fn significant_change(
    cx: &Context,
    new: Variant,
    old: Variant,
    kernel: &str,
    options: &[&str],
    run: usize,
) -> Result<Option<f64>> {
    let mut command = Command::new(Build::Tango(new).path(cx));
    command
        .args(["--color", "never", "compare"])
        .arg(Build::Tango(old).path(cx))
        .current_dir(&cx.work);
    let seed = cx.options.first_seed.wrapping_add(run as u64);
    // Tango exits with 1 on a regression, so only its output shows whether it worked.
    let finished = command
        .args(["-f", kernel, "--seed", &seed.to_string()])
        .args(options)
        .output()?;
    let text = String::from_utf8_lossy(&finished.stdout);
    let change = text
        .lines()
        .find(|line| line.starts_with(kernel))
        .and_then(|line| line.rsplit_once(']'));
    let Some((percent, mark)) = change.and_then(|(_, change)| change.trim().split_once('%')) else {
        return Err(format!(
            "{command:?} gave no verdict:\n{text}{}",
            String::from_utf8_lossy(&finished.stderr)
        )
        .into());
    };
    Ok((mark == "*").then_some(percent.parse()?))
}

/// How many kernels Tango reports as changed, given one second for each. Each kernel compares the
/// next of `variants` with the base build.
pub fn changed_kernels(cx: &Context, variants: &[Variant]) -> Result<Share> {
    let pairs = cx.options.kernels.iter().zip(variants.iter().cycle());
    let changes = pairs.enumerate().map(|(run, (kernel, variant))| {
        significant_change(cx, *variant, Variant::Base, kernel, &["-t", "1"], run)
    });
    Ok(Share::among(
        &changes.collect::<Result<Vec<_>>>()?,
        Option::is_some,
    ))
}

/// How often Tango finds `variant` slower than the base build, in `runs` comparisons.
pub fn detection_rate(
    cx: &Context,
    variant: Variant,
    kernel: &str,
    options: &[&str],
    runs: usize,
) -> Result<Share> {
    let changes = (0..cx.repetitions(runs))
        .map(|run| significant_change(cx, variant, Variant::Base, kernel, options, run));
    Ok(Share::among(
        &changes.collect::<Result<Vec<_>>>()?,
        |change| change.is_some_and(|percent| percent > 0.0),
    ))
}
