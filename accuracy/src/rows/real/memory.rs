//! The row `real-memory`: the peak memory of all processes together, while a real suite is
//! compared. mare_mark's run is the one that `real-edit` makes.

use crate::builds::{Build, RealBuild};
use crate::context::Context;
use crate::error::Result;
use crate::real::report::Report;
use crate::real::selection::Selection;
use crate::real::suites::SUITES;
use crate::real::{criterion, mare_mark};
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::Line;
use crate::watched::Usage;
use std::path::Path;

pub const ROW: Row = Row {
    name: "real-memory",
    builds: |cx| {
        Build::of_real_suites(
            cx,
            &[RealBuild::Base, RealBuild::Edited, RealBuild::Criterion],
        )
    },
    prepare: None,
    measure,
};

const MEASURE: &str = "Peak memory of real suites, all processes together";

/// The peaks of one suite.
struct Megabytes {
    ours: f64,
    criterion: f64,
    /// Whether Criterion's run was shortened. It then holds fewer inputs at once and draws no
    /// plots, which lowers its peak and so makes the target harder to meet.
    is_shortened: bool,
}

impl Megabytes {
    fn measure(cx: &Context, selection: &Selection) -> Result<Self> {
        let peak = |usage: Usage| usage.megabytes.ok_or("memory is only measured on Linux");
        let full = criterion::stored_full_usage(cx, selection);
        Ok(Self {
            ours: peak(mare_mark::across_edit(cx, selection, 0)?.usage)?,
            criterion: peak(full.map_or_else(|| criterion::short_usage(cx, selection), Ok)?)?,
            is_shortened: full.is_none(),
        })
    }

    fn allowed(&self) -> f64 {
        3.0 * self.criterion + 50.0
    }
}

fn measure(cx: &Context, _results: &Path) -> Result<RowReport> {
    if !cx.options.peers {
        return Ok(RowReport::needs_peers(MEASURE));
    }
    let report = Report::measure(cx, SUITES, |selection| Megabytes::measure(cx, selection))?;
    let lines = report.lines(|suites| {
        let within = Share::among(suites, |it| it.ours <= it.allowed());
        let highest =
            |peak: fn(&Megabytes) -> f64| suites.iter().map(|it| peak(it)).fold(0.0, f64::max);
        Line {
            measure: MEASURE.to_owned(),
            target: "at most three times Criterion's, plus 50 MB, in every suite",
            mare_mark: format!(
                "{within} within that; at most {:.0} MB",
                highest(|it| it.ours)
            ),
            criterion: Some(format!(
                "at most {:.0} MB; {} suites from shortened runs",
                highest(|it| it.criterion),
                Share::among(suites, |it| it.is_shortened).count
            )),
            met: Some(within.count == within.of),
            ..Line::default()
        }
    });
    let columns = ["mare_mark", "Criterion", "Allowed", "Criterion's run"];
    let details = report.table_by_suite("Peak memory of real suites", &columns, |it| {
        let mut cells = [it.ours, it.criterion, it.allowed()]
            .map(|peak| format!("{peak:.0} MB"))
            .to_vec();
        cells.push(
            if it.is_shortened {
                "shortened"
            } else {
                "own settings"
            }
            .to_owned(),
        );
        cells
    });
    Ok(RowReport { lines, details })
}
