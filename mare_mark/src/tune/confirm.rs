//! Measures a choice against the baseline on evidence that the search did not see.

use super::{
    ratings::middle,
    round::{Datasets, Round, Stopped},
    session::{Session, Spend},
};
use crate::{
    model::{Confirmation, Decision, HoldoutKind, TuningStep},
    stats::{self, Look},
};

/// A candidate beside the baseline at one scale, round by round.
pub(super) struct Trial {
    /// The logarithm of the candidate's time over the baseline's.
    pub(super) log_ratios: Vec<f64>,
    baseline_ns: f64,
}

impl Trial {
    /// Runs the budget's number of rounds. How many never depends on what they show, so one look is all it takes.
    ///
    /// The baseline needs no trial against itself, and gets one round to be validated.
    pub(super) fn run(
        session: &mut Session<'_>,
        scale: usize,
        [candidate, baseline]: [usize; 2],
        datasets: &Datasets,
        limit: Spend,
    ) -> Result<Self, Stopped> {
        let rounds = session.field.settings.budget.confirmation_samples;
        let (mut log_ratios, mut baseline_logs) = (Vec::new(), Vec::new());
        let is_alone = candidate == baseline || !session.allows(baseline, scale);
        let sides = &[baseline, candidate][usize::from(is_alone)..];
        for left in (1..=if is_alone { 1 } else { rounds }).rev() {
            if !sides.iter().all(|&side| session.allows(side, scale)) {
                break;
            }
            let blocks = session.blocks_for(scale, sides, left, limit);
            let round = Round {
                scale,
                candidates: sides,
                blocks,
                datasets: datasets.clone(),
                confirmatory: true,
            };
            let Some(timings) = session.measure(&round, limit)? else {
                break;
            };
            match &timings[..] {
                [(_, theirs), (_, ours)] => {
                    log_ratios.push(middle(
                        ours.iter().zip(theirs).map(|(ours, theirs)| ours - theirs),
                    ));
                    baseline_logs.extend_from_slice(theirs);
                }
                [(_, alone)] if candidate == baseline => {
                    log_ratios = vec![0.0; rounds];
                    baseline_logs.extend_from_slice(alone);
                }
                _ => {}
            }
        }
        Ok(Self {
            log_ratios,
            baseline_ns: middle(baseline_logs.into_iter()).exp(),
        })
    }
}

/// Round by round, the logarithm of the choices' total time over the baseline's, given how often each scale is called.
pub(super) fn workload_log_ratios(trials: &[(Trial, f64)]) -> Vec<f64> {
    let rounds = trials
        .iter()
        .map(|(trial, _)| trial.log_ratios.len())
        .min()
        .unwrap_or(0);
    let total = |ratio: &dyn Fn(&Trial) -> f64| -> f64 {
        trials
            .iter()
            .map(|(trial, calls)| calls * trial.baseline_ns * ratio(trial))
            .sum()
    };
    (0..rounds)
        .map(|round| (total(&|trial| trial.log_ratios[round].exp()) / total(&|_| 1.0)).ln())
        .collect()
}

/// Decides on the rounds, and records the verdict.
pub(super) fn conclude(
    session: &mut Session<'_>,
    holdout: HoldoutKind,
    at: &str,
    candidate: Option<usize>,
    baseline: usize,
    log_ratios: &[f64],
) -> Result<Confirmation, Stopped> {
    let interval = stats::across_rounds(log_ratios, Look::Final);
    let percent = |log: f64| Some(log.exp_m1() * 100.0).filter(|percent| percent.is_finite());
    let confirmation = Confirmation {
        holdout,
        at: at.to_owned(),
        candidate: candidate.map(|candidate| session.field.ids[candidate].clone()),
        against: session.field.ids[baseline].clone(),
        rounds: log_ratios.len(),
        decision: interval.map_or(Decision::Inconclusive, |interval| {
            stats::decide(&interval, session.threshold_pct)
        }),
        delta_pct: stats::trimmed_mean(log_ratios).and_then(percent),
        low_pct: interval.and_then(|interval| percent(interval.low)),
        high_pct: interval.and_then(|interval| percent(interval.high)),
    };
    session
        .machine
        .record(TuningStep::Confirmation(confirmation.clone()))?;
    Ok(confirmation)
}
