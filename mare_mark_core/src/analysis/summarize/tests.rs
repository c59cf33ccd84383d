//! Tests that the times, the percentages and the verdicts of a row agree with each other.

use crate::analysis::results::{Basis, BenchmarkResult, Comparison, RunResults};
use crate::analysis::synthetic::{BLOCKS, ROUNDS, SyntheticRun};
use crate::generator::Rng;
use crate::model::*;

const NAMES: [&str; 3] = ["a", "b", "c"];
const STORED_NS: f64 = 100.0;

/// Adds the batches of one participant. It may have rare slow calls, slow rounds and stalls.
fn add_random_batches(
    run: &mut SyntheticRun,
    rng: &mut Rng,
    (name, build): (&str, usize),
    drift: &[f64],
) {
    let typical_ns = 100.0 * rng.choose(&[1.0, 1.0, 1.04, 0.9, 3.0]).unwrap();
    let rare_factor = *rng.choose(&[1.0, 1.0, 2.2, 6.0]).unwrap();
    let stall_chance = *rng.choose(&[0.0, 0.0, 0.05, 0.3]).unwrap();
    let noise = *rng.choose(&[0.001, 0.03, 0.3]).unwrap();
    let mut times = Vec::new();
    for machine in drift {
        let round_ns = typical_ns * machine * rng.range(1.0..1.0 + noise);
        for block in 0..BLOCKS {
            let rare = if block == 3 { rare_factor } else { 1.0 };
            let stall = if rng.chance(stall_chance) { 9.0 } else { 1.0 };
            times.push(round_ns * rare * stall);
        }
    }
    let first = run.events.len();
    run.blocks(name, "", build, |block| times[block as usize]);
    // Rounds of 2,000 calls a batch are long, and so give totals.
    let iterations = *rng.choose(&[10, 2_000, 2_000, 2_000]).unwrap();
    for event in &mut run.events[first..] {
        if let Event::Observation(batch) = event {
            batch.iterations = Some(iterations);
            batch.position = Some(rng.range(0..6));
        }
    }
}

/// Returns the results of three implementations in two builds, on a machine that drifts.
fn random_results(seed: u64) -> RunResults {
    use OutlierPolicy::{MadTrim, ReportOnly, TukeyFence};
    let (mut run, mut rng) = (SyntheticRun::new("t"), Rng::new(seed));
    run.start.protocol.outliers = *rng
        .choose(&[ReportOnly, ReportOnly, TukeyFence, MadTrim])
        .unwrap();
    let max_drift = *rng.choose(&[1.01, 2.0]).unwrap();
    let drift: Vec<f64> = (0..ROUNDS).map(|_| rng.range(1.0..max_drift)).collect();
    run.case("c", &NAMES, &[]).push(Event::Pool(Pool {
        case: "c".into(),
        datasets: 1,
        elements: Some(1.0),
        ..Pool::default()
    }));
    for participant in [("a", 0), ("a", 1), ("b", 0), ("b", 1), ("c", 0)] {
        add_random_batches(&mut run, &mut rng, participant, &drift);
    }
    // The baseline cannot run `c`, and only has a stored time for it.
    run.push(Event::Notice(Notice {
        case: Some("c".into()),
        implementation: Some("c".into()),
        scale: Some(String::new()),
        ..Notice::new(NoticeKind::Incomparable, "it crashed")
    }));
    run.push(Event::Metrics(Metrics {
        case: "c".into(),
        implementation: "c".into(),
        build: 1,
        stored_ns: Some(STORED_NS),
        ..Metrics::default()
    }));
    // Some runs have few rounds or none, and some batches lack their partners.
    let rounds = *rng
        .choose(&[1, 2, 3, 4, 5, ROUNDS, ROUNDS, ROUNDS])
        .unwrap();
    let loss = *rng.choose(&[0.0, 0.0, 0.2]).unwrap();
    run.events.retain(|event| match event {
        Event::Observation(batch) => batch.round < Some(rounds) && !rng.chance(loss),
        _ => true,
    });
    if rng.chance(0.03) {
        run.edit(|batch| batch.round = None);
    }
    run.results()
}

fn ns(row: &BenchmarkResult) -> f64 {
    row.time_ns.unwrap().estimate
}

fn is_close(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() < 1e-9
}

/// Whether the percentage lies in its interval, and on the side of the threshold that the verdict
/// names.
fn verdict_fits_percentage(comparison: &Comparison, threshold_pct: f64) -> bool {
    let delta = comparison.delta_pct.unwrap();
    let interval = comparison.low_pct.zip(comparison.high_pct);
    interval.is_none_or(|(low, high)| (low..=high).contains(&delta))
        && match comparison.decision {
            Decision::Slower => delta > threshold_pct,
            Decision::Faster => delta < -threshold_pct,
            Decision::Equivalent => delta.abs() <= threshold_pct,
            _ => true,
        }
}

