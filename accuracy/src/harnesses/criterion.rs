//! Runs the suite under Criterion, and reads its results.

use crate::builds::Build;
use crate::command::{output, timed};
use crate::context::Context;
use crate::error::Result;
use crate::stats::Share;
use crate::store;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

/// The result of Criterion's second run of the suite, which it compares with the first.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SelfComparison {
    /// How many kernels Criterion reported as changed.
    pub changed: Share,
    /// The wall time of the second run.
    pub seconds: f64,
}

fn command(cx: &Context, home: &Path) -> Command {
    let mut command = Command::new(Build::Criterion.path(cx));
    command
        .args(["--bench", "--color", "never"])
        .env("CRITERION_HOME", home)
        .current_dir(&cx.work);
    command
}

/// Runs the suite twice with the same executable and Criterion's default settings.
///
/// This takes minutes and two rows use it, so the result is stored. It is `None` under
/// `--no-peers`.
pub fn compare_with_itself(cx: &Context) -> Result<Option<SelfComparison>> {
    let name = format!(
        "kernels/criterion-{}.json",
        store::digest(&cx.options.kernels)
    );
    cx.if_peers(|| store::load_or_measure(&cx.peers_folder().join(name), || run_twice(cx)))
}

fn run_twice(cx: &Context) -> Result<SelfComparison> {
    let home = cx.fresh_folder("peers/kernels/criterion")?;
    output(command(cx, &home).arg(cx.suite_filter()))?;
    let (text, seconds) = timed(command(cx, &home).arg(cx.suite_filter()))?;
    fs::write(home.join("stdout.txt"), &text)?;
    let changed = Share {
        count: text.matches("Performance has ").count(),
        of: text.matches("change:").count(),
    };
    if changed.of != cx.options.kernels.len() {
        return Err(format!("Criterion did not compare every kernel:\n{text}").into());
    }
    Ok(SelfComparison { changed, seconds })
}

/// Criterion's nanoseconds per call, from a run that is about as short as mare_mark's. `seeds`
/// lists the seeds of the inputs, separated by commas.
pub fn time_ns(cx: &Context, kernel: &str, seeds: &str) -> Result<f64> {
    let home = cx.fresh_folder("criterion-home")?;
    let short_run = "--noplot --warm-up-time 0.03 --measurement-time 0.15 \
                     --sample-size 20 --nresamples 1001 --exact";
    output(
        command(cx, &home)
            .args(short_run.split(' '))
            .arg(kernel)
            .env("ACCURACY_SEEDS", seeds),
    )?;
    let estimates: Value =
        serde_json::from_slice(&fs::read(home.join(kernel).join("new/estimates.json"))?)?;
    // Criterion prints the slope if it has estimated one, and otherwise the mean.
    let printed = ["slope", "mean"]
        .into_iter()
        .find_map(|name| estimates[name]["point_estimate"].as_f64());
    Ok(printed.ok_or("Criterion gave no estimate")?)
}
