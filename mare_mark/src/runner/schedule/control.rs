//! Controls that follow each round's blocks: the empty loop, and each side alone.
//!
//! A shared machine's speed wanders too far for one look in exploration to say whether a time is at the floor or a few
//! percent off its time alone. Measured beside every round, the controls wander with it.

use super::RunError;
use super::crew::Crew;
use super::pace::Pace;
use super::series::Evidence;
use super::trial::{Halt, Side, Trial};
use super::warmup::NOTABLE;
use crate::analysis::interleaving_message;
use crate::model::NoticeKind;
use crate::runner::wire::BatchRequest;
use crate::stats;
use std::collections::BTreeMap;
use std::time::Duration;

/// Nothing slower than this is near the floor.
const NEAR_FLOOR_NS: f64 = 20.0;
/// How long a side runs alone, and the most of its budget that this may take. Predictors and the scheduler go on
/// adapting to a loop for many milliseconds.
const SOLO: (Duration, u32) = (Duration::from_millis(20), 50);
/// How many batches are timed at the end of a solo run.
const SOLO_BATCHES: usize = 3;
/// Each takes this share of the run. One as short as a block's would pay, like those, for starting:
/// a call that wakes a thread is slower as the first of a batch than as the tenth.
const TIMED_SHARE: u64 = 20;
/// How many solo runs a side can have. They take their time from the evidence, so they end once it is cleared.
const MAX_SOLOS: usize = 7;
/// Keeps a ratio finite for a function that reports no time at all.
const MIN_NS: f64 = 1e-3;
/// A ratio up to this is no sign of a penalty.
const LEVEL: f64 = 1.01;

/// Whether these ratios of the time between the others to the time alone rule a penalty out.
fn is_cleared(ratios: &[f64]) -> bool {
    ratios.iter().filter(|&&ratio| ratio <= LEVEL).count() >= 2
}

/// The penalty that they show. Of fewer than five, each must be notable.
fn penalty(ratios: &[f64]) -> Option<f64> {
    let is_usual = match ratios.len() {
        ..3 => false,
        3..5 => ratios.iter().all(|&ratio| ratio > NOTABLE),
        5.. => !is_cleared(ratios),
    };
    stats::median(ratios).filter(|&penalty| is_usual && penalty > NOTABLE)
}

/// What the controls of a series found.
#[derive(Default)]
pub(super) struct Controls {
    floors: Vec<f64>,
    /// Each side's time between the others over its time alone.
    penalties: BTreeMap<Side, Vec<f64>>,
}

impl Controls {
    pub fn floor_ns(&self) -> Option<f64> {
        stats::median(&self.floors)
    }
}

impl<'l> Trial<'_, '_, 'l> {
    /// Runs the controls, right after the blocks that ended `evidence`.
    pub fn control(
        &mut self,
        crew: &mut Crew<'l>,
        paces: &[Pace],
        evidence: &Evidence,
        controls: &mut Controls,
    ) -> Result<(), Halt> {
        if paces.iter().any(|pace| pace.ns < NEAR_FLOOR_NS) {
            controls.floors.push(self.floor(crew)?.loop_ns);
        }
        let solo_ns = SOLO.0.min(self.limits.budget() / SOLO.1).as_nanos() as f64;
        let fits = |pace: &Pace| pace.wall_ns * (2 * SOLO_BATCHES) as f64 <= solo_ns;
        let can_tell = |pace: &&Pace| pace.side.build == 0 && pace.penalty.is_none() && fits(pace);
        let is_interleaved = paces.len() > 1 && self.plan.threads.is_none();
        for pace in paces.iter().filter(can_tell).filter(|_| is_interleaved) {
            let ratios = controls.penalties.entry(pace.side).or_default();
            if ratios.len() >= MAX_SOLOS || is_cleared(ratios) {
                continue;
            }
            let round = evidence[&pace.side]
                .iter()
                .rev()
                .take_while(|sample| sample.round == Some(crew.round));
            let between: Vec<f64> = round.map(|sample| sample.ns).collect();
            let calls = (solo_ns / pace.wall_ns.max(0.1)) as u64;
            let iterations = pace.iterations * (calls / TIMED_SHARE / pace.iterations).max(1);
            let mut warmup = pace
                .warmup
                .max(calls.saturating_sub(SOLO_BATCHES as u64 * iterations));
            let mut alone = [0.0; SOLO_BATCHES];
            for ns in &mut alone {
                let timed = self.time(
                    crew,
                    pace.side,
                    BatchRequest {
                        warmup,
                        iterations,
                        ..pace.calls(0)
                    },
                )?;
                (*ns, warmup) = (timed.ns as f64 / iterations as f64, pace.warmup);
            }
            let medians = stats::median(&between).zip(stats::median(&alone));
            ratios.extend(medians.map(|(between, alone)| between.max(MIN_NS) / alone.max(MIN_NS)));
        }
        Ok(())
    }

    /// Flags each side that was notably slower between the others, and at least somewhat so in most rounds.
    pub fn report_controls(&mut self, controls: &Controls) -> Result<(), RunError> {
        for (&side, ratios) in &controls.penalties {
            if let Some(penalty) = penalty(ratios) {
                self.notice(
                    NoticeKind::Sensitive,
                    Some(side),
                    &interleaving_message(penalty),
                )?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::penalty;

    #[test]
    fn a_flag_takes_three_notable_excesses_or_five_that_mostly_agree() {
        assert_eq!(penalty(&[1.5, 1.5]), None);
        assert_eq!(penalty(&[1.5, 1.2, 1.1]), Some(1.2));
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.03]), None);
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.03, 0.9]), Some(1.1));
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.0, 0.9]), None);
    }
}
