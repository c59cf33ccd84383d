//! The row `time`: compares the time that each harness reports for a kernel with the time of a
//! hand-written loop on the same inputs.
//!
//! The machine's speed drifts, so the harnesses and the loop take turns. One turn of each is an
//! *alternation*.

use crate::builds::{Build, Variant};
use crate::command::output;
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::{Baseline, Run};
use crate::harnesses::{criterion, divan};
use crate::row::{Row, RowReport};
use crate::stats::{Share, median};
use crate::store;
use crate::table::{Line, duration};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::process::Command;

pub const ROW: Row = Row {
    name: "time",
    builds: |_| {
        vec![
            Build::MareMark(Variant::Base),
            Build::ByHand,
            Build::Criterion,
            Build::Divan,
        ]
    },
    prepare: None,
    measure,
};

/// The peers run in only one alternation out of this many.
const PEERS_EVERY: usize = 6;
/// The number of alternations. On a shared machine a single ratio can be 30 % off, so the median
/// needs about this many to resolve 5 %.
const ALTERNATIONS: usize = 41;

/// The measurements of one kernel. Each entry of a harness is its time divided by the loop's time
/// in the same alternation.
#[derive(Default)]
struct Series {
    by_hand_ns: Vec<f64>,
    mare_mark: Vec<f64>,
    criterion: Vec<f64>,
    divan: Vec<f64>,
    /// Whether mare_mark chose the `exclusive` schedule, in each run.
    exclusive: Vec<bool>,
}

/// The nanoseconds per call of one kernel in one alternation.
#[derive(Serialize, Deserialize)]
struct Alternation {
    mare_mark: f64,
    is_exclusive: bool,
    by_hand: f64,
    divan: Option<f64>,
    criterion: Option<f64>,
}

impl Alternation {
    fn measure(cx: &Context, baseline: &Baseline, kernel: &str, with_peers: bool) -> Result<Self> {
        let run = baseline.compare_kernel(kernel)?;
        let (by_hand, seeds) = time_by_hand(cx, kernel, &run)?;
        Ok(Self {
            mare_mark: run.verdicts[0].time_ns,
            is_exclusive: run.verdicts[0].is_exclusive(),
            by_hand,
            divan: with_peers
                .then(|| divan::time_ns(cx, kernel, &seeds))
                .transpose()?,
            criterion: with_peers
                .then(|| criterion::time_ns(cx, kernel, &seeds))
                .transpose()?,
        })
    }
}

/// By how many percent the median of `ratios` exceeds 1.
fn excess_pct(ratios: &[f64]) -> f64 {
    (median(ratios.iter().copied()) - 1.0) * 100.0
}

/// Runs the hand-written loop on the last pool of inputs that `run` used. Returns its nanoseconds
/// per call, and the seeds of those inputs.
fn time_by_hand(cx: &Context, kernel: &str, run: &Run) -> Result<(f64, String)> {
    let pool = run.events("pool")?.last().ok_or("the record has no pool")?;
    let chunk = run.first_event("calibration")?["chunk"]
        .as_u64()
        .unwrap_or(u32::MAX.into());
    let mut command = Command::new(Build::ByHand.path(cx));
    command.args([
        kernel,
        &run.seed.to_string(),
        pool["scale"].as_str().unwrap_or_default(),
    ]);
    command.args([
        pool["dataset_id"].to_string(),
        pool["datasets"].to_string(),
        chunk.to_string(),
    ]);
    let text = output(command.current_dir(&cx.work))?;
    let (ns, seeds) = text
        .trim()
        .split_once('\n')
        .ok_or("the loop gave no time")?;
    Ok((ns.trim().parse()?, seeds.to_owned()))
}

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let mut all: Vec<(&String, Series)> = cx
        .options
        .kernels
        .iter()
        .map(|kernel| (kernel, Series::default()))
        .collect();
    let alternations = cx.repetitions(ALTERNATIONS);
    for turn in 0..alternations {
        let baseline = Baseline::save(cx, Variant::Base, results)?;
        for (kernel, series) in &mut all {
            let with_peers = cx.options.peers && turn % PEERS_EVERY == 0;
            let key = store::digest((turn, cx.options.first_seed, with_peers));
            let file = results.join(format!("runs/{kernel}-{key}.json"));
            let times = cx.resume(&file, || {
                Alternation::measure(cx, &baseline, kernel, with_peers)
            })?;
            let over_loop = |ns: f64| ns / times.by_hand;
            series.by_hand_ns.push(times.by_hand);
            series.mare_mark.push(over_loop(times.mare_mark));
            series.exclusive.push(times.is_exclusive);
            series.divan.extend(times.divan.map(over_loop));
            series.criterion.extend(times.criterion.map(over_loop));
        }
    }

    save_ratios(&all, results)?;
    Ok(RowReport {
        details: details(&all),
        lines: vec![summary(cx, all, alternations)],
    })
}

