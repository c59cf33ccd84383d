//! Measures a chosen candidate against the baseline on a holdout, and gives the verdict.
//!
//! The samples are compared by the function that compares any two benchmarks.

use super::{
    ratings::median_or_zero,
    round::{Datasets, Round, Stopped},
    session::Session,
    spending::Cost,
};
use crate::{
    analysis::compare_samples,
    model::{Confirmation, Decision, HoldoutKind},
    stats,
};

/// The rounds that are long even if no rare slow calls are suspected, counted from 0. There are two,
/// because a single interruption could hide such calls in one.
const LONG_ROUNDS: [usize; 2] = [2, 3];
/// The share of a holdout's remaining time that making one round long may take.
const LONG_ROUND_SHARE: f64 = 0.25;

/// The measurements of a candidate against the baseline at one scale.
#[derive(Default)]
pub(super) struct Comparison {
    /// The logarithm of the candidate's time divided by the baseline's. There is one for each round,
    /// or for each long round if rare slow calls count.
    pub(super) log_ratios: Vec<f64>,
    /// Whether rare slow calls might change the verdict. Only more long rounds can settle that.
    pub(super) is_in_doubt: bool,
    /// The baseline's median nanoseconds per call.
    pub(super) baseline_ns: f64,
}

/// Measures `candidate` against `baseline`, in the number of rounds that the budget sets.
///
/// The number of rounds never depends on their results, so the verdict needs no correction for
/// looking at them repeatedly. If the candidate is the baseline itself, or the baseline cannot run
/// at this scale, the candidate runs alone for one round so that it is still validated.
#[inline(never)]
pub(super) fn compare(
    session: &mut Session<'_>,
    scale: usize,
    candidate: usize,
    baseline: usize,
    datasets: &Datasets,
    limit: Cost,
) -> Result<Comparison, Stopped> {
    let full_rounds = session.space().settings.budget.confirmation_samples;
    let runs_alone = candidate == baseline || !session.eligibility().allows(baseline, scale);
    let (candidates, rounds): (&[usize], _) = if runs_alone {
        (&[candidate], 1)
    } else {
        (&[baseline, candidate], full_rounds)
    };

    let mut comparison = Comparison::default();
    let (mut ours, mut theirs, mut baseline_log_ns) = (Vec::new(), Vec::new(), Vec::new());
    for done in 0..rounds {
        if !session.eligibility().allows_all(candidates, scale) {
            break;
        }
        let spending = session.spending();
        let seconds_left = limit.seconds - spending.spent().seconds;
        let is_long = comparison.is_in_doubt || LONG_ROUNDS.contains(&done);
        let round = Round {
            scale,
            candidates,
            blocks: spending.affordable_blocks(scale, candidates, rounds - done, limit),
            datasets: datasets.clone(),
            confirmatory: true,
            extra_seconds: if is_long {
                seconds_left * LONG_ROUND_SHARE
            } else {
                0.0
            },
        };
        let Some(timings) = session.measure(&round, limit)? else {
            break;
        };
        match &timings[..] {
            [of_baseline, of_candidate] => {
                ours.extend_from_slice(&of_candidate.samples);
                theirs.extend_from_slice(&of_baseline.samples);
                baseline_log_ns.extend_from_slice(&of_baseline.log_ns);
                if let Some(paired) = compare_samples(&ours, &theirs, session.verdict_settings()) {
                    comparison.is_in_doubt = paired.wants_long_rounds;
                    comparison.log_ratios = paired.log_ratios;
                }
            }
            [of_baseline] if candidate == baseline => {
                // The baseline's ratio to itself would be 1 in every round.
                comparison.log_ratios = vec![0.0; full_rounds];
                baseline_log_ns.extend_from_slice(&of_baseline.log_ns);
            }
            _ => {}
        }
    }
    comparison.baseline_ns = median_or_zero(&baseline_log_ns).exp();
    Ok(comparison)
}

/// What a verdict is about.
pub(super) struct Subject<'a> {
    pub(super) holdout: HoldoutKind,
    /// The text of the scale, or the name of the workload.
    pub(super) name: &'a str,
    /// The candidate that was measured. It is `None` for a workload, which tests the whole policy.
    pub(super) candidate: Option<usize>,
    pub(super) baseline: usize,
}

/// Decides whether `comparison` shows a change of more than the session's threshold.
#[inline(never)]
pub(super) fn verdict(
    session: &Session<'_>,
    subject: Subject<'_>,
    comparison: &Comparison,
) -> Confirmation {
    let (space, settings) = (session.space(), session.verdict_settings());
    let log_ratios = &comparison.log_ratios;
    let interval = stats::across_rounds(log_ratios, settings.look);
    let decision = match interval.map(|it| stats::decide(&it, settings.threshold_pct)) {
        Some(Decision::Equivalent) if comparison.is_in_doubt => Decision::Inconclusive,
        decision => decision.unwrap_or(Decision::Inconclusive),
    };
    let percent = |log: f64| Some(log.exp_m1() * 100.0).filter(|percent| percent.is_finite());
    Confirmation {
        holdout: subject.holdout,
        at: subject.name.to_owned(),
        candidate: subject.candidate.map(|index| space.ids[index].clone()),
        against: space.ids[subject.baseline].clone(),
        rounds: log_ratios.len(),
        decision,
        delta_pct: stats::trimmed_mean(log_ratios).and_then(percent),
        low_pct: interval.and_then(|interval| percent(interval.low)),
        high_pct: interval.and_then(|interval| percent(interval.high)),
    }
}
