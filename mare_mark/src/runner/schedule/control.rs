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
use crate::analysis::sensitivity;
use crate::model::NoticeKind;
use crate::runner::wire::Calls;
use crate::stats;
use std::collections::BTreeMap;

/// Nothing slower than this is near the floor.
const NEAR_FLOOR_NS: f64 = 20.0;
/// How long a side runs alone before its batch.
const SOLO_NS: f64 = 1_500_000.0;
/// How many rounds have controls.
const MOST_CONTROLS: usize = 16;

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
        let can_tell = |pace: &&Pace| pace.side.build == 0 && pace.penalty.is_none() && pace.wall_ns < SOLO_NS / 2.0;
        let is_interleaved = paces.len() > 1 && self.plan.threads.is_none();
        for pace in paces.iter().filter(can_tell).filter(|_| is_interleaved) {
            let penalties = controls.penalties.entry(pace.side).or_default();
            let latest: Vec<f64> = evidence[&pace.side].iter().rev().take(5).map(|sample| sample.ns).collect();
            if let Some(between) = stats::median(&latest).filter(|_| penalties.len() < MOST_CONTROLS) {
                let warmup = pace.warmup + (SOLO_NS / pace.wall_ns.max(0.1)) as u64;
                let alone = self.time(crew, pace.side, Calls { warmup, ..pace.calls(0) })?.ns as f64;
                penalties.push((between * pace.iterations as f64).max(1.0) / alone.max(1.0));
            }
        }
        Ok(())
    }

    /// Flags each side that was notably slower between the others, and at least somewhat so in most rounds.
    pub fn report_controls(&mut self, controls: &Controls) -> Result<(), RunError> {
        for (&side, penalties) in &controls.penalties {
            let is_usual = penalties.len() >= 5 && stats::quantile(penalties, 0.25).is_some_and(|low| low > 1.01);
            if let Some(penalty) = stats::median(penalties).filter(|&penalty| is_usual && penalty > NOTABLE) {
                self.notice(NoticeKind::Sensitive, Some(side), &sensitivity(penalty))?;
            }
        }
        Ok(())
    }
}