#[test]
fn no_random_row_contradicts_itself() {
    let mut seen = Vec::new();
    for seed in 0..600 {
        let case = random_results(seed).cases.remove(0);
        let first = &case.benchmarks[0];
        for row in &case.benchmarks {
            let time = row.time_ns.unwrap();
            let context = format!("seed {seed}, {}: {time:?}", row.name);
            let range = time.low.unwrap_or(0.0)..=time.high.unwrap_or(f64::MAX);
            assert!(range.contains(&time.estimate), "{context}");
            let rate = row.throughput.unwrap().elements_per_second.unwrap();
            assert!(is_close(rate, 1e9 / ns(row)), "{context}");

            for comparison in row.vs_implementation.iter().chain(&row.vs_build) {
                let Some(delta_pct) = comparison.delta_pct else {
                    continue;
                };
                let fits = verdict_fits_percentage(comparison, case.threshold_pct);
                assert!(fits, "{context} {comparison:?}");
                let other_ns = match comparison.basis {
                    Some(Basis::Unpaired) => STORED_NS,
                    _ if comparison.against.is_some() => ns(first),
                    _ => continue,
                };
                let agrees = is_close(ns(row) / other_ns, 1.0 + delta_pct / 100.0);
                assert!(agrees, "{context} against {other_ns}: {comparison:?}");
                seen.push((comparison.basis.unwrap(), comparison.decision));
            }
        }
    }
    for kind in [
        (Basis::Rounds, Decision::Faster),
        (Basis::Rounds, Decision::Equivalent),
        (Basis::Rounds, Decision::Inconclusive),
        (Basis::Totals, Decision::Faster),
        (Basis::Totals, Decision::Slower),
        (Basis::Blocks, Decision::Slower),
        (Basis::Unpaired, Decision::Incomparable),
    ] {
        assert!(seen.contains(&kind), "no run gave {kind:?}");
    }
}

/// Returns the time of a batch, where one batch in each round raises the mean of 100 ns to `mean`.
fn with_mean(mean: f64, block: u32) -> f64 {
    let extra = (mean - 100.0) * f64::from(BLOCKS);
    100.0 + if block % BLOCKS == 3 { extra } else { 0.0 }
}

/// Returns the rows of a run whose rounds are all long.
fn rows_with_long_rounds(run: &mut SyntheticRun) -> Vec<BenchmarkResult> {
    let mut results = run.edit(|batch| batch.iterations = Some(2_000)).results();
    results.cases.remove(0).benchmarks
}

fn rounded_times(rows: &[BenchmarkResult]) -> Vec<f64> {
    rows.iter().map(|row| ns(row).round()).collect()
}

#[test]
fn a_comparison_by_totals_shows_the_true_means_of_every_row() {
    for means in [
        [115.0, 100.0, 115.0],
        [100.0, 115.0, 100.0],
        [160.0, 110.0, 100.0],
    ] {
        let mut run = SyntheticRun::new("t");
        run.case("c", &NAMES, &[]);
        for (name, mean) in NAMES.into_iter().zip(means) {
            run.blocks(name, "", 0, |block| with_mean(mean, block));
        }
        assert_eq!(rounded_times(&rows_with_long_rounds(&mut run)), means);
    }
}

#[test]
fn a_slowdown_that_only_the_totals_show_is_in_the_time_too() {
    let mut run = SyntheticRun::new("t");
    run.case("c", &["c"], &[])
        .blocks("c", "", 0, |block| with_mean(115.0, block))
        .blocks("c", "", 1, |_| 100.0);
    let rows = rows_with_long_rounds(&mut run);
    let delta_pct = rows[0].vs_build.as_ref().unwrap().delta_pct.unwrap();
    assert_eq!((delta_pct.round(), ns(&rows[0]).round()), (15.0, 115.0));
}

#[test]
fn rare_costs_that_a_comparison_does_not_count_are_not_in_its_times() {
    // The second side makes too few calls for totals, so the two are compared by their medians.
    for (name, build) in [("b", 0), ("a", 1)] {
        let mut run = SyntheticRun::new("t");
        run.case("c", &["a", "b"], &[])
            .blocks("a", "", 0, |block| with_mean(160.0, block))
            .edit(|batch| batch.iterations = Some(2_000))
            .blocks(name, "", build, |_| 120.0);
        let rows = run.results().cases.remove(0).benchmarks;
        assert_eq!(rounded_times(&rows), [100.0, 120.0][..rows.len()]);
        let message = &rows[0].warnings[0].message;
        assert!(message.contains("the mean is 60% above"), "{message}");
    }
}
