//! The final, the third stage at a scale: times the finalists in new rounds and picks the winner.

use super::{
    exploration::rate_all,
    racing::{CUTOFF_AFTER_ONE_ROUND, contenders},
    ratings::{Ratings, to_standings},
    round::Stopped,
    session::Session,
    spending::Cost,
};
use crate::{model::TuningStage, policy::select};

/// Returns the winner among `finalists`, or `None` if no candidate works at this scale.
///
/// The winner is selected on the new rounds alone, and their result replaces the ratings of the
/// finalists. If the budget allows no new round, it is selected on the existing ratings. If a
/// finalist fails, new `finalists` are picked and the final starts again.
pub(super) fn pick_winner(
    session: &mut Session<'_>,
    ratings: &mut Ratings,
    finalists: &mut Vec<usize>,
    tie_pct: f64,
    limit: Cost,
) -> Result<Option<usize>, Stopped> {
    let (space, scale) = (session.space(), ratings.scale());
    let final_ratings = loop {
        if !session.eligibility().allows_all(finalists, scale) {
            // Other candidates may have been dropped only because of the one that has since failed,
            // so all the working ones are considered again.
            let working = ratings.working(session.eligibility());
            *finalists = contenders(space, ratings, &working, tie_pct, CUTOFF_AFTER_ONE_ROUND);
            finalists.truncate(space.settings.budget.finalists);
        }
        let final_ratings = rate_finalists(session, scale, finalists, limit)?;
        if session.eligibility().allows_all(finalists, scale) {
            break final_ratings;
        }
    };
    if finalists.iter().all(|&it| final_ratings.is_rated(it)) {
        ratings.replace(finalists, &final_ratings);
    }
    let standings = to_standings(space, scale, &ratings.rank(finalists));
    Ok(select(&standings, tie_pct).and_then(|winner| space.index_of(&winner.candidate)))
}

/// Rates the finalists on new rounds only. A single finalist is not measured.
fn rate_finalists(
    session: &mut Session<'_>,
    scale: usize,
    finalists: &[usize],
    limit: Cost,
) -> Result<Ratings, Stopped> {
    let mut ratings = Ratings::new(scale);
    if finalists.len() > 1 {
        let start = session.begin_stage(TuningStage::Final, scale);
        let rounds = session.space().settings.budget.confirmation_samples;
        for done in 0..rounds {
            let spending = session.spending();
            let blocks = spending.affordable_blocks(scale, finalists, rounds - done, limit);
            if !rate_all(session, &mut ratings, finalists, blocks, limit)? {
                break;
            }
        }
        session.end_stage(start, finalists.len())?;
    }
    Ok(ratings)
}
