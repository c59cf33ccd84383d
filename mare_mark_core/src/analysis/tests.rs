//! Tests that synthetic events give the expected times, verdicts and warnings.

use super::synthetic::{BLOCKS, ROUNDS, SyntheticRun};
use super::*;
use crate::event::Reader;
use crate::generator::Rng;
use crate::model::Decision::{Equivalent, Faster, Incomparable, Inconclusive, Slower};
use crate::model::*;

/// Returns a run of a case `c` with the implementations `a` and `b`. The two arguments give their
/// times per call in each block.
fn two_implementations(a: impl Fn(u32) -> f64, b: impl Fn(u32) -> f64) -> SyntheticRun {
    let mut synthetic = SyntheticRun::new("t");
    synthetic
        .case("c", &["a", "b"], &[])
        .blocks("a", "", 0, a)
        .blocks("b", "", 0, b);
    synthetic
}

/// Returns the comparison of the implementation `b` with `a`.
fn b_vs_a(run: &RunResults) -> Comparison {
    run.benchmarks()
        .find(|row| row.implementation == "b")
        .unwrap()
        .vs_implementation
        .clone()
        .unwrap()
}

#[track_caller]
fn assert_verdict(comparison: &Comparison, decision: Decision, delta_pct: f64) {
    assert_eq!(comparison.decision, decision, "{comparison:?}");
    assert!(
        (comparison.delta_pct.unwrap() - delta_pct).abs() < 0.3,
        "{comparison:?}"
    );
}

/// Analyses a record that is given as JSON text.
fn analyze_json(lines: &str) -> RunResults {
    analyze(
        &Reader::new(lines.as_bytes())
            .map(Result::unwrap)
            .collect::<Vec<_>>(),
    )
    .remove(0)
}

/// Returns a time per call on a machine whose speed differs widely from block to block.
fn drift(block: u32) -> f64 {
    f64::from(100 + block * 37 % 64 * 10)
}

#[test]
fn batches_pair_by_block_whatever_their_order() {
    let mut synthetic = two_implementations(drift, |block| drift(block) * 1.1);
    let ordered = synthetic.results();
    assert_verdict(&b_vs_a(&ordered), Slower, 10.0);
    Rng::new(1).shuffle(&mut synthetic.events);
    assert_eq!(synthetic.results(), ordered);
}

#[test]
fn an_advantage_for_running_second_cancels_although_some_batches_are_interrupted() {
    let interrupted = |block| if block % BLOCKS == 0 { 3.0 } else { 1.0 };
    let mut synthetic = two_implementations(drift, |block| drift(block) * interrupted(block));
    synthetic.edit(|batch| {
        let position = (batch.block_id.unwrap() + u64::from(batch.implementation == "b")) % 2;
        batch.position = Some(position as u32);
        batch.elapsed_us *= if position == 1 { 0.9 } else { 1.0 };
    });
    assert_verdict(&b_vs_a(&synthetic.results()), Equivalent, 0.0);
}

#[test]
fn an_unusable_batch_drops_only_its_own_block() {
    let ways_to_spoil: [fn(&mut Observation); 4] = [
        |batch| batch.phase = Phase::Exploratory,
        |batch| batch.valid = Some(false),
        |batch| batch.batch_sink = Some("discarded:late".into()),
        |batch| batch.elapsed_us = -1.0,
    ];
    for (spoil, expects_warning) in ways_to_spoil.into_iter().zip([false, true, true, true]) {
        let mut synthetic = two_implementations(
            |block| if block % 4 == 0 { drift(block) } else { 1e6 },
            |block| drift(block) * 0.8,
        );
        synthetic.edit(|batch| {
            if batch.implementation == "a" && batch.block_id.unwrap() % 4 != 0 {
                spoil(batch);
            }
        });
        let run = synthetic.results();
        assert_verdict(&b_vs_a(&run), Faster, -20.0);
        assert_eq!(
            run.benchmarks()
                .map(|row| row.samples.len())
                .collect::<Vec<_>>(),
            [16, 64]
        );
        let has_warning = run
            .benchmark("c/a")
            .unwrap()
            .warnings
            .iter()
            .any(|warning| warning.message.ends_with(": 48"));
        assert_eq!(has_warning, expects_warning);
    }
}

