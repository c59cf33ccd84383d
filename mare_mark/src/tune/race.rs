//! Finds the best candidate at one scale: screening, racing, and a final.

use super::{
    Strategy,
    ratings::Ratings,
    round::{Round, Stopped},
    session::{MAX_CANDIDATES_PER_ROUND, MAX_PER_EVENT, Session, Spend},
};
use crate::{
    generator::Rng,
    model::{Elimination, Standing, TuningStage, TuningStep},
    policy::{pareto_front, select},
};
use std::collections::{BTreeSet, HashSet};

/// How many rated candidates join a heat of new ones. With three, one wild anchor cannot shift the heat.
const ANCHORS: usize = 3;

/// Anchors give way only to a candidate this many times as fast, since each change passes on the newcomer's luck.
const ANCHOR_RATIO: f64 = 1.5;

/// How many times the leader's time makes a clear loser: after one round, and after more.
const LOSING_RATIOS: [f64; 2] = [2.0, 1.25];

/// How far, in percent, a racing time may lie outside a tie that the final would confirm.
const TIE_SLACK_PCT: f64 = 5.0;

/// The share of a race's budget that screening may use.
const SCREENING_SHARE: f64 = 0.65;

/// How many of the best candidates a neighbourhood search moves on from.
const BEAM: usize = 3;

pub(super) struct Race {
    pub(super) scale: usize,
    ratings: Ratings,
    visited: BTreeSet<usize>,
    anchors: Vec<usize>,
    survivors: Vec<usize>,
}

impl Race {
    /// Screens the candidates and races them down to the finalists.
    pub(super) fn run(
        session: &mut Session<'_>,
        scale: usize,
        seed: u64,
        limit: Spend,
    ) -> Result<Self, Stopped> {
        let (ratings, visited) = Default::default();
        let mut race = Self {
            scale,
            ratings,
            visited,
            anchors: Vec::new(),
            survivors: Vec::new(),
        };
        let rng = &mut Rng::new(seed);
        let screening = session.share(limit, SCREENING_SHARE);
        stage(session, scale, TuningStage::Screening, &mut |session| {
            race.screen(session, rng, screening)
        })?;
        stage(session, scale, TuningStage::Racing, &mut |session| {
            race.halve(session, rng, limit)
        })?;
        Ok(race)
    }

    /// The candidates that were timed here and are not out, in their declared order.
    pub(super) fn working(&self, session: &Session<'_>) -> Vec<usize> {
        self.ratings
            .candidates()
            .filter(|&candidate| session.allows(candidate, self.scale))
            .collect()
    }

    pub(super) fn was_timed(&self, candidate: usize) -> bool {
        self.ratings.get(candidate).is_some()
    }

    /// The working candidates, fastest first.
    pub(super) fn standings(&self, session: &Session<'_>) -> Vec<Standing> {
        self.table(session, &self.ratings.rank(&self.working(session)))
    }

    pub(super) fn record_standings(&self, session: &mut Session<'_>) -> Result<(), Stopped> {
        self.standings(session)
            .chunks(MAX_PER_EVENT)
            .try_for_each(|chunk| {
                let scale = session.field.scales[self.scale].clone();
                session.machine.record(TuningStep::Standings {
                    scale,
                    standings: chunk.to_vec(),
                })
            })
    }

    fn table(&self, session: &Session<'_>, ranked: &[(usize, f64)]) -> Vec<Standing> {
        ranked
            .iter()
            .map(|&(candidate, log)| session.standing(candidate, self.scale, log))
            .collect()
    }

    fn screen(
        &mut self,
        session: &mut Session<'_>,
        rng: &mut Rng,
        limit: Spend,
    ) -> Result<usize, Stopped> {
        let field = session.field;
        let (mut order, too_large): (Vec<_>, Vec<_>) = (0..field.ids.len())
            .partition(|&candidate| field.fits_workspace(candidate, self.scale));
        session.eliminate(self.scale, Elimination::Workspace, &too_large)?;

        // The baseline runs alone, which also shows what a round costs before a large one starts.
        for &candidate in &order {
            if !self.anchors.is_empty() || !self.visit(session, &[candidate], limit)? {
                break;
            }
        }
        if field.settings.strategy != Strategy::Exhaustive {
            rng.shuffle(&mut order);
        }
        if field.settings.strategy == Strategy::Neighbourhood {
            order.truncate((order.len() / 16).clamp(2, 2 * MAX_CANDIDATES_PER_ROUND));
            while self.visit(session, &order, limit)? {
                let ranked = self.ratings.rank(&self.working(session));
                let mut around = ranked
                    .iter()
                    .take(BEAM)
                    .map(|&(best, _)| self.unvisited(session, &field.neighbours(best)));
                let Some(next) = around.find(|next| !next.is_empty()) else {
                    break;
                };
                order = next;
            }
        } else {
            self.visit(session, &order, limit)?;
        }
        Ok(self.visited.len())
    }

