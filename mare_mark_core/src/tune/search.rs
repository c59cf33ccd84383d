//! Runs a whole search: calls its steps in order, and divides the budget among them.
//!
//! At each scale, *screening* times many candidates roughly, and *racing* drops the slower ones until
//! a few finalists remain. One finalist is then chosen. The choices make up a policy, which is checked
//! on the scales that were held out from the search.

use super::{
    choice::{SearchedScale, choose},
    held_out_scales::check_policy,
    policy::{build_policy, fallback, winners},
    racing::race,
    round::{RoundRunner, Stopped},
    screening::screen,
    search_space::SearchSpace,
    session::Session,
    settings::Thresholds,
    spending::Cost,
};
use crate::{
    analysis::EstimateSettings,
    generator::{Rng, derive_seed},
    model::{Confirmation, Evidence, OutlierPolicy, Policy, TuningStep},
    stats::Look,
};

/// The share of the budget that screening and racing may use. The rest is for choosing among the
/// finalists and for checking the policy.
const EXPLORATION_SHARE: f64 = 0.6;

/// Screening and racing share a budget at each scale. Screening may use this much of it.
const SCREENING_SHARE: f64 = 0.65;

/// The settings that a search takes from the run.
#[derive(Clone, Copy)]
pub(crate) struct SearchDefaults {
    pub(crate) seed: u64,
    pub(crate) outliers: OutlierPolicy,
    /// The threshold to use if the objective sets none.
    pub(crate) threshold_pct: f64,
    /// The time limit to use if the budget sets none. It may be infinite.
    pub(crate) seconds: f64,
}

/// Tunes one case, and both returns and records the result. It fails only if the run is stopped.
pub(crate) fn search(
    space: &SearchSpace,
    defaults: SearchDefaults,
    runner: &mut dyn RoundRunner,
) -> Result<(Policy, Evidence), Stopped> {
    let thresholds = space.thresholds(defaults.threshold_pct);
    let verdict_settings = EstimateSettings {
        threshold_pct: thresholds.gain_pct,
        outliers: defaults.outliers,
        // The number of a holdout's rounds never depends on their results.
        look: Look::Final,
        seed: defaults.seed,
    };
    let session = &mut Session::new(space, runner, verdict_settings);
    let limit = Cost {
        measurements: space.settings.budget.measurements,
        seconds: space.settings.budget.seconds.unwrap_or(defaults.seconds),
    };

    let exploration_limit = session.spending().share(limit, EXPLORATION_SHARE);
    let mut searched = explore(
        session,
        defaults.seed,
        thresholds.tie_pct,
        exploration_limit,
    )?;

    // A candidate can fail at one scale after it has been chosen at another. The choices that
    // involved it are then made again, and so is the policy.
    let (policy, held_out_confirmations) = loop {
        let failed_before = session.failed_count();
        update_choices(session, &mut searched, thresholds, limit)?;
        if session.failed_count() > failed_before {
            continue;
        }
        let mut policy = build_policy(session.eligibility(), &searched, session.was_cut_short());
        let check = check_policy(session, &searched, &policy, limit)?;
        if session.failed_count() > failed_before {
            continue;
        }
        if let Some(reason) = &check.rejection {
            policy = fallback(session.eligibility(), &searched, reason);
        }
        break (policy, check.confirmations);
    };

    for SearchedScale { ratings, .. } in &searched {
        let standings = ratings.standings(session.eligibility());
        session.record_standings(ratings.scale(), &standings)?;
    }
    let evidence = evidence(session, searched, held_out_confirmations, thresholds);
    session.record(TuningStep::Policy {
        policy: policy.clone(),
        evidence: evidence.clone(),
    })?;
    Ok((policy, evidence))
}

/// Screens and races the candidates at each scale that is not held out.
fn explore(
    session: &mut Session<'_>,
    seed: u64,
    tie_pct: f64,
    limit: Cost,
) -> Result<Vec<SearchedScale>, Stopped> {
    let scales = session.space().searched_scales();
    let mut searched = Vec::new();
    for (done, &scale) in scales.iter().enumerate() {
        let scale_limit = session.spending().equal_share(limit, scales.len() - done);
        let screening_limit = session.spending().share(scale_limit, SCREENING_SHARE);
        // Every scale starts from the same seed, so a random strategy tries the same candidates.
        let rng = &mut Rng::new(derive_seed(seed, "tuning", 0));
        let mut ratings = screen(session, scale, rng, screening_limit)?;
        let finalists = race(session, &mut ratings, tie_pct, rng, scale_limit)?;
        searched.push(SearchedScale {
            ratings,
            finalists,
            choice: None,
        });
    }
    Ok(searched)
}

/// Makes a choice at each scale that has none, or whose chosen candidate or baseline has failed.
fn update_choices(
    session: &mut Session<'_>,
    searched: &mut [SearchedScale],
    thresholds: Thresholds,
    limit: Cost,
) -> Result<(), Stopped> {
    let failed = session.eligibility().failed();
    let mut undecided = Vec::new();
    for (index, scale) in searched.iter().enumerate() {
        match &scale.choice {
            Some(it) if !failed.contains(it.candidate) && !failed.contains(it.baseline) => {}
            _ => undecided.push(index),
        }
    }

    // The held-out scales are measured afterwards, and each needs a share of the budget too.
    let steps = undecided.len() + session.space().settings.holdout.scales().len();
    for (done, &index) in undecided.iter().enumerate() {
        let share = session.spending().equal_share(limit, steps - done);
        let scale = &mut searched[index];
        let (ratings, finalists) = (&mut scale.ratings, &mut scale.finalists);
        scale.choice = choose(session, ratings, finalists, thresholds, share)?;
    }
    Ok(())
}

/// Summarises what the search measured and decided.
fn evidence(
    session: &Session<'_>,
    mut searched: Vec<SearchedScale>,
    mut held_out_confirmations: Vec<Confirmation>,
    thresholds: Thresholds,
) -> Evidence {
    let (space, spent) = (session.space(), session.spending().spent());
    let mut confirmations = Vec::new();
    for scale in &mut searched {
        if let Some(choice) = &mut scale.choice {
            confirmations.append(&mut choice.confirmations);
        }
    }
    confirmations.append(&mut held_out_confirmations);
    Evidence {
        threshold_pct: thresholds.gain_pct,
        secondary: space.secondary_name().cloned(),
        candidates: space.ids.len(),
        tried: session.tried_count(),
        failed: session.failed_count(),
        measurements: spent.measurements,
        seconds: spent.seconds,
        cut_short: session.was_cut_short(),
        winners: winners(space, &searched),
        confirmations,
    }
}