#[test]
fn a_failure_in_any_round_leaves_no_time_and_no_verdict() {
    let mut synthetic = two_implementations(|_| 50.0, |_| 100.0);
    synthetic
        .check("a", "", ValidationStatus::Invalid, "differs")
        .check("a", "", ValidationStatus::Valid, "");
    let run = synthetic.results();
    let [a, b] = &run.cases[0].benchmarks[..] else {
        panic!()
    };
    assert_eq!(
        (a.status, a.validation, a.time_ns, a.samples.len()),
        (Status::Invalid, Checked::Failed, None, 0)
    );
    assert!(b.time_ns.is_some() && b.vs_implementation.is_none() && run.has_failures());
}

#[test]
fn a_participant_with_only_invalid_batches_is_shown_as_invalid() {
    let run = two_implementations(|_| 50.0, |_| 9.0)
        .edit(|batch| batch.valid = Some(batch.implementation == "a"))
        .results();
    assert_eq!(run.benchmark("c/b").unwrap().status, Status::Invalid);
    assert!(run.has_failures());
}

#[test]
fn an_expected_difference_is_timed_and_not_ranked() {
    let run = two_implementations(|_| 100.0, |_| 10.0)
        .check("b", "", ValidationStatus::ExpectedDifference, "rounds")
        .results();
    assert!(run.benchmark("c/b").unwrap().time_ns.is_some());
    assert_eq!(
        (b_vs_a(&run).decision, b_vs_a(&run).delta_pct),
        (Incomparable, None)
    );
}

#[test]
fn without_rounds_the_verdict_comes_from_blocks_and_without_blocks_there_is_none() {
    let mut synthetic = two_implementations(drift, |block| drift(block) * 0.9);
    let comparison = b_vs_a(&synthetic.edit(|batch| batch.round = None).results());
    assert_verdict(&comparison, Faster, -10.0);
    assert_eq!(comparison.basis, Some(Basis::Blocks));
    let run = synthetic.edit(|batch| batch.block_id = None).results();
    assert!(
        run.benchmarks()
            .all(|row| row.time_ns.is_some() && row.vs_implementation.is_none())
    );
}

#[test]
fn one_round_gives_no_interval() {
    let run = two_implementations(|_| 100.0, |_| 200.0)
        .edit(|batch| batch.round = Some(0))
        .results();
    assert_verdict(&b_vs_a(&run), Inconclusive, 100.0);
    assert_eq!(
        (
            b_vs_a(&run).low_pct,
            run.benchmark("c/a").unwrap().time_ns.unwrap().low
        ),
        (None, None)
    );
}

#[test]
fn a_larger_budget_is_suggested_only_where_a_verdict_is_missing() {
    let end = SeriesEnd {
        case: "c".into(),
        needed_budget_secs: Some(9.0),
        ..SeriesEnd::default()
    };
    let mut synthetic = two_implementations(|_| 100.0, |_| 200.0);
    let are_slow = |run: RunResults| {
        ["c/a", "c/b"].map(|name| {
            let warnings = &run.benchmark(name).unwrap().warnings;
            warnings.iter().any(|w| w.kind == NoticeKind::Slow)
        })
    };
    let decided = synthetic.push(Event::SeriesEnd(end)).results();
    assert_eq!(are_slow(decided), [false, false]);
    let undecided = synthetic.edit(|batch| batch.round = Some(0)).results();
    assert_eq!(are_slow(undecided), [false, true]);
}

#[test]
fn a_killed_run_keeps_its_samples_and_does_not_affect_the_next_run() {
    let mut killed = two_implementations(|_| 100.0, |_| 200.0);
    let whole = killed.record();
    killed.case("never", &["x"], &[]);
    let record = killed.record();
    for end in 1..record.len() {
        let runs = analyze(record[..end].iter().chain(&whole));
        assert_eq!(
            (runs.len(), runs[0].complete, &runs[1]),
            (2, false, &analyze(&whole)[0])
        );
        assert_eq!(
            runs[0]
                .benchmarks()
                .map(|row| row.samples.len())
                .sum::<usize>(),
            end - 1
        );
        assert!(runs[0].cases.iter().all(|case| case.plan.id == "c"));
    }
}

