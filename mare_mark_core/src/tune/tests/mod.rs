//! Tests of whole searches on a simulated machine, where the right answer is known.

mod simulation;

use super::{
    round::{Datasets, Outcome},
    *,
};
use crate::model::{
    Decision, Elimination, HoldoutKind, Policy, TuningEvent, TuningStage, TuningStep,
};
use simulation::{Log, tune};
use std::collections::BTreeSet;

fn space(size: usize) -> CandidateSpace<usize> {
    CandidateSpace::new(0..size)
}

fn global(choice: usize) -> Policy {
    Policy::Global {
        choice: choice.to_string(),
    }
}

fn chosen(policy: &Policy, scale: usize) -> usize {
    policy.choice(scale).unwrap().parse().unwrap()
}

fn tried(log: &Log) -> BTreeSet<usize> {
    log.rounds
        .iter()
        .flat_map(|round| round.candidates.clone())
        .collect()
}

/// The true time of a candidate in a 25 × 20 grid. The optimum takes 1,000 ns, four candidates are
/// 1.5 % slower, and dozens are within 10 %.
fn bowl(candidate: usize) -> f64 {
    let (x, y) = (
        (candidate % 25) as f64 - 17.0,
        (candidate / 25) as f64 - 12.0,
    );
    1_000.0 * (1.0 + 0.015 * (x * x + y * y).powf(0.7))
}

#[test]
fn the_choice_among_500_is_within_2_percent_of_the_optimum_in_a_fraction_of_the_time() {
    for (strategy, max_tried) in [(Strategy::Exhaustive, 500), (Strategy::Neighbourhood, 150)] {
        let mut hits = 0;
        for seed in 0..30 {
            let around = |&c: &usize| [c + 1, c + 25, c.wrapping_sub(1), c.wrapping_sub(25)];
            let space = space(500).neighbours(around).strategy(strategy);
            let (policy, evidence, log) = tune(space, &[1], seed, &|c, _, _| Ok(bowl(c)));
            hits += usize::from(bowl(chosen(&policy, 1)) <= 1_020.0);
            // A full measurement of one candidate takes 0.3 s or more.
            assert!(
                log.seconds < 500.0 * 0.3 / 5.0 && evidence.tried <= max_tried,
                "{evidence:?}"
            );
        }
        assert!(hits >= 28, "{strategy:?}: {hits} of 30");
    }
}

#[test]
fn a_single_faster_candidate_is_found_among_equal_ones() {
    let truth = |candidate| if candidate == 321 { 950.0 } else { 1_000.0 };
    let hits = (0..20)
        .filter(|&seed| tune(space(500), &[1], seed, &|c, _, _| Ok(truth(c))).0 == global(321))
        .count();
    assert!(hits >= 18, "{hits} of 20");
}

#[test]
fn identical_candidates_claim_no_gain() {
    for seed in 0..50 {
        let (policy, evidence, _) = tune(space(40), &[1, 2], seed, &|_, _, _| Ok(500.0));
        assert_eq!([1, 2].map(|scale| chosen(&policy, scale)), [0, 0]);
        assert!(
            evidence
                .confirmations
                .iter()
                .all(|confirmation| confirmation.decision != Decision::Faster),
            "{evidence:?}"
        );
    }
}

#[test]
fn the_reported_gain_is_the_one_measured_on_the_holdout() {
    let (policy, evidence, _) = tune(space(3), &[1], 1, &|c, _, round| {
        Ok([100.0, 120.0, if round.confirmatory { 80.0 } else { 40.0 }][c])
    });
    let [confirmation] = &evidence.confirmations[..] else {
        panic!("{evidence:?}")
    };
    assert_eq!(
        (policy, confirmation.decision, confirmation.rounds),
        (global(2), Decision::Faster, 24)
    );
    assert!(
        confirmation.low_pct.unwrap() < -20.0
            && (-20.0..-15.0).contains(&confirmation.high_pct.unwrap()),
        "{confirmation}"
    );
}

