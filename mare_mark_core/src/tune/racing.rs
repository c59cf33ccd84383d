//! Racing, the second stage at a scale: repeatedly drops the slower candidates and times the rest
//! again, until only the finalists are left. The method is also known as successive halving.

use super::{
    candidate_set::CandidateSet,
    exploration::rate_all,
    ratings::{Ratings, to_standings},
    round::Stopped,
    search_space::SearchSpace,
    session::Session,
    spending::Cost,
};
use crate::{
    generator::Rng,
    model::{Elimination, TuningStage},
    policy::{pareto_front, select},
};

/// After a single round, a candidate is clearly slower if it takes this many times as long as the
/// fastest.
pub(super) const CUTOFF_AFTER_ONE_ROUND: f64 = 2.0;

/// The same ratio once the candidates have been timed in several rounds.
const CUTOFF_AFTER_MORE_ROUNDS: f64 = 1.25;

/// Ratings are less precise during racing than in the final. A candidate that misses a tie by up to
/// this many percent may therefore still turn out to tie.
const TIE_MARGIN_PCT: f64 = 5.0;

/// Narrows the working candidates down to the finalists, and returns those, most promising first.
///
/// Times within `tie_pct` percent of the fastest count as a tie.
pub(super) fn race(
    session: &mut Session<'_>,
    ratings: &mut Ratings,
    tie_pct: f64,
    rng: &mut Rng,
    limit: Cost,
) -> Result<Vec<usize>, Stopped> {
    let (scale, budget) = (ratings.scale(), session.space().settings.budget);
    let blocks = budget.exploration_samples;
    let start = session.begin_stage(TuningStage::Racing, scale);
    let mut remaining = ratings.working(session.eligibility());
    let entered = remaining.len();
    for pass in 0.. {
        // In later passes the candidates are closer, so it takes more rounds to tell them apart.
        let (cutoff, rounds) = match pass {
            0 => (CUTOFF_AFTER_ONE_ROUND, 2),
            _ => (CUTOFF_AFTER_MORE_ROUNDS, 3),
        };
        let eligible = session.eligibility().filter(&remaining, scale);
        let mut kept = contenders(session.space(), ratings, &eligible, tie_pct, cutoff);
        // The first pass has only the one round of screening to go on. That may be an outlier, so
        // the pass does not halve. Later passes have at least three rounds, whose median ignores an
        // outlier.
        if pass > 0 {
            kept.truncate(budget.finalists.max(remaining.len() / 2));
        }
        // All the later passes together cost about twice as much as this one.
        while kept.len() > budget.finalists
            && !session
                .spending()
                .can_afford(scale, &kept, blocks, 3 * rounds, limit)
        {
            session.mark_cut_short();
            kept.truncate(budget.finalists.max(kept.len() * 3 / 4));
        }
        session.record_eliminated(scale, Elimination::Outraced, &without(&eligible, &kept))?;
        remaining = kept;
        if remaining.len() <= budget.finalists {
            break;
        }
        for _ in 0..rounds {
            // The most promising candidate stays first, which makes it the anchor of every round.
            rng.shuffle(&mut remaining[1..]);
            rate_all(session, ratings, &remaining, blocks, limit)?;
        }
    }
    session.end_stage(start, entered)?;
    Ok(remaining)
}

/// Those of `candidates` that are not clearly slower than the fastest, most promising first.
///
/// A candidate is clearly slower if it takes over `cutoff` times as long as a tie allows. The
/// result alternates between the candidates that would win a tie on the secondary metric and the
/// fastest ones. If many candidates are almost equally fast, an order by time alone would lose the
/// former.
#[inline(never)]
pub(super) fn contenders(
    space: &SearchSpace,
    ratings: &Ratings,
    candidates: &[usize],
    tie_pct: f64,
    cutoff: f64,
) -> Vec<usize> {
    let ranked = ratings.rank(candidates);
    let Some(fastest) = ranked.first() else {
        return Vec::new();
    };
    let slower_by = |percent: f64| fastest.log_ns + (percent / 100.0).ln_1p();
    let count_up_to = |log_ns: f64| ranked.partition_point(|rated| rated.log_ns <= log_ns);
    let kept = count_up_to(slower_by(tie_pct) + cutoff.ln());
    let may_tie = count_up_to(slower_by(tie_pct + TIE_MARGIN_PCT)).min(kept);

    // This list is taken from its end: first the winner of the tie, then the Pareto front from the
    // best secondary metric to the worst.
    let standings = to_standings(space, ratings.scale(), &ranked[..may_tie]);
    let mut tie_winners = pareto_front(&standings);
    if let Some(winner) = select(&standings, tie_pct).filter(|it| it.secondary.is_some()) {
        tie_winners.push(winner);
    }

    let (mut contenders, mut seen) = (Vec::new(), CandidateSet::default());
    let mut add = |candidate| {
        if seen.insert(candidate) {
            contenders.push(candidate);
        }
    };
    for rated in &ranked[..kept] {
        let tie_winner = tie_winners.pop();
        if let Some(candidate) = tie_winner.and_then(|it| space.index_of(&it.candidate)) {
            add(candidate);
        }
        add(rated.candidate);
    }
    contenders
}

/// Those of `candidates` that are not in `excluded`, in the same order.
fn without(candidates: &[usize], excluded: &[usize]) -> Vec<usize> {
    let (mut rest, mut excluded_set) = (Vec::new(), CandidateSet::default());
    excluded_set.insert_all(excluded);
    for &candidate in candidates {
        if !excluded_set.contains(candidate) {
            rest.push(candidate);
        }
    }
    rest
}
