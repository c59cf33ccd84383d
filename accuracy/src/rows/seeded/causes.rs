//! The row `causes`: slows down one library function, and checks that it is named as the first
//! cause.

use crate::context::Context;
use crate::error::Result;
use crate::real::explanation::names;
use crate::real::mare_mark::Outcome;
use crate::row::{Row, RowReport};
use crate::seeded::slowdowns::{self, Slowdown};
use crate::seeded::subjects::Subject;
use crate::seeded::{probe, version};
use crate::stats::{Share, median};
use crate::table::{Line, section};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

pub const ROW: Row = Row {
    name: "causes",
    builds: |_| Vec::new(),
    prepare: Some(prepare),
    measure,
};

/// A smaller slowdown does not count.
const MIN_PCT: f64 = 10.0;

/// What came of one slowdown.
#[derive(Serialize, Deserialize)]
struct Explained {
    outcome: Outcome,
    /// The edited function, or those that it was inlined into.
    edited_functions: Vec<String>,
}

impl Explained {
    /// The measured size, if it is large enough to count.
    fn counted_pct(&self) -> Option<f64> {
        let verdict = self.outcome.verdict.as_ref().ok()?;
        (verdict.delta_pct >= MIN_PCT).then_some(verdict.delta_pct)
    }

    fn is_right(&self) -> bool {
        let first = self.outcome.explanation.causes.first();
        first.is_some_and(|function| self.edited_functions.contains(function))
    }
}

fn plan(cx: &Context) -> Result<Vec<Slowdown>> {
    let mut all = Vec::new();
    for subject in Subject::chosen(cx) {
        all.extend(slowdowns::plan(
            cx,
            subject,
            cx.repetitions(subject.slowdowns),
        )?);
    }
    Ok(all)
}

fn result_file(cx: &Context, slowdown: &Slowdown) -> PathBuf {
    cx.results_folder()
        .join(format!("{}/{}.json", ROW.name, slowdown.version.name()))
}

fn prepare(cx: &Context) -> Result<()> {
    probe::run(cx)?;
    let mut slowdowns = plan(cx)?;
    slowdowns.retain(|it| cx.options.fresh || !result_file(cx, it).exists());
    version::build_all(
        cx,
        slowdowns.iter().flat_map(|it| [&it.baseline, &it.version]),
    )
}

fn explain(cx: &Context, slowdown: &Slowdown) -> Result<Explained> {
    let Slowdown {
        version,
        baseline,
        benchmark,
        ..
    } = slowdown;
    let file = result_file(cx, slowdown);
    cx.resume(&file, || {
        slowdown.calibrate(cx)?;
        let folder = file.with_extension("");
        let mut run = version.compare(cx, baseline, &[benchmark.name], &[], &folder)?;
        Ok(Explained {
            outcome: run.outcomes.remove(0),
            edited_functions: slowdown.edited_functions(cx)?,
        })
    })
}

fn measure(cx: &Context, _results: &Path) -> Result<RowReport> {
    let mut all: Vec<(Slowdown, Explained)> = Vec::new();
    for slowdown in plan(cx)? {
        let explained = explain(cx, &slowdown)?;
        // The first of each crate stays for the row `causes-cost`, and a miss to be examined.
        let is_first = all
            .last()
            .is_none_or(|(it, _)| it.subject.name != slowdown.subject.name);
        let path = slowdown.version.path(cx);
        if !is_first && explained.is_right() && path.exists() {
            fs::remove_file(path)?;
        }
        all.push((slowdown, explained));
    }

    let counted: Vec<_> = all
        .iter()
        .filter(|(_, it)| it.counted_pct().is_some())
        .collect();
    let right = Share::among(&counted, |(_, it)| it.is_right());
    let sizes: Vec<f64> = counted
        .iter()
        .filter_map(|(_, it)| it.counted_pct())
        .collect();
    let line = Line {
        measure: format!(
            "{} seeded slowdowns of 10 % or more (median {:.0} %, {} under 20 %)",
            sizes.len(),
            median(sizes.iter().copied()),
            Share::among(&sizes, |&size| size < 20.0).count,
        ),
        target: "the edited function, or the one that it is inlined into, is the first cause in 90 %",
        mare_mark: right.to_string(),
        met: (right.of > 0).then(|| right.percent() >= 90.0),
        ..Line::default()
    };
    let columns = [
        "Build",
        "Benchmark",
        "Slowdown",
        "Verdict",
        "Right",
        "First cause",
        "Edited or inlined into",
    ];
    let details = section("Seeded slowdowns", &columns, all.iter().map(cells));
    Ok(RowReport {
        lines: vec![line],
        details,
    })
}

fn cells((slowdown, explained): &(Slowdown, Explained)) -> Vec<String> {
    let Outcome {
        name,
        verdict,
        explanation,
    } = &explained.outcome;
    let right = match (explained.counted_pct(), explained.is_right()) {
        (None, _) => "not counted",
        (_, true) => "yes",
        (_, false) => "**no**",
    };
    vec![
        slowdown.version.name(),
        format!("`{name}`"),
        format!("{} in {}", slowdown.work, slowdown.site),
        verdict
            .as_ref()
            .map_or_else(String::clone, ToString::to_string),
        right.to_owned(),
        explanation
            .causes
            .first()
            .map_or_else(|| explanation.reasons.join("; "), |it| format!("`{it}`")),
        names(&explained.edited_functions),
    ]
}
