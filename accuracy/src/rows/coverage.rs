//! The row `coverage`: how often the confidence interval contains the true value, in simulations
//! that are one of mare_mark's unit tests.

use crate::command::{cargo, output};
use crate::context::Context;
use crate::error::Result;
use crate::row::{Row, RowReport};
use crate::table::Line;
use std::path::Path;
use std::process::Command;

pub const ROW: Row = Row {
    name: "coverage",
    builds: |_| Vec::new(),
    prepare: Some(prepare),
    measure,
};

/// The test in mare_mark that runs the simulations. It prints the coverage for each kind of noise.
const TEST: &str = "the_interval_covers_the_truth_and_false_changes_are_rare";

fn cargo_test(cx: &Context) -> Command {
    // Version 0.1.0 has its whole library in one crate.
    let has_core = cx.options.harness.join("mare_mark_core").is_dir();
    let package = if has_core {
        "mare_mark_core"
    } else {
        "mare_mark"
    };
    let mut command = cargo();
    command
        .args(["test", "-p", package, "--lib", TEST])
        .current_dir(&cx.options.harness);
    command.env("CARGO_TARGET_DIR", &cx.target);
    command
}

fn prepare(cx: &Context) -> Result<()> {
    eprintln!("building the coverage test");
    output(cargo_test(cx).arg("--no-run"))?;
    Ok(())
}

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let finished = cargo_test(cx).args(["--", "--nocapture"]).output()?;
    let text = String::from_utf8_lossy(&finished.stdout);
    std::fs::write(results.join("stdout.txt"), &*text)?;
    let figures = text.lines().filter_map(|line| {
        line.split_once(": coverage ")?
            .1
            .split(' ')
            .next()?
            .parse()
            .ok()
    });
    let figures: Vec<f64> = figures.collect();
    let Some(lowest) = figures.iter().copied().reduce(f64::min) else {
        return Err(format!(
            "`{TEST}` printed no coverage:\n{}",
            String::from_utf8_lossy(&finished.stderr)
        )
        .into());
    };
    let line = Line {
        measure: "Coverage of the 99 % interval in simulations, stopping rule included".to_owned(),
        target: "at least 98.5 %",
        mare_mark: format!(
            "{lowest:.2} % under the worst of {} kinds of noise",
            figures.len()
        ),
        met: Some(finished.status.success() && lowest >= 98.5),
        ..Line::default()
    };
    Ok(RowReport {
        lines: vec![line],
        details: String::new(),
    })
}