#[test]
fn a_crossover_gives_a_piecewise_policy_and_a_readable_record() {
    let (policy, evidence, log) = tune(space(3), &[16, 64, 512], 1, &|c, n, _| {
        Ok([n * n, 100 * n, 9 * n * n][c] as f64)
    });
    assert_eq!(
        policy.to_string(),
        "piecewise policy\n  scale < 512: 0\n  512 ≤ scale: 1"
    );
    assert_eq!(
        log.steps.last(),
        Some(&TuningStep::Policy { policy, evidence })
    );
    assert_eq!(
        log.steps
            .iter()
            .filter(|step| matches!(step, TuningStep::Standings { .. }))
            .count(),
        3
    );
    let loser = TuningStep::Eliminated {
        scale: "64".into(),
        reason: Elimination::Outraced,
        candidates: vec!["2".into()],
    };
    assert!(log.steps.contains(&loser));
    for step in log.steps {
        let event = TuningEvent {
            case: "c".into(),
            step,
        };
        assert_eq!(
            crate::model::json::from_str::<TuningEvent>(&serde_json::to_string(&event).unwrap())
                .unwrap(),
            event
        );
    }
}

#[test]
fn a_candidate_that_fails_at_any_scale_is_never_chosen() {
    for seed in 0..10 {
        let holdout = Holdout::measurements()
            .and(Holdout::datasets(0..4))
            .and(Holdout::shapes([3]));
        let (policy, evidence, _) = tune(
            space(30).holdout(holdout),
            &[1, 2, 3],
            seed,
            &|c, scale, round| match c {
                0 | 5 => Err(Outcome::Failed),
                6 if scale == 2 => Err(Outcome::Failed),
                7 if scale == 2 && round.confirmatory => Err(Outcome::Failed),
                8 if round.datasets == Datasets::Reserved(0..4) => Err(Outcome::Failed),
                9 if scale == 3 => Err(Outcome::Failed),
                6..=10 => Ok(3f64.powi(c as i32 - 5)),
                _ => Ok(1_000.0),
            },
        );
        assert_eq!((policy, evidence.failed), (global(10), 6));
        assert!(
            evidence
                .confirmations
                .iter()
                .all(|confirmation| confirmation.against == "1")
        );
    }
    let (policy, ..) = tune(space(3), &[1], 1, &|_, _, _| Err(Outcome::Failed));
    assert!(matches!(policy, Policy::Fallback { choice: None, .. }));
}

#[test]
fn an_unsupported_candidate_still_wins_elsewhere() {
    let (policy, ..) = tune(space(2), &[1, 2], 1, &|c, scale, _| match (c, scale) {
        (1, 2) => Err(Outcome::Unsupported),
        _ => Ok([100.0, 50.0][c]),
    });
    assert_eq!([1, 2].map(|scale| chosen(&policy, scale)), [1, 0]);
}

#[test]
fn a_tie_goes_to_the_secondary_metric_even_from_far_down_the_ranking() {
    let space = space(100)
        .secondary("size", |&c, _| -(c as f64))
        .objective(Objective::default().threshold(10.0));
    let (policy, ..) = tune(space, &[1], 1, &|c, _, _| {
        Ok(if c < 80 {
            1_000.0 + c as f64 / 2.0
        } else {
            1_300.0
        })
    });
    assert_eq!(policy, global(79));
}

#[test]
fn the_workspace_limit_holds_at_each_scale() {
    let limited = |bytes| {
        let space = space(8).workspace(|&c, &scale| ((c + 1) * scale) as u64);
        tune(
            space.objective(Objective::default().workspace_limit(bytes)),
            &[1, 2],
            1,
            &|c, _, _| Ok(1e3 / (c + 1) as f64),
        )
    };
    let (policy, _, log) = limited(6);
    assert_eq!(
        (
            [1, 2].map(|scale| chosen(&policy, scale)),
            tried(&log).len()
        ),
        ([5, 2], 6)
    );
    assert!(
        limited(1)
            .0
            .to_string()
            .contains("no candidate fits the workspace limit at 2")
    );
}

