//! Turns the choices at the searched scales into one policy. Nothing here measures.

use super::{choice::SearchedScale, eligibility::Eligibility, search_space::SearchSpace};
use crate::model::{Front, Policy, Winner};

/// The chosen candidate at each searched scale that has one.
#[inline(never)]
pub(super) fn winners(space: &SearchSpace, searched: &[SearchedScale]) -> Vec<Winner> {
    let mut winners = Vec::new();
    for scale in searched {
        if let Some(choice) = &scale.choice {
            let label = &space.scales[scale.ratings.scale()];
            winners.push(Winner::new(label, &space.ids[choice.candidate]));
        }
    }
    winners
}

/// The policy that the choices support. `was_cut_short` says whether the budget ended any stage
/// early.
pub(super) fn build_policy(
    eligibility: &Eligibility<'_>,
    searched: &[SearchedScale],
    was_cut_short: bool,
) -> Policy {
    let space = eligibility.space;
    for scale in searched {
        let scale = scale.ratings.scale();
        if !(0..space.ids.len()).any(|candidate| space.fits_workspace(candidate, scale)) {
            let label = &space.scales[scale];
            return Policy::Fallback {
                choice: None,
                reason: format!("no candidate fits the workspace limit at {label}"),
            };
        }
    }

    let winners = winners(space, searched);
    if winners.is_empty() && was_cut_short {
        let reason = "the budget ran out before a candidate was timed";
        return fallback(eligibility, searched, reason);
    }
    if space.settings.objective.pareto {
        let mut fronts = Vec::new();
        for scale in searched {
            if scale.choice.is_some() {
                let winner = winners[fronts.len()].clone();
                fronts.push(Front::new(winner, &scale.ratings.standings(eligibility)));
            }
        }
        return Policy::from_fronts(fronts);
    }

    let (mut has_rejected_winner, mut has_only_baselines) = (false, true);
    for scale in searched {
        if let Some(choice) = &scale.choice {
            has_rejected_winner |= choice.winner_was_rejected;
            has_only_baselines &= choice.candidate == choice.baseline;
        }
    }
    let policy = Policy::from_winners(&winners);
    // A fallback names a single candidate, so it cannot be used if the baseline differs between
    // scales. The policy is then not global.
    if has_rejected_winner && has_only_baselines && matches!(policy, Policy::Global { .. }) {
        let reason = "the holdout confirmed no gain over the baseline";
        return fallback(eligibility, searched, reason);
    }
    policy
}

/// A policy that uses the [`common_baseline`] everywhere, for the given reason.
#[inline(never)]
pub(super) fn fallback(
    eligibility: &Eligibility<'_>,
    searched: &[SearchedScale],
    reason: &str,
) -> Policy {
    let baseline = common_baseline(eligibility, searched);
    Policy::Fallback {
        choice: baseline.map(|candidate| eligibility.space.ids[candidate].clone()),
        reason: reason.to_owned(),
    }
}

/// The first candidate that can be used at all scales.
///
/// It must be known to work at each searched scale, apart from those where no candidate works. It
/// must also still be eligible at each held-out scale.
#[inline(never)]
pub(super) fn common_baseline(
    eligibility: &Eligibility<'_>,
    searched: &[SearchedScale],
) -> Option<usize> {
    let mut common: Option<Vec<usize>> = None;
    for SearchedScale { ratings, .. } in searched {
        let working = ratings.working(eligibility);
        if !working.is_empty() {
            let candidates = common.get_or_insert(working);
            candidates
                .retain(|&it| ratings.is_rated(it) && eligibility.allows(it, ratings.scale()));
        }
    }
    let mut common = common?;
    for scale in 0..eligibility.space.scales.len() {
        if !searched.iter().any(|it| it.ratings.scale() == scale) {
            common = eligibility.filter(&common, scale);
        }
    }
    common.first().copied()
}
