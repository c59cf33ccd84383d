//! Screening, the first stage at a scale: times once each candidate that the strategy picks.
//!
//! Only a few candidates fit in a round. So each round also includes the *anchors*: fast candidates
//! that already have a rating, and so make the new times comparable with those of earlier rounds.

use super::{
    candidate_set::CandidateSet,
    eligibility::Eligibility,
    exploration::rate_in_one_round,
    ratings::Ratings,
    round::{MAX_CANDIDATES_PER_ROUND, Stopped},
    session::Session,
    settings::Strategy,
    spending::{Cost, Spending},
};
use crate::{
    generator::Rng,
    model::{Elimination, TuningStage},
};

/// How many anchors a round has. With three, one outlier among them cannot shift the whole round.
const ANCHORS: usize = 3;

/// The anchors are replaced only by candidates that are this many times as fast. A new anchor has
/// been timed only once, so each replacement passes its error on to all later ratings.
const MIN_ANCHOR_SPEEDUP: f64 = 1.5;

/// A neighbourhood search looks for unvisited neighbours around this many of the best candidates.
const BEAM_WIDTH: usize = 3;

/// Screens the candidates at `scale`, and returns the ratings of those that were timed.
pub(super) fn screen(
    session: &mut Session<'_>,
    scale: usize,
    rng: &mut Rng,
    limit: Cost,
) -> Result<Ratings, Stopped> {
    let space = session.space();
    let start = session.begin_stage(TuningStage::Screening, scale);
    let (mut candidates, mut too_large) = (Vec::new(), Vec::new());
    for candidate in 0..space.ids.len() {
        if space.fits_workspace(candidate, scale) {
            candidates.push(candidate);
        } else {
            too_large.push(candidate);
        }
    }
    session.record_eliminated(scale, Elimination::Workspace, &too_large)?;

    let mut screening = Screening {
        ratings: Ratings::new(scale),
        visited: CandidateSet::default(),
        anchors: Vec::new(),
        limit,
    };
    // Run the candidates one at a time until one works, which is then the baseline. This also shows
    // what a round costs before a large round starts.
    for &candidate in &candidates {
        if !screening.anchors.is_empty() || !screening.visit(session, &[candidate])? {
            break;
        }
    }
    let strategy = space.settings.strategy;
    if strategy != Strategy::Exhaustive {
        rng.shuffle(&mut candidates);
    }
    if strategy == Strategy::Neighbourhood {
        // Start from a random sixteenth of the space, or about two rounds of it if that is less.
        candidates.truncate((candidates.len() / 16).clamp(2, 2 * MAX_CANDIDATES_PER_ROUND));
        while screening.visit(session, &candidates)? {
            candidates = screening.unvisited_neighbours(session.eligibility());
            if candidates.is_empty() {
                break;
            }
        }
    } else {
        screening.visit(session, &candidates)?;
    }
    session.end_stage(start, screening.visited.len())?;
    Ok(screening.ratings)
}

/// The progress of screening at one scale.
struct Screening {
    ratings: Ratings,
    /// The candidates that have been in a round at this scale.
    visited: CandidateSet,
    anchors: Vec<usize>,
    limit: Cost,
}

impl Screening {
    /// Times those of `candidates` that have not been visited yet. Returns whether the budget
    /// allowed all of them.
    #[inline(never)]
    fn visit(&mut self, session: &mut Session<'_>, candidates: &[usize]) -> Result<bool, Stopped> {
        let (settings, scale) = (&session.space().settings, self.ratings.scale());
        let mut waiting = self.unvisited(session.eligibility(), candidates);
        let room = settings.budget.candidates - self.visited.len();
        let all_fit = waiting.len() <= room;
        // The other strategies are meant to stop at the limit on candidates.
        if !all_fit && settings.strategy == Strategy::Exhaustive {
            session.mark_cut_short();
        }
        waiting.truncate(room);
        waiting.reverse();

        let blocks = settings.budget.exploration_samples;
        while !waiting.is_empty() {
            let in_round = self.fill_round(&mut waiting, blocks, session.spending());
            let failed_before = session.failed_count();
            if !rate_in_one_round(session, &mut self.ratings, &in_round, blocks, self.limit)? {
                return Ok(false);
            }
            self.visited.insert_all(&in_round);
            let eligible = session.eligibility().filter(&in_round, scale);
            if session.failed_count() > failed_before {
                // A crash may have ended the round before the other candidates were timed.
                for &candidate in &eligible {
                    if !self.ratings.is_rated(candidate) {
                        waiting.push(candidate);
                    }
                }
            }
            self.anchors = session.eligibility().filter(&self.anchors, scale);
            self.update_anchors(&eligible);
        }
        Ok(all_fit)
    }

    /// Returns the candidates of the next round: the anchors, and then candidates taken from the
    /// end of `waiting`. It takes at least one, and more while the round has room and is
    /// affordable.
    fn fill_round(
        &self,
        waiting: &mut Vec<usize>,
        blocks: usize,
        spending: &Spending,
    ) -> Vec<usize> {
        let mut in_round = self.anchors.clone();
        while let Some(&next) = waiting.last() {
            let is_first = in_round.len() == self.anchors.len();
            in_round.push(next);
            let fits = in_round.len() <= MAX_CANDIDATES_PER_ROUND
                && spending.can_afford(self.ratings.scale(), &in_round, blocks, 1, self.limit);
            if !is_first && !fits {
                in_round.pop();
                break;
            }
            waiting.pop();
        }
        in_round
    }

    /// Makes the fastest candidates of a round the anchors, if there are too few anchors or if
    /// those candidates are much faster. `in_round` includes the current anchors.
    fn update_anchors(&mut self, in_round: &[usize]) {
        let (ranked, anchors) = (
            self.ratings.rank(in_round),
            self.ratings.rank(&self.anchors),
        );
        let last = ANCHORS - 1;
        if anchors.len() < ANCHORS
            || anchors[last].log_ns - ranked[last].log_ns > MIN_ANCHOR_SPEEDUP.ln()
        {
            self.anchors.clear();
            for rated in ranked.iter().take(ANCHORS) {
                self.anchors.push(rated.candidate);
            }
        }
    }

    /// The unvisited neighbours of the fastest candidate that has any, among the [`BEAM_WIDTH`]
    /// fastest.
    fn unvisited_neighbours(&self, eligibility: &Eligibility<'_>) -> Vec<usize> {
        let ranked = self.ratings.rank(&self.ratings.working(eligibility));
        for rated in ranked.iter().take(BEAM_WIDTH) {
            let neighbours = eligibility.space.neighbours(rated.candidate);
            let unvisited = self.unvisited(eligibility, &neighbours);
            if !unvisited.is_empty() {
                return unvisited;
            }
        }
        Vec::new()
    }

    /// Those of `candidates` that are eligible and have not been visited, without duplicates.
    #[inline(never)]
    fn unvisited(&self, eligibility: &Eligibility<'_>, candidates: &[usize]) -> Vec<usize> {
        let (mut unvisited, mut seen) = (Vec::new(), CandidateSet::default());
        for &candidate in candidates {
            if !self.visited.contains(candidate)
                && eligibility.allows(candidate, self.ratings.scale())
                && seen.insert(candidate)
            {
                unvisited.push(candidate);
            }
        }
        unvisited
    }
}
