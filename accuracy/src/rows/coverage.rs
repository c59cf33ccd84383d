//! The coverage of the interval, from the simulations that are a test of the crate.

use super::{Outcome, Row};
use crate::Result;
use crate::command::cargo;
use crate::lab::{Lab, repository};
use crate::table::Line;
use std::path::Path;
use std::process::Command;

pub const ROW: Row = Row {
    name: "coverage",
    needs: |_| Vec::new(),
    measure,
};

const TEST: &str = "the_interval_covers_the_truth_and_changes_are_not_invented";

pub fn cargo_test(lab: &Lab) -> Command {
    let mut command = cargo();
    command
        .args(["test", "-p", "mare_mark", "--lib", TEST])
        .current_dir(repository());
    command.env("CARGO_TARGET_DIR", &lab.target);
    command
}

fn measure(lab: &Lab, results: &Path) -> Result<Outcome> {
    let ended = cargo_test(lab).args(["--", "--nocapture"]).output()?;
    let text = String::from_utf8_lossy(&ended.stdout);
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
    let Some(least) = figures.iter().copied().reduce(f64::min) else {
        return Err(format!(
            "`{TEST}` printed no coverage:\n{}",
            String::from_utf8_lossy(&ended.stderr)
        )
        .into());
    };
    let line = Line {
        measure: "Coverage of the 99 % interval in simulations, stopping rule included".to_owned(),
        target: "at least 98.5 %",
        mare_mark: format!(
            "{least:.2} % under the worst of {} kinds of noise",
            figures.len()
        ),
        met: Some(ended.status.success() && least >= 98.5),
        ..Line::default()
    };
    Ok(Outcome {
        lines: vec![line],
        details: String::new(),
    })
}
