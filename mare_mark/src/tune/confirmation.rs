//! Measures a chosen candidate against the baseline on a holdout, and gives the verdict.

use super::{
    ratings::{median_difference, median_or_zero},
    round::{Datasets, Round, Stopped},
    search_space::SearchSpace,
    session::Session,
    spending::Cost,
};
use crate::{
    model::{Confirmation, Decision, HoldoutKind},
    stats::{self, Look},
};

/// The measurements of a candidate against the baseline at one scale.
pub(super) struct Comparison {
    /// For each round, the logarithm of the candidate's time divided by the baseline's.
    pub(super) log_ratios: Vec<f64>,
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

    let (mut log_ratios, mut baseline_log_ns) = (Vec::new(), Vec::new());
    for done in 0..rounds {
        if !session.eligibility().allows_all(candidates, scale) {
            break;
        }
        let spending = session.spending();
        let round = Round {
            scale,
            candidates,
            blocks: spending.affordable_blocks(scale, candidates, rounds - done, limit),
            datasets: datasets.clone(),
            confirmatory: true,
        };
        let Some(timings) = session.measure(&round, limit)? else {
            break;
        };
        match &timings[..] {
            [of_baseline, of_candidate] => {
                log_ratios.push(median_difference(&of_candidate.log_ns, &of_baseline.log_ns));
                baseline_log_ns.extend_from_slice(&of_baseline.log_ns);
            }
            [of_baseline] if candidate == baseline => {
                // The baseline's ratio to itself would be 1 in every round.
                log_ratios = vec![0.0; full_rounds];
                baseline_log_ns.extend_from_slice(&of_baseline.log_ns);
            }
            _ => {}
        }
    }
    Ok(Comparison {
        log_ratios,
        baseline_ns: median_or_zero(&baseline_log_ns).exp(),
    })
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

/// Decides whether `log_ratios`, one for each round, show a change of more than `threshold_pct`.
#[inline(never)]
pub(super) fn verdict(
    space: &SearchSpace,
    subject: Subject<'_>,
    log_ratios: &[f64],
    threshold_pct: f64,
) -> Confirmation {
    let interval = stats::across_rounds(log_ratios, Look::Final);
    let percent = |log: f64| Some(log.exp_m1() * 100.0).filter(|percent| percent.is_finite());
    Confirmation {
        holdout: subject.holdout,
        at: subject.name.to_owned(),
        candidate: subject.candidate.map(|index| space.ids[index].clone()),
        against: space.ids[subject.baseline].clone(),
        rounds: log_ratios.len(),
        decision: interval.map_or(Decision::Inconclusive, |interval| {
            stats::decide(&interval, threshold_pct)
        }),
        delta_pct: stats::trimmed_mean(log_ratios).and_then(percent),
        low_pct: interval.and_then(|interval| percent(interval.low)),
        high_pct: interval.and_then(|interval| percent(interval.high)),
    }
}