#[test]
fn a_pareto_policy_keeps_the_front() {
    let space = space(4)
        .workspace(|&c, _| [9, 4, 5, 1][c])
        .objective(Objective::default().pareto());
    let (policy, ..) = tune(space, &[1], 1, &|c, _, _| Ok(100.0 * (c + 1) as f64));
    assert_eq!(
        [9.0, 5.0, 1.0].map(|limit| policy.choice_within(1, limit)),
        [Some("0"), Some("1"), Some("3")]
    );
}

#[test]
fn the_candidate_budget_holds_and_a_random_sample_follows_the_seed() {
    let sample = |strategy, seed| {
        let space = space(500)
            .strategy(strategy)
            .budget(Budget::default().candidates(20));
        tried(&tune(space, &[1], seed, &|c, _, _| Ok(bowl(c))).2)
    };
    assert_eq!(sample(Strategy::Exhaustive, 1), (0..20).collect());
    assert_eq!(
        [Strategy::Random, Strategy::Neighbourhood].map(|strategy| sample(strategy, 1).len()),
        [20, 20]
    );
    assert_eq!(sample(Strategy::Random, 1), sample(Strategy::Random, 1));
    assert_ne!(sample(Strategy::Random, 1), sample(Strategy::Random, 2));
}

#[test]
fn the_measurement_budget_holds_and_leaves_room_to_confirm() {
    for limit in [1, 10, 100, 1_000, 5_000] {
        let space = space(500)
            .strategy(Strategy::Random)
            .budget(Budget::default().measurements(limit));
        let (policy, evidence, log) = tune(space, &[1, 2], limit, &|c, _, _| Ok(bowl(c)));
        let batches: usize = log
            .rounds
            .iter()
            .map(|round| round.blocks * round.candidates.len())
            .sum();
        assert!(
            batches as u64 <= limit
                && evidence.measurements == batches as u64
                && evidence.cut_short
        );
        assert!(
            limit > 10 || policy.to_string().contains("the budget ran out"),
            "{policy}"
        );
        assert!(
            limit < 1_000
                || evidence
                    .confirmations
                    .iter()
                    .filter(|c| c.decision == Decision::Faster)
                    .count()
                    == 2
        );
    }
}

#[test]
fn the_time_budget_holds_and_leaves_room_to_confirm() {
    for (seconds, ns) in [(0.5, 1.0), (2.0, 1.0), (10.0, 5e3), (60.0, 2e4)] {
        let space = space(500)
            .strategy(Strategy::Random)
            .budget(Budget::default().seconds(seconds));
        let (_, evidence, log) = tune(space, &[1, 2], 1, &|c, scale, _| {
            Ok(bowl(c) * ns * scale as f64)
        });
        assert!(
            (seconds / 2.0..=seconds).contains(&log.seconds),
            "{} of {seconds} s",
            log.seconds
        );
        assert_eq!(
            evidence
                .confirmations
                .iter()
                .filter(|c| c.decision == Decision::Faster)
                .count(),
            2,
            "{evidence:?}"
        );
    }
}

#[test]
fn the_budget_sets_the_numbers_of_samples_and_finalists() {
    let budget = Budget::default()
        .exploration_samples(3)
        .confirmation_samples(5)
        .finalists(2);
    let (_, _, log) = tune(space(50).budget(budget), &[1], 1, &|c, _, _| {
        Ok(bowl(c + 300))
    });
    let (racing, deciding) = log.rounds.split_at(log.rounds.len() - 10);
    assert!(
        racing
            .iter()
            .all(|round| round.blocks == 3 && round.candidates.len() <= 12 && !round.confirmatory)
    );
    assert!(
        deciding
            .iter()
            .enumerate()
            .all(|(i, round)| round.candidates.len() == 2 && round.confirmatory == (i >= 5))
    );
    assert!(log.steps.iter().any(|s| matches!(
        s,
        TuningStep::Stage {
            stage: TuningStage::Final,
            candidates: 2,
            ..
        }
    )));
}

