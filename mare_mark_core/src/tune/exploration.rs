//! Runs exploratory rounds, whose times go into the ratings. Screening, racing and the final all
//! measure this way.

use super::{
    ratings::Ratings,
    round::{MAX_CANDIDATES_PER_ROUND, Round, Stopped},
    session::Session,
    spending::Cost,
};

/// Times `candidates` together in one round, and updates their ratings. Returns whether the budget
/// allowed the round.
#[inline(never)]
pub(super) fn rate_in_one_round(
    session: &mut Session<'_>,
    ratings: &mut Ratings,
    candidates: &[usize],
    blocks: usize,
    limit: Cost,
) -> Result<bool, Stopped> {
    let round = Round {
        scale: ratings.scale(),
        candidates,
        blocks,
        datasets: session.space().fresh_datasets(),
        confirmatory: false,
        extra_seconds: 0.0,
    };
    let Some(timings) = session.measure(&round, limit)? else {
        return Ok(false);
    };
    ratings.add_round(&timings);
    Ok(true)
}

/// Times the eligible ones among `candidates`, in as many rounds of about equal size as it takes,
/// and updates their ratings.
///
/// The first candidate is in every round, so that the rounds can be compared with each other.
/// Returns `false` if the budget did not allow every round, or if fewer than two candidates are
/// eligible.
#[inline(never)]
pub(super) fn rate_all(
    session: &mut Session<'_>,
    ratings: &mut Ratings,
    candidates: &[usize],
    blocks: usize,
    limit: Cost,
) -> Result<bool, Stopped> {
    let scale = ratings.scale();
    let eligible = session.eligibility().filter(candidates, scale);
    let (anchor, others) = match eligible.split_first() {
        Some((&anchor, others)) if !others.is_empty() => (anchor, others),
        _ => return Ok(false),
    };
    let rounds = others.len().div_ceil(MAX_CANDIDATES_PER_ROUND - 1);
    for chunk in others.chunks(others.len().div_ceil(rounds)) {
        // The anchor is left out if it has failed in an earlier one of these rounds.
        let mut in_round = session.eligibility().filter(&[anchor], scale);
        in_round.extend_from_slice(chunk);
        if !rate_in_one_round(session, ratings, &in_round, blocks, limit)? {
            return Ok(false);
        }
    }
    Ok(true)
}
