//! Tests of merging runs, of the history of a benchmark, and of the winner at each scale.

use super::{Change, MergedRuns, history, winners_by_scale};
use crate::analysis::RunResults;
use crate::analysis::synthetic::SyntheticRun;
use crate::model::{Event, Notice, NoticeKind, ValidationStatus};

/// Returns a run in which each of `cases` has one implementation, which takes `ns` per call.
fn run(target: &str, serial: u32, cases: &[&str], ns: f64) -> SyntheticRun {
    let mut synthetic = SyntheticRun::numbered(target, serial);
    for id in cases {
        synthetic.case(id, &[id], &[]).passes(id, "", ns);
    }
    synthetic
}

/// Merges `runs`, and formats each row as `TARGET NAME TIME`. A `*` marks a row of an older run.
fn rows(runs: &[RunResults]) -> Vec<String> {
    let row = |entry: &super::Entry<'_>| {
        let (target, ns) = (
            &entry.source.run.suite().target,
            entry.result.time_ns.map_or(0.0, |time| time.estimate),
        );
        format!(
            "{target} {} {ns:.0}{}",
            entry.result.name,
            if entry.source.is_older { "*" } else { "" }
        )
    };
    MergedRuns::new(&runs.iter().collect::<Vec<_>>())
        .entries()
        .map(row)
        .collect()
}

#[test]
fn one_name_in_two_targets_is_two_rows() {
    let runs = [
        run("y", 1, &["a"], 10.0).results(),
        run("x", 2, &["a"], 20.0).results(),
    ];
    assert_eq!(rows(&runs), ["x a 20", "y a 10"]);
}

#[test]
fn a_filtered_run_replaces_its_own_rows_and_the_rest_are_marked() {
    let runs = [
        run("x", 2, &["a"], 20.0).results(),
        run("x", 1, &["c", "a", "b"], 10.0).results(),
    ];
    assert_eq!(rows(&runs), ["x c 10*", "x a 20", "x b 10*"]);
}

#[test]
fn explaining_one_benchmark_does_not_make_the_others_older() {
    let mut explained = run("x", 3, &["a"], 30.0).results();
    explained.explanation = Some(Default::default());
    let mut runs = vec![
        run("x", 1, &["a", "b", "c"], 10.0).results(),
        run("x", 2, &["a", "b"], 20.0).results(),
        explained,
    ];
    assert_eq!(rows(&runs), ["x a 30", "x b 20", "x c 10*"]);
    runs.push(run("x", 4, &["b"], 40.0).results());
    assert_eq!(rows(&runs), ["x a 30*", "x b 40", "x c 10*"]);
}

#[test]
fn shards_are_one_pass() {
    let shard = |serial, id| {
        let mut synthetic = run("x", serial, &[id], serial.into());
        synthetic.start.command = vec!["--shard".to_owned()];
        synthetic.results()
    };
    assert_eq!(rows(&[shard(1, "a"), shard(2, "b")]), ["x b 2", "x a 1"]);
    assert_eq!(
        rows(&[shard(1, "b"), shard(2, "a"), shard(3, "a")]),
        ["x a 3", "x b 1*"]
    );
}

#[test]
fn a_failure_stays_until_its_benchmark_runs_again() {
    let mut failing = SyntheticRun::numbered("x", 1);
    failing
        .case("c", &["a", "b"], &["1"])
        .passes("a", "1", 5.0)
        .check("b", "1", ValidationStatus::Invalid, "");
    let failures_after = |implementation| {
        let mut later = SyntheticRun::numbered("x", 2);
        later
            .case("c", &["a", "b"], &["1"])
            .passes(implementation, "1", 5.0);
        MergedRuns::new(&[&failing.results(), &later.results()]).cases[0]
            .failures
            .len()
    };
    assert_eq!((failures_after("a"), failures_after("b")), (1, 0));
}

#[test]
fn a_removed_benchmark_is_listed_and_loses_its_row_until_it_returns() {
    let mut without = run("x", 2, &["a"], 20.0);
    without.push(Event::Notice(Notice::new(NoticeKind::Removed, "b")));
    let runs = [
        run("x", 1, &["a", "b"], 10.0).results(),
        without.results(),
        run("x", 3, &["b"], 30.0).results(),
    ];
    assert_eq!(rows(&runs[..2]), ["x a 20"]);
    assert_eq!(MergedRuns::new(&[&runs[0], &runs[1]]).removed, ["b"]);
    assert_eq!(rows(&runs), ["x a 20*", "x b 30"]);
}