#[test]
fn a_winner_that_loses_on_reserved_datasets_is_replaced_by_the_baseline() {
    let (policy, evidence, log) = tune(
        space(2).holdout(Holdout::datasets(3..8)),
        &[1],
        1,
        &|c, _, round| {
            Ok([
                100.0,
                if round.datasets == Datasets::Reserved(3..8) {
                    150.0
                } else {
                    50.0
                },
            ][c])
        },
    );
    assert!(matches!(policy, Policy::Fallback { choice: Some(baseline), .. } if baseline == "0"));
    let confirmation = &evidence.confirmations[0];
    assert_eq!(
        (confirmation.holdout, confirmation.decision),
        (HoldoutKind::Datasets, Decision::Slower)
    );
    assert!(
        log.rounds
            .iter()
            .all(|round| round.confirmatory != (round.datasets == Datasets::Fresh { first: 8 }))
    );
}

#[test]
fn held_out_scales_are_not_searched_and_can_reject_the_policy() {
    // Candidate 1 saves 50 ns at every scale but 3, where it loses 100.
    let run = |holdout| {
        let truth = |c: usize, scale| Ok([100.0, if scale == 3 { 200.0 } else { 50.0 }][c]);
        let (policy, evidence, log) =
            tune(space(2).holdout(holdout), &[1, 2, 3], 1, &|c, scale, _| {
                truth(c, scale)
            });
        assert!(
            log.rounds
                .iter()
                .all(|round| round.confirmatory == (round.scale > 1))
        );
        (policy, evidence.confirmations)
    };
    let (policy, confirmations) = run(Holdout::shapes([2, 3]));
    assert_eq!(
        confirmations
            .iter()
            .map(|confirmation| confirmation.decision)
            .collect::<Vec<_>>(),
        [Decision::Faster, Decision::Slower]
    );
    assert!(
        policy.to_string().contains("held-out shape 3") && chosen(&policy, 1) == 0,
        "{policy}"
    );

    let (policy, confirmations) = run(Holdout::workload("day", [(2, 9.0), (3, 1.0)]));
    assert!(
        policy == global(1) && (confirmations[0].delta_pct.unwrap() + 35.0).abs() < 4.0,
        "{confirmations:?}"
    );
    assert_eq!(
        chosen(&run(Holdout::workload("night", [(2, 1.0), (3, 9.0)])).0, 1),
        0
    );
}

#[test]
fn a_bad_space_is_refused_with_its_cause() {
    let (budget, objective) = (Budget::default(), Objective::default());
    let cases = [
        (
            CandidateSpace::new(0..).constraint(|_| false),
            "at most 100,000",
        ),
        (
            space(9).constraint(|&c| c < 5).constraint(|&c| c > 5),
            "no candidate",
        ),
        ([1, 2, 1].into_candidate_space(), r#"the id "1""#),
        (space(2).budget(budget.seconds(f64::NAN)), "seconds"),
        (space(2).budget(budget.finalists(0)), "finalist"),
        (space(2).objective(objective.threshold(-1.0)), "threshold"),
        (
            space(2).objective(objective.workspace_limit(1)),
            "`workspace`",
        ),
        (space(2).objective(objective.pareto()), "`secondary`"),
        (
            space(2).holdout(Holdout::shapes([7])),
            r#"scales are ["1"]"#,
        ),
        (space(2).holdout(Holdout::shapes([1])), "no scale to search"),
        (space(2).holdout(Holdout::datasets(0..0)), "not empty"),
        (
            space(2).holdout(Holdout::workload("w", [(1, 0.0)])),
            "weights",
        ),
    ];
    for (space, cause) in cases {
        let error = space
            .into_search_space([1].into(), vec!["1".into()])
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}