    fn unvisited(&self, session: &Session<'_>, candidates: &[usize]) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        let is_new = |&c: &usize| {
            !self.visited.contains(&c) && session.allows(c, self.scale) && seen.insert(c)
        };
        candidates.iter().copied().filter(is_new).collect()
    }

    /// Times the new ones among `candidates` beside the anchors. Says whether the budget allowed all of them.
    fn visit(
        &mut self,
        session: &mut Session<'_>,
        candidates: &[usize],
        limit: Spend,
    ) -> Result<bool, Stopped> {
        let budget = session.field.settings.budget;
        let mut waiting = self.unvisited(session, candidates);
        let room = budget.candidates - self.visited.len();
        let all_fit = waiting.len() <= room;
        // Only an exhaustive search promised to try them all.
        session.cut_short |= !all_fit && session.field.settings.strategy == Strategy::Exhaustive;
        waiting.truncate(room);
        waiting.reverse();

        while let Some(first) = waiting.pop() {
            let mut heat = [&self.anchors[..], &[first]].concat();
            while let Some(&next) = waiting
                .last()
                .filter(|_| heat.len() < MAX_CANDIDATES_PER_ROUND)
            {
                if !session.affords(
                    self.scale,
                    &[&heat[..], &[next]].concat(),
                    budget.exploration_samples,
                    1,
                    limit,
                ) {
                    break;
                }
                heat.extend(waiting.pop());
            }
            let failures = session.failed.len();
            if !run_heat(
                session,
                self.scale,
                &mut self.ratings,
                &heat,
                budget.exploration_samples,
                limit,
            )? {
                return Ok(false);
            }
            self.visited.extend(&heat);
            heat.retain(|&candidate| session.allows(candidate, self.scale));
            if session.failed.len() > failures {
                // A crash may have ended the round before the others were timed.
                waiting.extend(heat.iter().filter(|&&candidate| !self.was_timed(candidate)));
            }
            self.anchors.retain(|anchor| heat.contains(anchor));
            let (ranked, anchors) = (self.ratings.rank(&heat), self.ratings.rank(&self.anchors));
            if anchors.len() < ANCHORS
                || anchors[ANCHORS - 1].1 - ranked[ANCHORS - 1].1 > ANCHOR_RATIO.ln()
            {
                self.anchors = ranked
                    .iter()
                    .take(ANCHORS)
                    .map(|&(candidate, _)| candidate)
                    .collect();
            }
        }
        Ok(all_fit)
    }

    /// Drops clear losers and the slower half, and times the rest again, until only finalists are left.
    fn halve(
        &mut self,
        session: &mut Session<'_>,
        rng: &mut Rng,
        limit: Spend,
    ) -> Result<usize, Stopped> {
        let budget = session.field.settings.budget;
        let (blocks, mut racing) = (budget.exploration_samples, self.working(session));
        let entered = racing.len();
        for pass in 0.. {
            // The fewer are left, the closer they are, and the more rounds it takes to part them.
            let rounds = (pass + 2).min(3);
            let mut kept = self.contenders(session, &racing, LOSING_RATIOS[pass.min(1)]);
            // One round can be wild, so it removes only clear losers. With three, the median outvotes it.
            if pass > 0 {
                kept.truncate(budget.finalists.max(racing.len() / 2));
            }
            // The passes after this one cost about twice as much together.
            while kept.len() > budget.finalists
                && !session.affords(self.scale, &kept, blocks, 3 * rounds, limit)
            {
                session.cut_short = true;
                kept.truncate(budget.finalists.max(kept.len() * 3 / 4));
            }
            let stays: HashSet<_> = kept.iter().collect();
            racing.retain(|candidate| {
                !stays.contains(candidate) && session.allows(*candidate, self.scale)
            });
            session.eliminate(self.scale, Elimination::Outraced, &racing)?;
            racing = kept;
            if racing.len() <= budget.finalists {
                break;
            }
            for _ in 0..rounds {
                rng.shuffle(&mut racing[1..]);
                run_heats(
                    session,
                    self.scale,
                    &mut self.ratings,
                    &racing,
                    blocks,
                    limit,
                )?;
            }
        }
        self.survivors = racing;
        Ok(entered)
    }

    /// Those of `candidates` that are not clear losers, most promising first. The fastest alternate with those that
    /// would win a tie, which a ranking by time alone would lose among many near-equals.
    fn contenders(
        &self,
        session: &Session<'_>,
        candidates: &[usize],
        losing_ratio: f64,
    ) -> Vec<usize> {
        let mut ranked = self.ratings.rank(candidates);
        ranked.retain(|&(candidate, _)| session.allows(candidate, self.scale));
        let Some(&(_, best)) = ranked.first() else {
            return Vec::new();
        };
        let within = |percent: f64| best + (percent / 100.0).ln_1p();
        ranked.retain(|&(_, log)| log <= within(session.tie_pct) + losing_ratio.ln());

        let near =
            ranked.partition_point(|&(_, log)| log <= within(session.tie_pct + TIE_SLACK_PCT));
        let table = self.table(session, &ranked[..near]);
        let favourite =
            select(&table, session.tie_pct).filter(|standing| standing.secondary.is_some());
        let mut thrifty = favourite
            .into_iter()
            .chain(pareto_front(&table).into_iter().rev())
            .map(|s| session.field.indices[&s.candidate]);
        let mut seen = BTreeSet::new();
        let alternating = ranked
            .iter()
            .flat_map(|&(fast, _)| [thrifty.next(), Some(fast)])
            .flatten();
        alternating
            .filter(|&candidate| seen.insert(candidate))
            .collect()
    }

    /// Measures the finalists in fresh rounds and selects on those alone, or on the race if the budget allows none.
    pub(super) fn hold_final(
        &mut self,
        session: &mut Session<'_>,
        limit: Spend,
    ) -> Result<Option<usize>, Stopped> {
        let (scale, budget) = (self.scale, session.field.settings.budget);
        if !self
            .survivors
            .iter()
            .all(|&candidate| session.allows(candidate, scale))
        {
            // Others lost to a candidate that has since failed.
            self.survivors = self.contenders(session, &self.working(session), LOSING_RATIOS[0]);
            self.survivors.truncate(budget.finalists);
        }
        let (finalists, mut fresh) = (&self.survivors, Ratings::default());
        if finalists.len() > 1 {
            stage(session, scale, TuningStage::Final, &mut |session| {
                for left in (1..=budget.confirmation_samples).rev() {
                    let blocks = session.blocks_for(scale, finalists, left, limit);
                    if !run_heats(session, scale, &mut fresh, finalists, blocks, limit)? {
                        break;
                    }
                }
                Ok(finalists.len())
            })?;
        }
        if !finalists
            .iter()
            .all(|&candidate| session.allows(candidate, scale))
        {
            return self.hold_final(session, limit);
        }
        if finalists
            .iter()
            .all(|&candidate| fresh.get(candidate).is_some())
        {
            self.ratings.adopt(&fresh);
        }
        let table = self.table(session, &self.ratings.rank(finalists));
        Ok(select(&table, session.tie_pct).map(|winner| session.field.indices[&winner.candidate]))
    }
}