/// A Markdown section with each harness's difference from the loop on each kernel.
fn details(all: &[(&String, Series)]) -> String {
    let mut details = "\n### Time over a hand-written loop's\n\n\
                       | Kernel | By hand | mare_mark | Exclusive | Criterion | Divan |\n\
                       | --- | --- | --- | --- | --- | --- |\n"
        .to_owned();
    for (kernel, series) in all {
        let Series {
            by_hand_ns,
            mare_mark,
            criterion,
            divan,
            exclusive,
        } = series;
        let cell = |ratios: &[f64]| {
            if ratios.is_empty() {
                "–".into()
            } else {
                format!("{:+.1} %", excess_pct(ratios))
            }
        };
        let (time, exclusive) = (
            duration(median(by_hand_ns.iter().copied())),
            Share::among(exclusive, |it| *it),
        );
        details += &format!(
            "| `{kernel}` | {time} | {} | {exclusive} | {} | {} |\n",
            cell(mare_mark),
            cell(criterion),
            cell(divan)
        );
    }
    details
}

/// Writes every measurement to `ratios.jsonl`, with one line for each kernel.
fn save_ratios(all: &[(&String, Series)], results: &Path) -> Result<()> {
    let mut log = String::new();
    for (kernel, series) in all {
        let ratios = serde_json::json!({
            "kernel": kernel,
            "by_hand_ns": series.by_hand_ns,
            "mare_mark": series.mare_mark,
            "criterion": series.criterion,
            "divan": series.divan,
        });
        log += &format!("{ratios}\n");
    }
    Ok(std::fs::write(results.join("ratios.jsonl"), log)?)
}

/// The line of the table. It counts only the kernels that take 10 ns or more.
fn summary(cx: &Context, mut all: Vec<(&String, Series)>, alternations: usize) -> Line {
    all.retain(|(_, series)| median(series.by_hand_ns.iter().copied()) >= 10.0);
    let is_near = |ratios: &[f64]| excess_pct(ratios).abs() <= 5.0;
    let cell = |ratios: fn(&Series) -> &[f64], runs: usize| {
        format!(
            "{} within 5 % (medians of {runs})",
            Share::among(&all, |(_, series)| is_near(ratios(series)))
        )
    };
    let peer_runs = alternations.div_ceil(PEERS_EVERY);
    Line {
        measure: "Time reported for kernels of 10 ns and up, over a hand-written loop's".to_owned(),
        target: "within 5 %",
        mare_mark: cell(|series| &series.mare_mark, alternations),
        criterion: cx
            .options
            .peers
            .then(|| cell(|series| &series.criterion, peer_runs)),
        divan: cx
            .options
            .peers
            .then(|| cell(|series| &series.divan, peer_runs)),
        tango: None,
        met: (!all.is_empty()).then(|| all.iter().all(|(_, series)| is_near(&series.mare_mark))),
    }
}