/// Returns the rounded level and the change at each point of the first benchmark's history.
fn history_of(synthetic_runs: &[SyntheticRun]) -> Vec<(f64, Option<Change>)> {
    let runs: Vec<RunResults> = synthetic_runs.iter().map(SyntheticRun::results).collect();
    let merged = MergedRuns::new(&runs.iter().collect::<Vec<_>>());
    let rounded = |ratio: f64| (ratio * 100.0).round() / 100.0;
    let change = |change| match change {
        Change::Decided(ratio) => Change::Decided(rounded(ratio)),
        Change::Shifted(ratio) => Change::Shifted(rounded(ratio)),
    };
    history(&merged.cases[0].rows[0])
        .iter()
        .map(|point| (point.level.round(), point.change.map(change)))
        .collect()
}

/// Returns a run whose benchmark takes `ns`, measured beside a baseline that takes `baseline_ns`.
fn paired(serial: u32, ns: f64, baseline_ns: f64) -> SyntheticRun {
    let mut synthetic = run("x", serial, &["a"], ns);
    synthetic.blocks("a", "", 1, |_| baseline_ns);
    synthetic
}

#[test]
fn history_follows_paired_ratios_and_not_the_drift() {
    let synthetic_runs = [
        run("x", 1, &["a"], 100.0),
        paired(2, 150.0, 150.0),
        paired(3, 88.0, 80.0),
    ];
    assert_eq!(
        history_of(&synthetic_runs),
        [
            (100.0, None),
            (100.0, None),
            (110.0, Some(Change::Decided(1.1)))
        ]
    );
}

#[test]
fn against_one_baseline_a_regression_is_a_change_only_once() {
    let mut synthetic_runs = [
        run("x", 1, &["a"], 100.0),
        paired(2, 120.0, 100.0),
        paired(3, 60.0, 50.0),
        paired(4, 70.0, 70.0),
    ];
    synthetic_runs[1..]
        .iter_mut()
        .for_each(|synthetic| synthetic.start.builds[1].id = "1".to_owned());
    let changes: Vec<_> = history_of(&synthetic_runs)
        .into_iter()
        .map(|(_, change)| change)
        .collect();
    assert_eq!(
        changes,
        [
            None,
            Some(Change::Decided(1.2)),
            None,
            Some(Change::Decided(0.83))
        ]
    );
}

#[test]
fn history_leaves_out_runs_from_another_or_an_unknown_environment() {
    let mut synthetic_runs = [
        run("x", 1, &["a"], 100.0),
        paired(2, 200.0, 200.0),
        paired(3, 200.0, 200.0),
    ];
    synthetic_runs[0].start.environment.performance.cpu = Some("other".to_owned());
    assert_eq!(history_of(&synthetic_runs), [(200.0, None), (200.0, None)]);
    synthetic_runs
        .iter_mut()
        .for_each(|synthetic| synthetic.start.environment.performance.cpu = None);
    assert_eq!(history_of(&synthetic_runs).len(), 1);
}

#[test]
fn unpaired_times_count_as_a_shift_only_if_the_new_level_lasts() {
    let changes = |times: [f64; 6]| {
        let synthetic_runs: Vec<SyntheticRun> = (1..)
            .zip(times)
            .map(|(serial, ns)| run("x", serial, &["a"], ns))
            .collect();
        history_of(&synthetic_runs)
            .into_iter()
            .enumerate()
            .filter_map(|(index, (_, change))| Some((index, change?)))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        changes([10.0, 10.3, 10.0, 15.0, 15.2, 14.9]),
        [(3, Change::Shifted(1.5))]
    );
    assert_eq!(changes([10.0, 10.3, 10.0, 15.0, 10.2, 14.9]), []);
}

#[test]
fn a_winner_must_beat_every_other_implementation() {
    let mut synthetic = SyntheticRun::new("x");
    synthetic.case("c", &["a", "b", "c"], &["1", "2", "3", "4"]);
    for (scale, times) in [
        ("1", [10.0, 20.0, 30.0]),
        ("2", [30.0, 10.0, 10.1]),
        ("3", [30.0, 20.0, 10.0]),
    ] {
        ["a", "b", "c"]
            .into_iter()
            .zip(times)
            .for_each(|(name, ns)| _ = synthetic.passes(name, scale, ns));
    }
    synthetic
        .passes("a", "4", 30.0)
        .blocks("b", "4", 0, |_| 20.0)
        .blocks("c", "4", 0, |_| 1.0);
    synthetic.check("c", "4", ValidationStatus::ExpectedDifference, "");
    let run = synthetic.results();
    let found: Vec<_> = winners_by_scale(&MergedRuns::new(&[&run]).cases[0])
        .iter()
        .map(|scale| (scale.winner, scale.is_verified))
        .collect();
    assert_eq!(
        found,
        [
            (Some("a"), true),
            (None, true),
            (Some("c"), true),
            (Some("b"), false)
        ]
    );
}