/// Runs `body`, which says how many candidates entered, and records what it spent.
fn stage(
    session: &mut Session<'_>,
    scale: usize,
    stage: TuningStage,
    body: &mut dyn FnMut(&mut Session<'_>) -> Result<usize, Stopped>,
) -> Result<(), Stopped> {
    let (before, was_cut_short) = (session.spent, std::mem::take(&mut session.cut_short));
    let candidates = body(session)?;
    let step = TuningStep::Stage {
        scale: session.field.scales[scale].clone(),
        stage,
        candidates,
        measurements: session.spent.measurements - before.measurements,
        seconds: session.spent.seconds - before.seconds,
        cut_short: session.cut_short,
    };
    session.cut_short |= was_cut_short;
    session.machine.record(step)
}

/// Times each candidate once, in heats of even size that share the first. Says whether the budget allowed all of them.
fn run_heats(
    session: &mut Session<'_>,
    scale: usize,
    ratings: &mut Ratings,
    candidates: &[usize],
    blocks: usize,
    limit: Spend,
) -> Result<bool, Stopped> {
    let working: Vec<_> = candidates
        .iter()
        .copied()
        .filter(|&candidate| session.allows(candidate, scale))
        .collect();
    let [anchor, others @ ..] = &working[..] else {
        return Ok(false);
    };
    let heats = others.len().div_ceil(MAX_CANDIDATES_PER_ROUND - 1).max(1);
    for others in others.chunks(others.len().div_ceil(heats).max(1)) {
        let anchor = Some(*anchor).filter(|&anchor| session.allows(anchor, scale));
        if !run_heat(
            session,
            scale,
            ratings,
            &[anchor.as_slice(), others].concat(),
            blocks,
            limit,
        )? {
            return Ok(false);
        }
    }
    Ok(!others.is_empty())
}

fn run_heat(
    session: &mut Session<'_>,
    scale: usize,
    ratings: &mut Ratings,
    candidates: &[usize],
    blocks: usize,
    limit: Spend,
) -> Result<bool, Stopped> {
    let round = Round {
        scale,
        candidates,
        blocks,
        datasets: session.fresh_datasets(),
        confirmatory: false,
    };
    Ok(session
        .measure(&round, limit)?
        .map(|timings| ratings.add_round(&timings))
        .is_some())
}
