//! The time that each harness reports, over a hand-written loop's on the same inputs; and the empty loop's.

use super::{Outcome, Row};
use crate::Result;
use crate::builds::{Build, Variant};
use crate::command::output;
use crate::lab::Lab;
use crate::mare::{Baseline, Run};
use crate::peers;
use crate::table::{Line, duration, median};
use crate::verdicts::Share;
use std::path::Path;
use std::process::Command;

pub const KERNELS: Row = Row {
    name: "time",
    needs: |_| {
        vec![
            Build::Mare(Variant::Base),
            Build::ByHand,
            Build::Criterion,
            Build::Divan,
        ]
    },
    measure: kernels,
};

pub const FLOOR: Row = Row {
    name: "floor",
    needs: |_| {
        vec![
            Build::Mare(Variant::Base),
            Build::Criterion,
            Build::Divan,
            Build::Tango(Variant::Base),
        ]
    },
    measure: floor,
};

/// The peers join one alternation in this many.
const PEERS_EVERY: usize = 6;
/// On a shared machine one ratio can be 30 % off, so a median needs about this many to resolve 5 %.
const ALTERNATIONS: usize = 41;

/// One kernel's alternations. A harness's entries are its times over the loop's in the same alternation.
#[derive(Default)]
struct Series {
    by_hand_ns: Vec<f64>,
    mare_mark: Vec<f64>,
    criterion: Vec<f64>,
    divan: Vec<f64>,
    flags: Vec<bool>,
}

impl Series {
    fn is_flagged(&self) -> bool {
        Share::among(&self.flags, |flag| *flag).percent() > 50.0
    }
}

fn excess_pct(ratios: &[f64]) -> f64 {
    (median(ratios.iter().copied()) - 1.0) * 100.0
}

fn run_one(baseline: &Baseline<'_>, kernel: &str) -> Result<Run> {
    baseline.compare(Variant::Base, &[&format!("^{kernel}(/|$)")], 1)
}

/// The loop's nanoseconds per call on the last pool of `run`, and that pool's seeds.
fn by_hand(lab: &Lab, kernel: &str, run: &Run) -> Result<(f64, String)> {
    let pool = run.events("pool")?.last().ok_or("the record has no pool")?;
    let chunk = run.first_event("calibration")?["chunk"]
        .as_u64()
        .unwrap_or(u32::MAX.into());
    let mut command = Command::new(Build::ByHand.path(lab));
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
    let text = output(command.current_dir(&lab.work))?;
    let (ns, seeds) = text
        .trim()
        .split_once('\n')
        .ok_or("the loop gave no time")?;
    Ok((ns.trim().parse()?, seeds.to_owned()))
}

fn kernels(lab: &Lab, results: &Path) -> Result<Outcome> {
    let mut all: Vec<(&String, Series)> = lab
        .kernels
        .iter()
        .map(|kernel| (kernel, Series::default()))
        .collect();
    let alternations = lab.times(ALTERNATIONS);
    for turn in 0..alternations {
        let baseline = Baseline::save(lab, Variant::Base, results)?;
        for (kernel, series) in &mut all {
            let run = run_one(&baseline, kernel)?;
            let (ns, seeds) = by_hand(lab, kernel, &run)?;
            series.by_hand_ns.push(ns);
            series.mare_mark.push(run.verdicts[0].time_ns / ns);
            series.flags.push(run.verdicts[0].sensitive);
            if lab.peers && turn % PEERS_EVERY == 0 {
                series
                    .divan
                    .push(peers::divan_time(lab, kernel, &seeds)? / ns);
                series
                    .criterion
                    .push(peers::criterion_time(lab, kernel, &seeds)? / ns);
            }
        }
    }

    let mut details = "\n### Time over a hand-written loop's\n\n\
                       | Kernel | By hand | mare_mark | Flagged as sensitive | Criterion | Divan |\n\
                       | --- | --- | --- | --- | --- | --- |\n"
        .to_owned();
    let mut log = String::new();
    for (kernel, series) in &all {
        let Series {
            by_hand_ns,
            mare_mark,
            criterion,
            divan,
            flags,
        } = series;
        let cell = |ratios: &[f64]| {
            if ratios.is_empty() {
                "–".into()
            } else {
                format!("{:+.1} %", excess_pct(ratios))
            }
        };
        let (time, flagged) = (
            duration(median(by_hand_ns.iter().copied())),
            Share::among(flags, |flag| *flag),
        );
        details += &format!(
            "| `{kernel}` | {time} | {} | {flagged} | {} | {} |\n",
            cell(mare_mark),
            cell(criterion),
            cell(divan)
        );
        let ratios = serde_json::json!({
            "kernel": kernel, "by_hand_ns": by_hand_ns, "mare_mark": mare_mark, "criterion": criterion, "divan": divan,
        });
        log += &format!("{ratios}\n");
    }
    std::fs::write(results.join("ratios.jsonl"), log)?;

    all.retain(|(_, series)| median(series.by_hand_ns.iter().copied()) >= 10.0);
    let is_near = |ratios: &[f64]| excess_pct(ratios).abs() <= 5.0;
    let cell = |ratios: fn(&Series) -> &[f64], runs: usize| {
        format!(
            "{} within 5 % (medians of {runs})",
            Share::among(&all, |(_, series)| is_near(ratios(series)))
        )
    };
    let off: Vec<&Series> = all
        .iter()
        .map(|(_, series)| series)
        .filter(|it| !is_near(&it.mare_mark))
        .collect();
    let flagged = off.iter().filter(|series| series.is_flagged()).count();
    let peer_runs = alternations.div_ceil(PEERS_EVERY);
    let line = Line {
        measure: "Time reported for kernels of 10 ns and up, over a hand-written loop's".to_owned(),
        target: "within 5 %, or flagged as sensitive",
        mare_mark: format!(
            "{}; {flagged} more flagged",
            cell(|series| &series.mare_mark, alternations)
        ),
        criterion: lab
            .peers
            .then(|| cell(|series| &series.criterion, peer_runs)),
        divan: lab.peers.then(|| cell(|series| &series.divan, peer_runs)),
        tango: None,
        met: (!all.is_empty()).then_some(flagged == off.len()),
    };
    Ok(Outcome {
        lines: vec![line],
        details,
    })
}

fn floor(lab: &Lab, results: &Path) -> Result<Outcome> {
    let baseline = Baseline::save(lab, Variant::Base, results)?;
    let (runs, [mut ours, mut criterion, mut divan, mut tango]) =
        (lab.times(15), [const { Vec::new() }; 4]);
    for _ in 0..runs {
        ours.push(run_one(&baseline, "empty")?.verdicts[0].time_ns);
        criterion.extend(lab.peer(|| peers::criterion_time(lab, "empty", "1"))?);
        divan.extend(lab.peer(|| peers::divan_time(lab, "empty", "1"))?);
        tango.extend(lab.peer(|| peers::tango_floor(lab))?);
    }
    let [ours, criterion, divan, tango] = [ours, criterion, divan, tango].map(median);
    let line = Line {
        measure: format!("The empty loop (medians of {runs})"),
        target: "no higher than Criterion's",
        mare_mark: format!("{ours:.3} ns"),
        criterion: lab.peers.then(|| format!("{criterion:.3} ns")),
        divan: lab
            .peers
            .then(|| format!("{divan:.3} ns, after subtracting its loop")),
        tango: lab.peers.then(|| format!("{tango:.1} ns")),
        met: lab.peers.then_some(ours <= criterion),
    };
    Ok(Outcome {
        lines: vec![line],
        details: String::new(),
    })
}
