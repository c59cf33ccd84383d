//! The rows `three-percent` and `one-percent`: how often a multiply chain that is slightly longer
//! is found to be slower.

use crate::builds::{Build, Variant};
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::Baseline;
use crate::harnesses::tango;
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::Line;
use crate::verdicts::{Verdict, table_by_kernel};
use std::path::Path;

pub const THREE_PERCENT: Row = Row {
    name: "three-percent",
    builds: |_| builds(3),
    prepare: None,
    measure: three_percent,
};
pub const ONE_PERCENT: Row = Row {
    name: "one-percent",
    builds: |_| builds(1),
    prepare: None,
    measure: one_percent,
};

fn builds(percent: u32) -> Vec<Build> {
    [Variant::Base, Variant::MoreWork(percent)]
        .into_iter()
        .flat_map(|it| [Build::MareMark(it), Build::Tango(it)])
        .collect()
}

/// Compares the kernel `chain` of `variant` with that of the base build, `count` times.
fn compare_chain(
    cx: &Context,
    results: &Path,
    variant: Variant,
    options: &[&str],
    count: usize,
) -> Result<Vec<Verdict>> {
    let baseline = Baseline::save(cx, Variant::Base, results)?;
    let (arguments, mut verdicts) = ([&["^chain(/|$)"], options].concat(), Vec::new());
    for _ in 0..cx.repetitions(count) {
        verdicts.extend(
            baseline
                .judge(variant, &arguments, 1, |verdict| !verdict.is_slower())?
                .verdicts,
        );
    }
    Ok(verdicts)
}

fn three_percent(cx: &Context, results: &Path) -> Result<RowReport> {
    let variant = Variant::MoreWork(3);
    let verdicts = compare_chain(cx, results, variant, &[], 100)?;
    let found = Share::among(&verdicts, Verdict::is_slower);
    let line = Line {
        measure: "3 % more work in the multiply chain".to_owned(),
        target: "found at least 95 % of the time",
        mare_mark: found.to_string(),
        tango: cx.peer_result("tango-three-percent", || {
            Ok(tango::detection_rate(cx, variant, "chain", &["-t", "1"], 10)?.to_string())
        })?,
        met: Some(found.percent() >= 95.0),
        ..Line::default()
    };
    Ok(RowReport {
        details: table_by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}

fn one_percent(cx: &Context, results: &Path) -> Result<RowReport> {
    let variant = Variant::MoreWork(1);
    let verdicts = compare_chain(cx, results, variant, &["--threshold", "0.5"], 40)?;
    let found = Share::among(&verdicts, Verdict::is_slower);
    let options = ["-t", "1", "--noise-threshold", "0.5"];
    let line = Line {
        measure: "1 % more work, at a threshold of 0.5 % and a budget of 1 s".to_owned(),
        target: "found at least 90 % of the time",
        mare_mark: found.to_string(),
        tango: cx.peer_result("tango-one-percent", || {
            Ok(tango::detection_rate(cx, variant, "chain", &options, 10)?.to_string())
        })?,
        met: Some(found.percent() >= 90.0),
        ..Line::default()
    };
    Ok(RowReport {
        details: table_by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
