//! Tests verdicts and times on a simulated machine whose other processes take the core away.

use super::synthetic::{BLOCKS, SyntheticRun};
use super::{Basis, BenchmarkResult};
use crate::generator::Rng;
use crate::model::Decision::{self, Equivalent, Faster, Slower};
use crate::model::{Event, Observation, Schedule, SeriesEnd};

/// Returns a run of one benchmark whose batches have `calls` calls. A call takes `current` of its
/// block's id in the current build, and `baseline_ns` in the baseline.
fn quiet_run(calls: u64, current: impl Fn(u32) -> f64, baseline_ns: f64) -> SyntheticRun {
    let mut run = SyntheticRun::new("t");
    run.case("c", &["c"], &[])
        .blocks("c", "", 0, current)
        .blocks("c", "", 1, |_| baseline_ns)
        .edit(|batch| {
            batch.iterations = Some(calls);
            batch.batch_ns = Some((batch.elapsed_us * 1e3 * calls as f64) as u64);
            batch.stall_ns = Some(0);
        });
    run
}

fn stall(batch: &mut Observation, ns: u64) {
    batch.batch_ns = batch.batch_ns.map(|own_ns| own_ns + ns);
    batch.stall_ns = Some(ns);
}

/// Stalls one batch of the baseline in each round, for about as long as the round takes.
fn stall_baseline(run: &mut SyntheticRun) {
    let mut rng = Rng::new(1);
    run.edit(|batch| {
        if batch.build == 1 && batch.block_id.unwrap() % u64::from(BLOCKS) == 5 {
            stall(batch, rng.range(1_400_000..1_800_000));
        }
    });
}

/// Stalls every batch, for 20 to 100 ms.
fn stall_all(run: &mut SyntheticRun, seed: u64) {
    let mut rng = Rng::new(seed);
    run.edit(|batch| stall(batch, rng.range(20_000_000..100_000_000)));
}

fn row(run: &SyntheticRun) -> BenchmarkResult {
    run.results().benchmark("c").unwrap().clone()
}

#[track_caller]
fn assert_row(run: &SyntheticRun, decision: Decision, delta_pct: f64, ns: f64) {
    let row = row(run);
    let (comparison, time) = (row.vs_build.unwrap(), row.time_ns.unwrap().estimate);
    assert!(
        comparison.decision == decision
            && (comparison.delta_pct.unwrap() - delta_pct).abs() < 0.3
            && (time / ns - 1.0).abs() < 0.003,
        "{time} ns, {comparison:?}"
    );
}

#[test]
fn a_stall_in_every_round_is_not_a_rare_cost() {
    let mut run = quiet_run(2_000, |_| 110.0, 100.0);
    stall_baseline(&mut run);
    assert_row(&run, Slower, 10.0, 110.0);

    // Without the stalls in the record, the same times are those of a baseline with a rare cost.
    run.edit(|batch| batch.stall_ns = None);
    assert_eq!(row(&run).vs_build.unwrap().decision, Faster);
}

#[test]
fn a_stall_in_a_warm_up_is_not_a_rare_cost() {
    let mut run = quiet_run(2_000, |_| 100.0, 100.0);
    run.edit(|batch| {
        if batch.build == 0 && batch.block_id.unwrap() % u64::from(BLOCKS) == 5 {
            batch.warmup_stall_ns = 3_000_000;
        }
        (batch.warmup_iterations, batch.warmup_ns) = (500, 50_000 + batch.warmup_stall_ns);
    });
    assert_row(&run, Equivalent, 0.0, 100.0);
}

#[test]
fn a_rare_cost_is_found_although_stalls_hide_it() {
    let rarely_slow = |block| if block % BLOCKS == 3 { 500.0 } else { 100.0 };
    let mut run = quiet_run(2_000, rarely_slow, 100.0);
    stall_baseline(&mut run);
    assert_row(&run, Slower, 50.0, 150.0);
    assert_eq!(row(&run).vs_build.unwrap().basis, Some(Basis::Totals));
}

#[test]
fn long_calls_are_decided_although_every_one_is_stalled() {
    for seed in 0..20 {
        for (ns, decision, delta_pct) in [(50e6, Equivalent, 0.0), (52.5e6, Slower, 5.0)] {
            let mut run = quiet_run(1, |_| ns, 50e6);
            stall_all(&mut run, seed);
            assert_row(&run, decision, delta_pct, ns);
        }
    }
}

#[test]
fn stalls_stay_in_both_builds_if_one_does_not_know_its_own() {
    for unknowing_build in [0, 1] {
        let mut run = quiet_run(1, |_| 50e6, 50e6);
        stall_all(&mut run, 1);
        run.edit(|batch| {
            batch.stall_ns = batch.stall_ns.filter(|_| batch.build != unknowing_build)
        });
        let half_known = row(&run).vs_build.unwrap();
        let unknown = row(run.edit(|batch| batch.stall_ns = None))
            .vs_build
            .unwrap();
        assert_eq!(
            (half_known.decision, half_known.delta_pct),
            (unknown.decision, unknown.delta_pct)
        );
    }
}

#[test]
fn a_block_keeps_both_stalls_if_one_is_unknown() {
    let mut run = quiet_run(2_000, |_| 100.0, 100.0);
    run.edit(|batch| {
        if batch.block_id.unwrap() % u64::from(BLOCKS) == 5 {
            stall(batch, 3_000_000);
            batch.stall_ns = batch.stall_ns.filter(|_| batch.build == 0);
        }
    });
    assert_row(&run, Equivalent, 0.0, 100.0);
}

#[test]
fn a_payload_that_spins_until_a_deadline_keeps_its_time() {
    let (mut run, mut rng) = (quiet_run(1, |_| 55e6, 50e6), Rng::new(1));
    run.edit(|batch| batch.stall_ns = Some(rng.range(10_000_000..40_000_000)));
    assert_row(&run, Slower, 10.0, 55e6);
}

#[test]
fn two_stalled_times_that_agree_by_chance_are_not_taken_for_a_deadline() {
    let mut run = quiet_run(1, |block| [27.5e6, 28.2e6, 29e6][block as usize % 3], 28e6);
    run.edit(|batch| {
        let block = batch.block_id.unwrap() as usize;
        batch.valid = Some(block < 3);
        stall(batch, [76_000_000, 82_000_000, 74_500_000][block % 3]);
    });
    assert!((27e6..29e6).contains(&row(&run).time_ns.unwrap().estimate));
}

#[test]
fn a_stall_that_is_longer_than_its_batch_is_ignored() {
    let mut run = quiet_run(2_000, |_| 110.0, 100.0);
    run.edit(|batch| batch.stall_ns = Some(u64::MAX));
    assert_row(&run, Slower, 10.0, 110.0);
}

#[test]
fn the_cost_of_sharing_a_core_is_taken_out_of_the_time_and_leaves_the_ratio() {
    for (sharing_factor, ns) in [(1.2, 11e6), (0.0, 13.2e6)] {
        let mut run = quiet_run(1, |_| 13.2e6, 12e6);
        run.push(Event::SeriesEnd(SeriesEnd {
            case: "c".into(),
            schedule: Schedule::Concurrent,
            sharing_factor: Some(sharing_factor),
            ..SeriesEnd::default()
        }));
        assert_row(&run, Slower, 10.0, ns);
    }
}
