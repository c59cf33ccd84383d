//! Running Criterion, Divan and Tango, and reading what they say.

use crate::Result;
use crate::builds::{Build, Variant};
use crate::command::{output, timed};
use crate::lab::Lab;
use crate::verdicts::Share;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Criterion's second run of the suite, at its defaults, with the same executable as the first.
#[derive(Clone, Copy)]
pub struct CriterionComparison {
    pub changed: Share,
    pub seconds: f64,
}

fn criterion(lab: &Lab, home: &Path) -> Command {
    let mut command = Command::new(Build::Criterion.path(lab));
    command
        .args(["--bench", "--color", "never"])
        .env("CRITERION_HOME", home)
        .current_dir(&lab.work);
    command
}

pub fn criterion_comparison(lab: &Lab) -> Result<CriterionComparison> {
    if let Some(comparison) = lab.criterion_comparison.get() {
        return Ok(comparison);
    }
    let home = lab.fresh_folder("results/criterion")?;
    output(criterion(lab, &home).arg(lab.suite_filter()))?;
    let (text, seconds) = timed(criterion(lab, &home).arg(lab.suite_filter()))?;
    fs::write(home.join("stdout.txt"), &text)?;
    let changed = Share {
        count: text.matches("Performance has ").count(),
        of: text.matches("change:").count(),
    };
    if changed.of != lab.kernels.len() {
        return Err(format!("Criterion did not compare every kernel:\n{text}").into());
    }
    lab.criterion_comparison
        .set(Some(CriterionComparison { changed, seconds }));
    Ok(CriterionComparison { changed, seconds })
}

/// Nanoseconds per call, from a run about as short as mare_mark's, on the inputs of `seeds`.
pub fn criterion_time(lab: &Lab, kernel: &str, seeds: &str) -> Result<f64> {
    let home = lab.fresh_folder("criterion-home")?;
    let brief = "--noplot --warm-up-time 0.03 --measurement-time 0.15 --sample-size 20 --nresamples 1001 --exact";
    output(
        criterion(lab, &home)
            .args(brief.split(' '))
            .arg(kernel)
            .env("ACCURACY_SEEDS", seeds),
    )?;
    let estimates: Value =
        serde_json::from_slice(&fs::read(home.join(kernel).join("new/estimates.json"))?)?;
    // Criterion prints the slope where it has one.
    let printed = ["slope", "mean"]
        .into_iter()
        .find_map(|name| estimates[name]["point_estimate"].as_f64());
    Ok(printed.ok_or("Criterion gave no estimate")?)
}

/// Reads a time such as `1.5 µs`.
fn nanoseconds(text: &str) -> Option<f64> {
    let (number, unit) = text.trim().split_once(' ')?;
    let units = [
        ("ps", 1e-3),
        ("ns", 1.0),
        ("µs", 1e3),
        ("us", 1e3),
        ("ms", 1e6),
        ("s", 1e9),
    ];
    Some(number.parse::<f64>().ok()? * units.iter().find(|(name, _)| *name == unit)?.1)
}

/// Divan's median, likewise.
pub fn divan_time(lab: &Lab, kernel: &str, seeds: &str) -> Result<f64> {
    let mut command = Command::new(Build::Divan.path(lab));
    command
        .args(["--bench", "--color", "never", "--min-time", "0.1"])
        .current_dir(&lab.work);
    let text = output(
        command
            .env("ACCURACY_KERNEL", kernel)
            .env("ACCURACY_SEEDS", seeds),
    )?;
    let median = text
        .lines()
        .find_map(|line| nanoseconds(line.split('│').nth(2)?));
    Ok(median.ok_or(format!("Divan gave no time:\n{text}"))?)
}

/// Tango's mean for the empty loop.
pub fn tango_floor(lab: &Lab) -> Result<f64> {
    let mut command = Command::new(Build::Tango(Variant::Base).path(lab));
    let text = output(command.args(["--color", "never", "solo", "-t", "0.1", "-f", "empty"]))?;
    Ok(text
        .split("...")
        .nth(1)
        .and_then(nanoseconds)
        .ok_or(format!("Tango gave no time:\n{text}"))?)
}

/// The change in percent, where Tango calls it significant, from comparing one kernel of two builds.
pub fn tango_change(
    lab: &Lab,
    new: Variant,
    old: Variant,
    kernel: &str,
    options: &[&str],
) -> Result<Option<f64>> {
    let mut command = Command::new(Build::Tango(new).path(lab));
    command
        .args(["--color", "never", "compare"])
        .arg(Build::Tango(old).path(lab))
        .current_dir(&lab.work);
    // It exits with 1 on a regression, so only its output tells whether it worked.
    let ended = command
        .args(["-f", kernel, "--seed", &lab.next_seed().to_string()])
        .args(options)
        .output()?;
    let text = String::from_utf8_lossy(&ended.stdout);
    let change = text
        .lines()
        .find(|line| line.starts_with(kernel))
        .and_then(|line| line.rsplit_once(']'));
    let Some((percent, mark)) = change.and_then(|(_, change)| change.trim().split_once('%')) else {
        return Err(format!(
            "{command:?} gave no verdict:\n{text}{}",
            String::from_utf8_lossy(&ended.stderr)
        )
        .into());
    };
    Ok((mark == "*").then_some(percent.parse()?))
}

/// How many kernels Tango calls changed, given a second for each. They take the `variants` in turn, against the base.
pub fn tango_suite(lab: &Lab, variants: &[Variant]) -> Result<Share> {
    let pairs = lab.kernels.iter().zip(variants.iter().cycle());
    let changes = pairs
        .map(|(kernel, variant)| tango_change(lab, *variant, Variant::Base, kernel, &["-t", "1"]));
    Ok(Share::among(
        &changes.collect::<Result<Vec<_>>>()?,
        Option::is_some,
    ))
}

/// How often Tango finds `variant` slower than the base.
pub fn tango_finds(
    lab: &Lab,
    variant: Variant,
    kernel: &str,
    options: &[&str],
    trials: usize,
) -> Result<Share> {
    let changes =
        (0..lab.times(trials)).map(|_| tango_change(lab, variant, Variant::Base, kernel, options));
    Ok(Share::among(
        &changes.collect::<Result<Vec<_>>>()?,
        |change| change.is_some_and(|percent| percent > 0.0),
    ))
}
