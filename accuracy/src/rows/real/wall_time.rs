//! The row `real-wall-time`: how long a user waits for a real suite to be compared and reported.
//! mare_mark's run is the one that `real-edit` makes.

use crate::builds::{Build, RealBuild};
use crate::context::Context;
use crate::error::Result;
use crate::real::report::Report;
use crate::real::suites::SUITES;
use crate::real::{criterion, mare_mark};
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::Line;
use std::path::Path;

pub const ROW: Row = Row {
    name: "real-wall-time",
    builds: |cx| {
        Build::of_real_suites(
            cx,
            &[RealBuild::Base, RealBuild::Edited, RealBuild::Criterion],
        )
    },
    prepare: None,
    measure,
};

const MEASURE: &str = "Wall time of real suites with a comparison, and with their own settings";

/// The wall times of one suite.
struct Seconds {
    ours: f64,
    criterion: f64,
}

fn measure(cx: &Context, _results: &Path) -> Result<RowReport> {
    if !cx.options.peers {
        return Ok(RowReport::needs_peers(MEASURE));
    }
    let report = Report::measure(cx, SUITES, |selection| {
        Ok(Seconds {
            ours: mare_mark::across_edit(cx, selection, 0)?.usage.seconds,
            criterion: criterion::full_usage(cx, selection)?.seconds,
        })
    })?;
    let lines = report.lines(|suites| {
        let ours: f64 = suites.iter().map(|it| it.ours).sum();
        let theirs: f64 = suites.iter().map(|it| it.criterion).sum();
        let slower = Share::among(suites, |it| it.ours > it.criterion).count;
        Line {
            measure: MEASURE.to_owned(),
            target: "a tenth of Criterion's in all, and no suite slower",
            mare_mark: format!(
                "{ours:.1} s ({:.3}×); {slower} suites slower",
                ours / theirs
            ),
            criterion: Some(format!("{theirs:.1} s")),
            met: Some(ours <= theirs / 10.0 && slower == 0),
            ..Line::default()
        }
    });
    let columns = ["mare_mark", "Criterion", "Ratio"];
    let details = report.table_by_suite("Wall time of real suites", &columns, |it| {
        let Seconds { ours, criterion } = it;
        vec![
            format!("{ours:.1} s"),
            format!("{criterion:.1} s"),
            format!("{:.3}×", ours / criterion),
        ]
    });
    Ok(RowReport { lines, details })
}
