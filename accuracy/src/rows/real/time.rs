//! The row `real-time`: compares mare_mark's time for each benchmark of the real suites with
//! Criterion's.
//!
//! The machine's speed drifts within seconds, so the harnesses take turns on one benchmark, and
//! only the times of one pair of runs are compared.

use crate::builds::{Build, RealBuild};
use crate::context::Context;
use crate::error::Result;
use crate::real::criterion::{self, Length};
use crate::real::mare_mark::{self, Time};
use crate::real::report::Report;
use crate::real::suites::{SUITES, Suite};
use crate::row::{Row, RowReport};
use crate::stats::{Share, is_off_by_half, median};
use crate::store;
use crate::table::{Line, duration, section};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub const ROW: Row = Row {
    name: "real-time",
    builds: |cx| Build::of_real_suites(cx, &[RealBuild::Base, RealBuild::Criterion]),
    prepare: None,
    measure,
};

const FIRST_PAIRS: usize = 3;
/// A benchmark whose first pairs differ by more than this is measured again in [`SECOND_PAIRS`]
/// longer ones, and only those count. It is below the target, so a close call is measured again.
const CLEARLY_NEAR: f64 = 0.10;
const SECOND_PAIRS: usize = 5;
const NEAR: f64 = 0.15;

/// A run of Criterion, and the run of mare_mark that followed it.
#[derive(Serialize, Deserialize)]
struct Pair {
    criterion_ns: f64,
    /// This is `None` if the benchmark failed.
    ours: Option<Time>,
}

/// The pairs that count for one benchmark.
struct Benchmark {
    suite: &'static Suite,
    name: String,
    pairs: Vec<Pair>,
    /// Holds the records of mare_mark's runs.
    folder: PathBuf,
}

/// The median of mare_mark's time over Criterion's. A failure counts as infinitely slow.
fn ratio(pairs: &[Pair]) -> f64 {
    median(pairs.iter().map(|pair| {
        pair.ours
            .as_ref()
            .map_or(f64::INFINITY, |time| time.ns / pair.criterion_ns)
    }))
}

impl Benchmark {
    fn measure(cx: &Context, suite: &'static Suite, name: &str, results: &Path) -> Result<Self> {
        let key = store::digest((name, cx.options.first_seed));
        let folder = results.join(suite.name).join(key);
        let series = |label: &str, count, length| {
            let pair = |number| {
                cx.resume(&folder.join(format!("{label}-{number}.json")), || {
                    Ok(Pair {
                        criterion_ns: criterion::time_ns(cx, suite, name, length)?,
                        ours: mare_mark::time(cx, suite, name, &folder)?,
                    })
                })
            };
            (0..cx.repetitions(count))
                .map(pair)
                .collect::<Result<Vec<Pair>>>()
        };
        let mut pairs = series("first", FIRST_PAIRS, Length::Short)?;
        if (ratio(&pairs) - 1.0).abs() > CLEARLY_NEAR {
            pairs = series("second", SECOND_PAIRS, Length::Longer)?;
        }
        Ok(Self {
            suite,
            name: name.to_owned(),
            pairs,
            folder,
        })
    }

    fn is_near(&self) -> bool {
        (ratio(&self.pairs) - 1.0).abs() <= NEAR
    }

    fn is_far(&self) -> bool {
        is_off_by_half(ratio(&self.pairs))
    }

    /// Its line in the list of the benchmarks that are not near.
    fn cells(&self, results: &Path) -> Vec<String> {
        let ours = || self.pairs.iter().filter_map(|pair| pair.ours.as_ref());
        let mut schedules: Vec<&str> = ours().filter_map(|time| time.schedule.as_deref()).collect();
        schedules.sort_unstable();
        schedules.dedup();
        let mut theirs: Vec<f64> = self.pairs.iter().map(|pair| pair.criterion_ns).collect();
        theirs.sort_by(f64::total_cmp);
        vec![
            self.suite.name.to_owned(),
            format!("`{}`", self.name),
            format!("{:.2}×", ratio(&self.pairs)),
            schedules.join(", "),
            duration(median(ours().map(|time| time.ns))),
            format!(
                "{} to {}",
                duration(theirs[0]),
                duration(theirs[theirs.len() - 1])
            ),
            self.suite
                .known_cause(&self.name)
                .unwrap_or_default()
                .to_owned(),
            self.folder
                .strip_prefix(results)
                .unwrap_or(&self.folder)
                .display()
                .to_string(),
        ]
    }
}

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    if !cx.options.peers {
        return Ok(RowReport::needs_peers(
            "The times of real suites beside Criterion's",
        ));
    }
    let report = Report::measure(cx, SUITES, |selection| {
        let names = selection.names.iter();
        names
            .map(|name| Benchmark::measure(cx, selection.suite, name, results))
            .collect::<Result<Vec<_>>>()
    })?;
    let lines = report.lines(|suites| {
        let all: Vec<&Benchmark> = suites.iter().copied().flatten().collect();
        let near = Share::among(&all, |it| it.is_near());
        let far: Vec<&Benchmark> = all.into_iter().filter(|it| it.is_far()).collect();
        let unexplained = Share::among(&far, |it| it.suite.known_cause(&it.name).is_none()).count;
        Line {
            measure: "The times of real suites beside Criterion's, as medians of alternating runs"
                .to_owned(),
            target: "95 % within 15 %; none off by half again without a known cause",
            mare_mark: format!(
                "{near} within 15 %; {} off by half again, {unexplained} without a known cause",
                far.len()
            ),
            met: Some(near.percent() >= 95.0 && unexplained == 0),
            ..Line::default()
        }
    });

    let columns = ["Within 15 %", "Median ratio"];
    let mut details = report.table_by_suite("Times of real suites", &columns, |all| {
        let ratios = all.iter().map(|it| ratio(&it.pairs));
        vec![
            Share::among(all, Benchmark::is_near).count.to_string(),
            format!("{:.2}×", median(ratios)),
        ]
    });
    let all = report.suites.iter().flat_map(|it| &it.result);
    let mut worst: Vec<&Benchmark> = all.filter(|it| !it.is_near()).collect();
    let distance = |benchmark: &Benchmark| ratio(&benchmark.pairs).ln().abs();
    worst.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    details += &section(
        "More than 15 % from Criterion",
        &[
            "Suite",
            "Benchmark",
            "Ratio",
            "Schedule",
            "mare_mark",
            "Criterion",
            "Known cause",
            "Folder",
        ],
        worst.iter().map(|it| it.cells(results)),
    );
    Ok(RowReport { lines, details })
}
