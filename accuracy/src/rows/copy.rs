//! A build against a copy of itself, where any change is invented.

use super::{Outcome, Row};
use crate::Result;
use crate::builds::{Build, Variant};
use crate::lab::Lab;
use crate::load::Load;
use crate::mare::Baseline;
use crate::peers;
use crate::table::Line;
use crate::verdicts::{Share, Verdict, by_kernel};
use std::path::Path;

pub const QUIET: Row = Row {
    name: "copy",
    needs: |_| {
        vec![
            Build::Mare(Variant::Base),
            Build::Tango(Variant::Base),
            Build::Criterion,
        ]
    },
    measure: quiet,
};

pub const LOADED: Row = Row {
    name: "loaded",
    needs: |_| vec![Build::Mare(Variant::Base), Build::Tango(Variant::Base)],
    measure: loaded,
};

/// With all twelve kernels, 408 comparisons.
const RUNS: usize = 34;

/// The verdicts, and the line as far as the two rows share it.
fn compare(lab: &Lab, results: &Path, measure: &str) -> Result<(Vec<Verdict>, Line)> {
    let baseline = Baseline::save(lab, Variant::Base, results)?;
    let mut verdicts = Vec::new();
    for _ in 0..lab.times(RUNS) {
        let run = baseline.compare(Variant::Base, &[&lab.suite_filter()], lab.kernels.len())?;
        verdicts.extend(run.judge(Verdict::is_change)?);
    }
    let changed = Share::among(&verdicts, Verdict::is_change);
    let line = Line {
        measure: measure.to_owned(),
        target: "at most 1 % called changed",
        mare_mark: format!(
            "{changed} changed; {} inconclusive",
            Share::among(&verdicts, Verdict::is_inconclusive)
        ),
        tango: lab.peer(|| {
            Ok(format!(
                "{} changed",
                peers::tango_suite(lab, &[Variant::Base])?
            ))
        })?,
        met: Some(changed.percent() <= 1.0),
        ..Line::default()
    };
    Ok((verdicts, line))
}

fn quiet(lab: &Lab, results: &Path) -> Result<Outcome> {
    let (verdicts, line) = compare(lab, results, "A build against a copy")?;
    let decisive = Share::among(&verdicts, Verdict::is_inconclusive).percent() <= 30.0;
    let line = Line {
        target: "at most 1 % called changed, and 30 % inconclusive",
        criterion: lab.peer(|| {
            Ok(format!(
                "{} changed",
                peers::criterion_comparison(lab)?.changed
            ))
        })?,
        met: line.met.map(|met| met && decisive),
        ..line
    };
    Ok(Outcome {
        details: by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}

fn loaded(lab: &Lab, results: &Path) -> Result<Outcome> {
    let _load = Load::start()?;
    let (verdicts, line) = compare(
        lab,
        results,
        "A build against a copy, with one core loaded in bursts",
    )?;
    Ok(Outcome {
        details: by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
