//! The rows `copy` and `loaded`: a build is compared with a copy of itself, so any reported change
//! is false. `loaded` does this while another process keeps a core busy in bursts.

use crate::background_load::{BackgroundLoad, Load};
use crate::builds::{Build, Variant};
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::Baseline;
use crate::harnesses::{criterion, tango};
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::Line;
use crate::verdicts::{Verdict, table_by_kernel};
use std::path::Path;

pub const QUIET: Row = Row {
    name: "copy",
    builds: |_| {
        vec![
            Build::MareMark(Variant::Base),
            Build::Tango(Variant::Base),
            Build::Criterion,
        ]
    },
    prepare: None,
    measure: quiet,
};

pub const LOADED: Row = Row {
    name: "loaded",
    builds: |_| vec![Build::MareMark(Variant::Base), Build::Tango(Variant::Base)],
    prepare: None,
    measure: loaded,
};

/// The number of runs. With all twelve kernels, this gives 408 comparisons.
const RUNS: usize = 34;

/// Runs the comparisons. Returns their verdicts, and a line with the cells that both rows have.
fn compare(cx: &Context, results: &Path, row: &str, measure: &str) -> Result<(Vec<Verdict>, Line)> {
    let baseline = Baseline::save(cx, Variant::Base, results)?;
    let mut verdicts = Vec::new();
    for _ in 0..cx.repetitions(RUNS) {
        let (filter, kernels) = (cx.suite_filter(), cx.options.kernels.len());
        verdicts.extend(
            baseline
                .judge(Variant::Base, &[&filter], kernels, Verdict::is_change)?
                .verdicts,
        );
    }
    let changed = Share::among(&verdicts, Verdict::is_change);
    let line = Line {
        measure: measure.to_owned(),
        target: "at most 1 % called changed",
        mare_mark: format!(
            "{changed} changed; {} inconclusive",
            Share::among(&verdicts, Verdict::is_inconclusive)
        ),
        tango: cx
            .peer_result(&format!("tango-{row}"), || {
                tango::changed_kernels(cx, &[Variant::Base])
            })?
            .map(|share| format!("{share} changed")),
        met: Some(changed.percent() <= 1.0),
        ..Line::default()
    };
    Ok((verdicts, line))
}

fn quiet(cx: &Context, results: &Path) -> Result<RowReport> {
    let (verdicts, line) = compare(cx, results, QUIET.name, "A build against a copy")?;
    let decisive = Share::among(&verdicts, Verdict::is_inconclusive).percent() <= 5.0;
    let line = Line {
        target: "at most 1 % called changed, and 5 % inconclusive",
        criterion: criterion::compare_with_itself(cx)?.map(|it| format!("{} changed", it.changed)),
        met: line.met.map(|met| met && decisive),
        ..line
    };
    Ok(RowReport {
        details: table_by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}

fn loaded(cx: &Context, results: &Path) -> Result<RowReport> {
    let _load = BackgroundLoad::start(Load::Bursts)?;
    let (verdicts, line) = compare(
        cx,
        results,
        LOADED.name,
        "A build against a copy, with one core loaded in bursts",
    )?;
    Ok(RowReport {
        details: table_by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
