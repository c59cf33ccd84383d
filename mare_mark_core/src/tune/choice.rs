//! Chooses the candidate for one searched scale: the winner of the final if the holdout supports
//! it, and otherwise the baseline.

use super::{
    confirmation::{Subject, compare, verdict},
    final_stage::pick_winner,
    holdout::HoldoutPart,
    ratings::Ratings,
    round::{Datasets, Stopped},
    search_space::SearchSpace,
    session::Session,
    settings::Thresholds,
    spending::Cost,
};
use crate::model::{Confirmation, Decision, HoldoutKind, TuningStep};

/// The share of a scale's remaining budget that its final may use. The rest is for its holdout.
const FINAL_SHARE: f64 = 0.5;

/// What the search has found at one scale.
pub(super) struct SearchedScale {
    pub(super) ratings: Ratings,
    pub(super) finalists: Vec<usize>,
    /// This is `None` before the final, and afterwards if no candidate works at the scale.
    pub(super) choice: Option<Choice>,
}

/// The candidate to ship at one scale, and the evidence for it.
pub(super) struct Choice {
    pub(super) candidate: usize,
    /// The first candidate that works at this scale.
    pub(super) baseline: usize,
    /// Whether the baseline replaced the winner of the final, although the holdout did not show the
    /// two to be tied.
    pub(super) winner_was_rejected: bool,
    pub(super) confirmations: Vec<Confirmation>,
}

/// Runs the final at one scale, and confirms its winner on the held-out measurements and datasets.
/// Returns `None` if no candidate works at the scale.
pub(super) fn choose(
    session: &mut Session<'_>,
    ratings: &mut Ratings,
    finalists: &mut Vec<usize>,
    thresholds: Thresholds,
    limit: Cost,
) -> Result<Option<Choice>, Stopped> {
    let (space, scale) = (session.space(), ratings.scale());
    // This repeats only if the winner or the baseline fails during the confirmation.
    loop {
        let final_limit = session.spending().share(limit, FINAL_SHARE);
        let winner = pick_winner(session, ratings, finalists, thresholds.tie_pct, final_limit)?;
        let Some(winner) = winner else {
            return Ok(None);
        };
        let working = ratings.working(session.eligibility());
        let baseline = working.first().copied().unwrap_or(winner);
        let gain_pct = thresholds.gain_pct;
        if let Some(confirmations) = confirm(session, scale, winner, baseline, limit)? {
            let choice = decide(space, scale, winner, baseline, confirmations, gain_pct);
            return Ok(Some(choice));
        }
    }
}

/// Measures the winner against the baseline on each part of the holdout that applies to a searched
/// scale, and records the verdicts. Returns `None` if either candidate stops being eligible.
fn confirm(
    session: &mut Session<'_>,
    scale: usize,
    winner: usize,
    baseline: usize,
    limit: Cost,
) -> Result<Option<Vec<Confirmation>>, Stopped> {
    let space = session.space();
    let mut holdouts = Vec::new();
    for part in space.settings.holdout.parts() {
        holdouts.push(match part {
            HoldoutPart::Measurements => (HoldoutKind::Measurements, space.fresh_datasets()),
            HoldoutPart::Datasets(range) => {
                (HoldoutKind::Datasets, Datasets::Reserved(range.clone()))
            }
            HoldoutPart::Shape(_) | HoldoutPart::Workload { .. } => continue,
        });
    }

    let mut confirmations = Vec::new();
    for (done, (holdout, datasets)) in holdouts.iter().enumerate() {
        let share = session.spending().equal_share(limit, holdouts.len() - done);
        let comparison = compare(session, scale, winner, baseline, datasets, share)?;
        if !session.eligibility().allows_all(&[winner, baseline], scale) {
            return Ok(None);
        }
        if winner != baseline {
            let subject = Subject {
                holdout: *holdout,
                name: &space.scales[scale],
                candidate: Some(winner),
                baseline,
            };
            let confirmation = verdict(session, subject, &comparison);
            session.record(TuningStep::Confirmation(confirmation.clone()))?;
            confirmations.push(confirmation);
        }
    }
    Ok(Some(confirmations))
}

/// Chooses between the winner and the baseline.
///
/// The winner is kept if there are no verdicts. It is also kept if no verdict finds it slower, and
/// either one finds it faster or it has a better secondary metric.
fn decide(
    space: &SearchSpace,
    scale: usize,
    winner: usize,
    baseline: usize,
    confirmations: Vec<Confirmation>,
    gain_pct: f64,
) -> Choice {
    let (mut is_faster, mut is_slower, mut is_tied) = (false, false, true);
    for confirmation in &confirmations {
        is_faster |= confirmation.decision == Decision::Faster;
        is_slower |= confirmation.decision == Decision::Slower;
        is_tied &= confirmation
            .delta_pct
            .is_some_and(|delta| delta.abs() <= gain_pct);
    }
    let secondary = |candidate| space.secondary(candidate, scale).unwrap_or(f64::INFINITY);
    let has_better_secondary = secondary(winner) < secondary(baseline);
    let keeps_winner =
        confirmations.is_empty() || (!is_slower && (is_faster || has_better_secondary));
    Choice {
        candidate: if keeps_winner { winner } else { baseline },
        baseline,
        winner_was_rejected: !keeps_winner && !is_tied,
        confirmations,
    }
}
