//! The row `long-call`: how often a small slowdown is found in a call so long that only a few dozen
//! fit into the budget.

use crate::builds::{Build, Variant};
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::Baseline;
use crate::row::{Row, RowReport};
use crate::stats::{Share, median};
use crate::table::{Line, duration};
use crate::verdicts::{Verdict, table_by_kernel};
use std::path::Path;

const SLOWER: Variant = Variant::MoreWork(5);

pub const ROW: Row = Row {
    name: "long-call",
    builds: |_| vec![Build::Repeated(Variant::Base), Build::Repeated(SLOWER)],
    prepare: None,
    measure,
};

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let (baseline, mut verdicts) = (Baseline::save_repeated(cx, results)?, Vec::new());
    for _ in 0..cx.repetitions(30) {
        let arguments = ["^long_call/", "--budget", "3"];
        verdicts.extend(
            baseline
                .judge(SLOWER, &arguments, 1, |it| !it.is_slower())?
                .verdicts,
        );
    }
    let found = Share::among(&verdicts, Verdict::is_slower);
    let time = duration(median(verdicts.iter().map(|verdict| verdict.time_ns)));
    let line = Line {
        measure: "5 % more work in a call of about 50 ms, with a budget of 3 s".to_owned(),
        target: "found at least 90 % of the time",
        mare_mark: format!("{found}, on calls of {time}"),
        met: Some(found.percent() >= 90.0),
        ..Line::default()
    };
    Ok(RowReport {
        details: table_by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
