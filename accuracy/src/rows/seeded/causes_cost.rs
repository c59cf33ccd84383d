//! The row `causes-cost`: makes the same comparisons with and without `--no-explain`, to see what
//! finding the causes adds to the wall time, and whether it moves any measured time.

use crate::context::Context;
use crate::error::Result;
use crate::real::mare_mark::{Comparison, Outcome};
use crate::row::{Row, RowReport};
use crate::seeded::slowdowns::{self, Slowdown};
use crate::seeded::subjects::Subject;
use crate::seeded::{probe, version};
use crate::stats::{median, median_interval};
use crate::table::{Line, section};
use crate::verdicts::Verdict;
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const ROW: Row = Row {
    name: "causes-cost",
    builds: |_| Vec::new(),
    prepare: Some(prepare),
    measure,
};

/// Two runs with the same seed, one right after the other.
#[derive(Serialize, Deserialize)]
struct Pair {
    with_causes: Comparison,
    without: Comparison,
}

impl Pair {
    /// The number of benchmarks for which causes were found.
    fn explained(&self) -> usize {
        let has_causes = |it: &&Outcome| !it.explanation.causes.is_empty();
        self.with_causes.outcomes.iter().filter(has_causes).count()
    }

    /// The seconds that were added for each of those benchmarks, if there are any.
    fn cost(&self) -> Option<f64> {
        let added = self.with_causes.usage.seconds - self.without.usage.seconds;
        (self.explained() > 0).then(|| added / self.explained() as f64)
    }

    /// For each benchmark, the percent by which `figure` is higher in the run with causes.
    fn shifts_pct(&self, figure: fn(&Verdict) -> f64) -> impl Iterator<Item = f64> {
        let both = self.with_causes.outcomes.iter().zip(&self.without.outcomes);
        both.filter_map(move |(with, without)| {
            let (with, without) = (with.verdict.as_ref().ok()?, without.verdict.as_ref().ok()?);
            Some(100.0 * (figure(with) / figure(without) - 1.0))
        })
    }
}

/// The first slowdown of each chosen crate.
fn plan(cx: &Context) -> Result<Vec<Slowdown>> {
    let mut all = Vec::new();
    for subject in Subject::chosen(cx) {
        all.extend(slowdowns::plan(cx, subject, 1)?);
    }
    Ok(all)
}

fn prepare(cx: &Context) -> Result<()> {
    probe::run(cx)?;
    version::build_all(
        cx,
        plan(cx)?.iter().flat_map(|it| [&it.baseline, &it.version]),
    )
}

/// Measures the pairs of one slowdown. A run has all the listed benchmarks of the crate, because
/// finding the causes of one could only disturb those that come after it.
fn measure_pairs(cx: &Context, slowdown: &Slowdown, results: &Path) -> Result<Vec<Pair>> {
    let Slowdown {
        subject,
        version,
        baseline,
        ..
    } = slowdown;
    let benchmarks: Vec<&str> = subject.benchmarks.iter().map(|it| it.name).collect();
    let (mut pairs, mut is_calibrated) = (Vec::new(), false);
    for index in 0..cx.repetitions(4) {
        let seed = cx.options.first_seed.wrapping_add(index as u64);
        let (name, seed) = (
            format!("{}-seed-{seed}", version.name()),
            format!("--seed={seed}"),
        );
        let run = |label: &str, options: &[&str]| {
            let folder = results.join(format!("{name}-{label}"));
            version.compare(cx, baseline, &benchmarks, options, &folder)
        };
        let with_causes = || run("with-causes", &[&seed]);
        let without = || run("without", &[&seed, "--no-explain"]);
        pairs.push(cx.resume(&results.join(format!("{name}.json")), || {
            if !std::mem::replace(&mut is_calibrated, true) {
                slowdown.calibrate(cx)?;
            }
            // The fields are evaluated as they are written, so the two runs take turns to be first.
            Ok(if index % 2 == 0 {
                Pair {
                    with_causes: with_causes()?,
                    without: without()?,
                }
            } else {
                Pair {
                    without: without()?,
                    with_causes: with_causes()?,
                }
            })
        })?);
    }
    Ok(pairs)
}

/// The line on whether `figure` moves when causes are found.
fn effect(pairs: &[&Pair], what: &str, figure: fn(&Verdict) -> f64) -> Line {
    let explained = pairs.iter().filter(|pair| pair.explained() > 0);
    let shifts: Vec<f64> = explained.flat_map(|pair| pair.shifts_pct(figure)).collect();
    let interval = median_interval(&shifts);
    let range = interval.map(|(low, high)| format!(" ({low:+.2} to {high:+.2})"));
    Line {
        measure: format!(
            "Median effect of finding causes on {what}, {} pairs",
            shifts.len()
        ),
        target: "none: the 99 % interval holds zero",
        mare_mark: format!("{:+.2} %{}", median(shifts), range.unwrap_or_default()),
        met: interval.map(|(low, high)| low <= 0.0 && 0.0 <= high),
        ..Line::default()
    }
}

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let (mut all, mut lines, mut highest) = (Vec::new(), Vec::new(), f64::NAN);
    for slowdown in plan(cx)? {
        let pairs = measure_pairs(cx, &slowdown, results)?;
        let cost = median(pairs.iter().filter_map(Pair::cost));
        highest = highest.max(cost);
        lines.push(vec![
            slowdown.version.name(),
            pairs.iter().map(Pair::explained).sum::<usize>().to_string(),
            format!(
                "{:.2} s",
                median(pairs.iter().map(|it| it.with_causes.usage.seconds))
            ),
            format!(
                "{:.2} s",
                median(pairs.iter().map(|it| it.without.usage.seconds))
            ),
            format!("{cost:.2} s"),
        ]);
        all.push(pairs);
    }
    let columns = [
        "Build",
        "Benchmarks with causes, in all runs",
        "With causes",
        "Without",
        "For each benchmark",
    ];
    let details = section("The cost of causes", &columns, lines);

    let pairs: Vec<&Pair> = all.iter().flatten().collect();
    let costs: Vec<f64> = pairs.iter().filter_map(|pair| pair.cost()).collect();
    let cost = median(costs.iter().copied());
    let wall_time = Line {
        measure: format!(
            "Wall time that causes add, median of {} pairs of runs",
            costs.len()
        ),
        target: "at most 0.5 s for each changed benchmark",
        mare_mark: format!("{cost:.2} s; {highest:.2} s in the crate where it is highest"),
        met: (!costs.is_empty()).then_some(cost <= 0.5),
        ..Line::default()
    };
    let lines = vec![
        wall_time,
        effect(&pairs, "a benchmark's time", |it| it.time_ns),
        effect(&pairs, "its ratio to the baseline", |it| {
            100.0 + it.delta_pct
        }),
    ];
    Ok(RowReport { lines, details })
}
