//! The row `wall-time`: how long a user waits for the whole suite to be compared with a baseline
//! and reported.

use crate::builds::{Build, Variant};
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::criterion;
use crate::harnesses::mare_mark::Baseline;
use crate::row::{Row, RowReport};
use crate::stats::median;
use crate::table::Line;
use std::path::Path;

pub const ROW: Row = Row {
    name: "wall-time",
    builds: |_| vec![Build::MareMark(Variant::Base), Build::Criterion],
    prepare: None,
    measure,
};

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let baseline = Baseline::save(cx, Variant::Base, results)?;
    let run = |_| {
        Ok(baseline
            .judge(
                Variant::Base,
                &[&cx.suite_filter()],
                cx.options.kernels.len(),
                |_| false,
            )?
            .seconds)
    };
    let runs = cx.repetitions(3);
    let ours = median((0..runs).map(run).collect::<Result<Vec<f64>>>()?);
    let theirs = criterion::compare_with_itself(cx)?.map(|it| it.seconds);
    let line = Line {
        measure: format!(
            "Wall time for {} kernels with a comparison, report included",
            cx.options.kernels.len()
        ),
        target: "at most a tenth of Criterion's",
        mare_mark: format!("{ours:.1} s (median of {runs})"),
        criterion: theirs.map(|seconds| format!("{seconds:.1} s (one run)")),
        met: theirs.map(|theirs| ours <= theirs / 10.0),
        ..Line::default()
    };
    Ok(RowReport {
        lines: vec![line],
        details: String::new(),
    })
}
