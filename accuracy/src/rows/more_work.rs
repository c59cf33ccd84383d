//! A slightly longer multiply chain, which must be found.

use super::{Outcome, Row};
use crate::Result;
use crate::builds::{Build, Variant};
use crate::lab::Lab;
use crate::mare::Baseline;
use crate::peers;
use crate::table::Line;
use crate::verdicts::{Share, Verdict, by_kernel};
use std::path::Path;

pub const THREE_PERCENT: Row = Row {
    name: "three-percent",
    needs: |_| builds(3),
    measure: three_percent,
};
pub const ONE_PERCENT: Row = Row {
    name: "one-percent",
    needs: |_| builds(1),
    measure: one_percent,
};

fn builds(percent: u32) -> Vec<Build> {
    [Variant::Base, Variant::MoreWork(percent)]
        .into_iter()
        .flat_map(|it| [Build::Mare(it), Build::Tango(it)])
        .collect()
}

fn trials(
    lab: &Lab,
    results: &Path,
    variant: Variant,
    options: &[&str],
    count: usize,
) -> Result<Vec<Verdict>> {
    let baseline = Baseline::save(lab, Variant::Base, results)?;
    let (arguments, mut verdicts) = ([&["^chain(/|$)"], options].concat(), Vec::new());
    for _ in 0..lab.times(count) {
        verdicts.extend(
            baseline
                .compare(variant, &arguments, 1)?
                .judge(|verdict| !verdict.is_found())?,
        );
    }
    Ok(verdicts)
}

fn three_percent(lab: &Lab, results: &Path) -> Result<Outcome> {
    let variant = Variant::MoreWork(3);
    let verdicts = trials(lab, results, variant, &[], 100)?;
    let found = Share::among(&verdicts, Verdict::is_found);
    let line = Line {
        measure: "3 % more work in the multiply chain".to_owned(),
        target: "found at least 95 % of the time",
        mare_mark: found.to_string(),
        tango: lab.peer(|| {
            Ok(peers::tango_finds(lab, variant, "chain", &["-t", "1"], 10)?.to_string())
        })?,
        met: Some(found.percent() >= 95.0),
        ..Line::default()
    };
    Ok(Outcome {
        details: by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}

fn one_percent(lab: &Lab, results: &Path) -> Result<Outcome> {
    let variant = Variant::MoreWork(1);
    let verdicts = trials(lab, results, variant, &["--threshold", "0.5"], 40)?;
    let found = Share::among(&verdicts, Verdict::is_found);
    let options = ["-t", "1", "--noise-threshold", "0.5"];
    let line = Line {
        measure: "1 % more work, at a threshold of 0.5 % and a budget of 1 s".to_owned(),
        target: "found at least 90 % of the time",
        mare_mark: found.to_string(),
        tango: lab
            .peer(|| Ok(peers::tango_finds(lab, variant, "chain", &options, 10)?.to_string()))?,
        met: Some(found.percent() >= 90.0),
        ..Line::default()
    };
    Ok(Outcome {
        details: by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