#[test]
fn outlier_policies_change_the_estimate_and_keep_the_samples() {
    for (policy, expected) in [
        (OutlierPolicy::ReportOnly, 200.0),
        (OutlierPolicy::TukeyFence, 100.0),
        (OutlierPolicy::MadTrim, 100.0),
    ] {
        // The first of two rounds is much slower. It has a quarter as many blocks as the second, so
        // its blocks are outliers among all blocks.
        let mut synthetic =
            two_implementations(|_| 100.0, |block| if block < 12 { 400.0 } else { 100.0 });
        synthetic.edit(|batch| {
            (batch.round, batch.iterations) = (Some(u32::from(batch.block_id >= Some(12))), Some(1))
        });
        synthetic.start.protocol.outliers = policy;
        let run = synthetic.results();
        let row = run.benchmark("c/b").unwrap();
        assert!(
            (row.time_ns.unwrap().estimate - expected).abs() < 0.5,
            "{policy:?}: {:?}",
            row.time_ns
        );
        assert_eq!(row.samples.len(), 64);
    }
}

#[test]
fn totals_decide_when_the_median_misses_rare_slow_calls() {
    let mut synthetic = two_implementations(
        |_| 100.0,
        |block| if block % BLOCKS == 3 { 500.0 } else { 100.0 },
    );
    assert_verdict(&b_vs_a(&synthetic.results()), Equivalent, 0.0);
    let run = synthetic
        .edit(|batch| batch.iterations = Some(2_000))
        .results();
    assert_verdict(&b_vs_a(&run), Slower, 50.0);
    let row = run.benchmark("c/b").unwrap();
    assert_eq!(
        (b_vs_a(&run).basis, row.longest_run),
        (Some(Basis::Totals), Some(16_000))
    );
    assert!((row.time_ns.unwrap().estimate - 150.0).abs() < 0.5);
    assert_eq!(row.warnings[0].kind, NoticeKind::RareCosts);
}

#[test]
fn a_few_fast_blocks_in_each_long_round_are_not_rare_slow_calls() {
    let mut synthetic = two_implementations(
        |_| 100.0,
        |block| if block % BLOCKS < 3 { 30.0 } else { 100.0 },
    );
    let run = synthetic
        .edit(|batch| batch.iterations = Some(2_000))
        .results();
    // The totals decide the verdict, so the time is the mean.
    assert_verdict(&b_vs_a(&run), Faster, -26.25);
    let row = run.benchmark("c/b").unwrap();
    assert_eq!(
        (row.time_ns.unwrap().estimate.round(), &*row.warnings),
        (74.0, &[][..])
    );
}

#[test]
fn the_range_of_a_time_stays_within_the_times_of_its_rounds() {
    let run = two_implementations(
        |_| 100.0,
        |block| {
            if block / BLOCKS < ROUNDS / 2 {
                100.0
            } else {
                150.0
            }
        },
    )
    .results();
    let time = run.benchmark("c/b").unwrap().time_ns.unwrap();
    assert_eq!(
        [time.low, time.high].map(|end| end.unwrap().round()),
        [100.0, 150.0]
    );
}

#[test]
fn one_interruption_does_not_override_the_median() {
    let mut synthetic =
        two_implementations(|_| 100.0, |block| if block == 20 { 5_000.0 } else { 100.0 });
    assert_verdict(
        &b_vs_a(
            &synthetic
                .edit(|batch| batch.iterations = Some(2_000))
                .results(),
        ),
        Equivalent,
        0.0,
    );
}

#[test]
fn zero_and_huge_times_give_finite_figures() {
    for (a, b) in [(0.0, 0.0), (0.0, 5.0), (5.0, 0.0), (0.0, 9e17)] {
        let mut synthetic = two_implementations(|_| a, |_| b);
        synthetic.push(Event::Pool(Pool {
            case: "c".into(),
            datasets: 1,
            bytes: Some(8.0),
            ..Pool::default()
        }));
        let run = synthetic.results();
        // A number that is not finite would be written as `null`.
        assert!(
            run.benchmarks()
                .all(|row| !serde_json::to_string(row).unwrap().contains("null"))
        );
        assert_eq!(
            run.benchmark("c/a").unwrap().time_ns.unwrap().estimate == 0.0,
            a == 0.0
        );
    }
}

