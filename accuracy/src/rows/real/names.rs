//! The row `real-names`: whether each real suite lists the same names under mare_mark as under
//! Criterion, and whether every benchmark runs.

use crate::builds::{Build, RealBuild};
use crate::context::Context;
use crate::error::Result;
use crate::real::mare_mark;
use crate::real::report::Report;
use crate::real::selection::{Selection, list};
use crate::real::suites::SUITES;
use crate::row::{Row, RowReport};
use crate::table::Line;
use std::path::Path;

pub const ROW: Row = Row {
    name: "real-names",
    builds: |cx| Build::of_real_suites(cx, &[RealBuild::Base, RealBuild::Criterion]),
    prepare: None,
    measure,
};

/// The names in one suite.
struct Names {
    ours: Vec<String>,
    criterion: Option<Vec<String>>,
    /// How many benchmarks ran without failing.
    passed: usize,
}

impl Names {
    /// The names that only one of the harnesses lists.
    fn differences(&self) -> Vec<&str> {
        let theirs = self.criterion.as_ref().unwrap_or(&self.ours);
        let in_both = |name: &&String| self.ours.contains(name) && theirs.contains(name);
        let all = self.ours.iter().chain(theirs);
        all.filter(|name| !in_both(name))
            .map(String::as_str)
            .collect()
    }

    fn is_right(&self) -> bool {
        let is_same = self
            .criterion
            .as_ref()
            .is_none_or(|theirs| *theirs == self.ours);
        is_same && self.passed == self.ours.len() && self.passed > 0
    }
}

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let mut report = Report::measure(cx, SUITES, |&Selection { suite, .. }| {
        Ok(Names {
            ours: list(cx, suite, RealBuild::Base)?,
            criterion: cx.if_peers(|| list(cx, suite, RealBuild::Criterion))?,
            passed: mare_mark::passed_tests(cx, suite, results)?,
        })
    })?;
    // This row checks every benchmark, even under `--sample`.
    for measured in &mut report.suites {
        measured.selection.names.clone_from(&measured.result.ours);
    }
    let lines = report.lines(|suites| {
        let sum = |count: fn(&Names) -> usize| suites.iter().map(|it| count(it)).sum::<usize>();
        let is_right = suites.iter().all(|names| names.is_right());
        Line {
            measure: "The names in real suites".to_owned(),
            target: "the same as Criterion's, and every benchmark runs",
            mare_mark: format!(
                "{} listed; {} ran",
                sum(|it| it.ours.len()),
                sum(|it| it.passed)
            ),
            criterion: cx.options.peers.then(|| {
                let listed = sum(|it| it.criterion.as_ref().map_or(0, Vec::len));
                format!(
                    "{listed} listed; {} in one list only",
                    sum(|it| it.differences().len())
                )
            }),
            met: (cx.options.peers || !is_right).then_some(is_right),
            ..Line::default()
        }
    });
    let details = report.table_by_suite(
        "Names in real suites",
        &["Ran", "In one list only"],
        |names| vec![names.passed.to_string(), names.differences().join(", ")],
    );
    Ok(RowReport { lines, details })
}