#[test]
fn only_the_latest_series_of_rounds_counts() {
    let mut synthetic = SyntheticRun::new("t");
    synthetic.start.protocol.gate_pct = Some(5.0);
    let end = |first_round| {
        Event::SeriesEnd(SeriesEnd {
            case: "c".into(),
            first_round,
            ..SeriesEnd::default()
        })
    };
    synthetic
        .case("c", &["c"], &[])
        .blocks("c", "", 0, |_| 100.0)
        .blocks("c", "", 1, |_| 100.0)
        .edit(|batch| {
            batch.round = batch.round.map(|round| round + ROUNDS);
            batch.block_id = batch.block_id.map(|block| block + 1_000);
        });
    let second = std::mem::take(&mut synthetic.events);
    synthetic
        .blocks("c", "", 0, |_| 120.0)
        .blocks("c", "", 1, |_| 100.0)
        .push(end(0));
    assert_eq!(synthetic.results().regressions().count(), 1);
    synthetic.events.extend(second);
    let run = synthetic.push(end(ROUNDS)).results();
    let row = run.benchmark("c").unwrap();
    assert_verdict(row.vs_build.as_ref().unwrap(), Equivalent, 0.0);
    assert_eq!((run.regressions().count(), row.rounds), (0, Some(ROUNDS)));
}

#[test]
fn a_result_changed_only_if_each_build_repeats_its_own() {
    for (results, changed) in [
        (["x", "x", "y", "y"], true),
        (["x", "z", "y", "y"], false),
        (["x"; 4], false),
    ] {
        let mut synthetic = SyntheticRun::new("t");
        synthetic
            .case("c", &["c"], &[])
            .blocks("c", "", 0, |_| 100.0)
            .blocks("c", "", 1, |_| 100.0);
        for (index, result) in results.into_iter().enumerate() {
            let checked = synthetic.validation("c", "", ValidationStatus::Skipped);
            let checked = Validation {
                build: index / 2,
                result_fingerprint: Some(result.into()),
                ..checked
            };
            synthetic.push(Event::Validation(Box::new(checked)));
        }
        assert_eq!(
            synthetic
                .results()
                .benchmark("c")
                .unwrap()
                .vs_build
                .as_ref()
                .unwrap()
                .result_changed,
            changed
        );
    }
}

#[test]
fn a_moonbit_check_takes_its_case_and_dataset_from_the_next_observation() {
    let mut lines = String::new();
    for (case, dataset, scale, status) in [
        ("c", 0, 16, "valid"),
        ("c", 1, 64, "invalid"),
        ("d", 0, 16, "valid"),
    ] {
        lines += &format!(
            r#"{{"type":"validation","status":"{status}","implementation":"b","scale":"{scale}"}}"#
        );
        for name in ["a", "b"] {
            lines += &format!(
                r#"{{"type":"observation","case":"{case}","implementation":"{name}","dataset_id":{dataset},"elapsed_us":12.5}}"#
            );
        }
    }
    let run = analyze_json(&lines);
    let rows: Vec<_> = run
        .benchmarks()
        .map(|row| (row.name.as_str(), row.validation))
        .collect();
    let [unchecked, passed, failed] = [Checked::Unchecked, Checked::Passed, Checked::Failed];
    let names = ["c/a/0", "c/b/0", "c/a/1", "c/b/1", "d/a/0", "d/b/0"];
    assert_eq!(
        rows,
        names
            .into_iter()
            .zip([unchecked, passed, unchecked, failed, unchecked, passed])
            .collect::<Vec<_>>()
    );
    assert_eq!(
        run.benchmark("c/a/0").unwrap().time_ns.unwrap().estimate,
        12_500.0
    );
}

#[test]
fn a_moonbit_summary_gives_the_threshold() {
    let mut lines = String::new();
    for (block, (name, us)) in
        (0..20).flat_map(|block| [("a", 100), ("b", 105)].map(|timed| (block, timed)))
    {
        lines += &format!(
            r#"{{"type":"observation","implementation":"{name}","dataset_id":0,"block_id":{block},"elapsed_us":{us}}}"#
        );
    }
    assert_verdict(&b_vs_a(&analyze_json(&lines)), Slower, 5.0);
    lines += r#"{"type":"summary","seed":"7","protocol":{"practical_delta_pct":10,"outlier_policy":"mad_trim"}}"#;
    assert_verdict(&b_vs_a(&analyze_json(&lines)), Equivalent, 5.0);
}
