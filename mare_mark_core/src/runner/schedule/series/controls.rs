//! Control measurements that follow the blocks of a round whose workers are alive together.
//!
//! One control times an empty loop, to show whether a very fast benchmark measures anything at all.
//! The other times each participant in a loop of its own, to show whether interleaving changes its
//! time. The ratio of its interleaved time to its time in that loop is called its *penalty*.
//!
//! A shared machine changes speed too much for a single measurement during exploration to answer either
//! question. Controls that run next to each round see the same changes as the round does. The speed may
//! still change during the loop, so a small penalty counts only if interleaved batches just after the
//! loop show it too.

use crate::analysis::Sample;
use crate::model::Schedule;
use crate::runner::schedule::batches::{
    BatchPlan, MIN_CALL_NS, MIN_REPORTED_PENALTY, Samples, block_start, steady_call_ns,
};
use crate::runner::schedule::participants::{Participant, StepError};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::workers::RoundWorkers;
use crate::stats;
use std::time::Duration;

/// The empty loop is timed only if some call is faster than this.
const NEAR_EMPTY_LOOP_NS: f64 = 20.0;
/// How long a participant runs in a loop of its own. Branch predictors and the operating system's
/// scheduler keep adapting to a loop for many milliseconds.
const SOLO_RUN_TIME: Duration = Duration::from_millis(20);
/// Such a run takes at most a benchmark's budget divided by this.
const SOLO_RUN_BUDGET_DIVISOR: u32 = 50;
/// The most such runs for one participant in a series. They take time away from measuring.
const MAX_SOLO_RUNS: usize = 7;
/// A ratio up to this is evidence against a penalty.
const NO_PENALTY_RATIO: f64 = 1.025;
/// A ratio beyond this factor, in either direction, is large.
const LARGE_RATIO: f64 = 1.25;

/// How many blocks follow a loop that seemed faster than the round's blocks.
const BLOCKS_AFTER_LOOP: usize = 3;

/// A participant's interleaved time divided by its time in one loop of its own.
#[derive(Clone, Copy)]
struct Ratio {
    /// The ratio for the blocks before the loop.
    before: f64,
    /// The lesser of that and the ratio for the blocks after the loop.
    least: f64,
}

/// What the controls of one series found.
#[derive(Default)]
pub struct Controls {
    /// The nanoseconds per iteration of the empty loop, once for each round that timed it.
    empty_loop_times: Vec<f64>,
    /// For each participant that ran in a loop of its own, its ratio in each of those rounds.
    ratios: Vec<(Participant, Vec<Ratio>)>,
    /// The nanoseconds per call in each of those loops, in the order in which they ran.
    loop_times: Vec<(Participant, f64)>,
    /// In the concurrent schedule, the current build's time on the shared core over its time alone.
    sharing_factors: Vec<f64>,
    /// Whether a round could not be run in its schedule.
    has_schedule_failed: bool,
    /// The participants that get no loop of their own.
    left_out: Vec<Participant>,
}

impl Controls {
    /// Gives a participant no loop of its own, because another runs the same code and gets one.
    pub fn leave_out(&mut self, participant: Participant) {
        self.left_out.push(participant);
    }

    /// Runs the controls. Call it right after the round's blocks were added to `samples`.
    pub fn measure(
        &mut self,
        workers: &mut RoundWorkers<'_>,
        plans: &[BatchPlan],
        samples: &Samples,
    ) -> Result<(), StepError> {
        if plans.iter().any(|plan| plan.call_ns < NEAR_EMPTY_LOOP_NS) {
            let overhead = workers.all[0].measure_overhead()?;
            self.empty_loop_times.push(overhead.loop_ns);
        }
        let case = workers.case;
        let run_time = SOLO_RUN_TIME.min(case.limits.budget() / SOLO_RUN_BUDGET_DIVISOR);
        for plan in plans {
            // A long batch is a loop of its own already, and a known penalty needs no more evidence.
            if plan.wall_time() > run_time / 6
                || plan.interleaving_penalty.is_some()
                || !plan.allows_long_runs()
                || self.left_out.contains(&plan.participant)
            {
                continue;
            }
            // Only other participants cause a small penalty, and it is mostly the same in both builds.
            let is_small_penalty_sought = workers.is_compared && plan.participant.is_current();
            let ratios = self.ratios_of(plan.participant);
            let is_open = is_consistently_large(ratios)
                || (is_small_penalty_sought && !rules_out_small_penalty(ratios));
            if !is_open || ratios.len() >= MAX_SOLO_RUNS {
                continue;
            }
            let all = samples.of(plan.participant).unwrap_or_default().iter();
            let of_this_round = all.rev().take_while(|it| it.round == Some(workers.round));
            let interleaved: Vec<f64> = of_this_round.map(Sample::clock_ns).collect();
            let solo_ns = steady_call_ns(workers, plan, run_time)?;
            if let Some(interleaved_ns) = stats::median(&interleaved) {
                let before = interleaved_ns.max(MIN_CALL_NS) / solo_ns;
                let mut least = before;
                if before > NO_PENALTY_RATIO {
                    least = least.min(interleaved_call_ns(workers, plans, plan)? / solo_ns);
                }
                ratios.push(Ratio { before, least });
            }
            self.loop_times.push((plan.participant, solo_ns));
        }
        Ok(())
    }

    /// Adds the nanoseconds per call that a participant took on a shared core, and then alone. A small
    /// difference is no penalty, because it is the same in both builds and is divided out.
    pub fn add_concurrent(&mut self, participant: Participant, shared_ns: f64, alone_ns: f64) {
        let before = shared_ns / alone_ns;
        self.sharing_factors.push(before);
        self.ratios_of(participant)
            .push(Ratio { before, least: 1.0 });
    }

    /// Returns by how much sharing a core slowed the batches of a concurrent series.
    pub fn sharing_factor(&self) -> Option<f64> {
        stats::median(&self.sharing_factors)
    }

    /// Notes that a round could not be run in its schedule.
    pub fn rule_out_schedule(&mut self) {
        self.has_schedule_failed = true;
    }

    /// Returns whether the series must start again in the exclusive schedule. A penalty is no reason
    /// for that if the user chose the schedule.
    pub fn rules_out(&self, schedule: Schedule, case: &ScaledCase<'_>) -> bool {
        let is_chosen = case.protocol.schedule == Some(schedule);
        self.has_schedule_failed || (!is_chosen && self.penalties().next().is_some())
    }

    /// Returns the median time of the empty loop, if it was measured.
    pub fn empty_loop_ns(&self) -> Option<f64> {
        stats::median(&self.empty_loop_times)
    }

    /// Returns each participant whose time interleaving has been shown to change, with its penalty.
    pub fn penalties(&self) -> impl Iterator<Item = (Participant, f64)> {
        let all = self.ratios.iter();
        all.filter_map(|(participant, ratios)| Some((*participant, penalty(ratios)?)))
    }

    /// Returns the nanoseconds per call of each loop that a participant ran on its own, oldest first.
    pub fn into_loop_times(self) -> Vec<(Participant, f64)> {
        self.loop_times
    }

    /// Returns whether a participant has so far always been much slower in its long loop. Its calls may
    /// then cost far more than its plan expects.
    pub fn suspects_slower_loop(&self) -> bool {
        let mut all = self.ratios.iter();
        all.any(|(_, ratios)| !ratios.is_empty() && are_all_far_below_one(ratios))
    }

    fn ratios_of(&mut self, participant: Participant) -> &mut Vec<Ratio> {
        let known = self.ratios.iter().position(|entry| entry.0 == participant);
        let index = known.unwrap_or(self.ratios.len());
        if known.is_none() {
            self.ratios.push((participant, Vec::new()));
        }
        &mut self.ratios[index].1
    }
}

/// Runs a few blocks that are not recorded, and returns the median nanoseconds per call of `own`.
fn interleaved_call_ns(
    workers: &mut RoundWorkers<'_>,
    plans: &[BatchPlan],
    own: &BatchPlan,
) -> Result<f64, StepError> {
    let mut call_times = Vec::new();
    for block in 0..BLOCKS_AFTER_LOOP {
        let start = block_start(workers, plans, block);
        for other in plans.iter().filter(|it| it.participant != own.participant) {
            workers.time(other.participant, other.request(start))?;
        }
        let time = workers.time(own.participant, own.request(start))?;
        call_times.push(time.ns as f64 / own.iterations as f64);
    }
    Ok(stats::median(&call_times).unwrap_or(0.0))
}

/// Returns whether all ratios so far are large and on the same side of 1. It is true if there are none.
fn is_consistently_large(ratios: &[Ratio]) -> bool {
    ratios.iter().all(|it| it.before > LARGE_RATIO) || are_all_far_below_one(ratios)
}

fn are_all_far_below_one(ratios: &[Ratio]) -> bool {
    ratios.iter().all(|it| it.before < 1.0 / LARGE_RATIO)
}

fn rules_out_small_penalty(ratios: &[Ratio]) -> bool {
    let against = ratios.iter().filter(|it| it.least <= NO_PENALTY_RATIO);
    against.count() >= 2
}

/// Returns the penalty that the ratios show, if it is large enough to act on. Three or four ratios must
/// all be that large. Of five or more, only the median must be, as long as they do not rule it out.
///
/// A participant can also be faster when interleaved, for example if a queue never fills. That is
/// believed only if it is large every time.
fn penalty(ratios: &[Ratio]) -> Option<f64> {
    let median_of = |part: fn(&Ratio) -> f64| {
        stats::median(&ratios.iter().map(part).collect::<Vec<_>>()).filter(|_| ratios.len() >= 3)
    };
    if is_consistently_large(ratios) {
        return median_of(|it| it.before);
    }
    median_of(|it| it.least).filter(|&median| match ratios.len() {
        ..5 => ratios.iter().all(|it| it.least > MIN_REPORTED_PENALTY),
        5.. => median > MIN_REPORTED_PENALTY && !rules_out_small_penalty(ratios),
    })
}

#[cfg(test)]
mod tests {
    use super::Ratio;

    /// Returns the penalty if the blocks after each loop took as long as those before it.
    fn penalty(ratios: &[f64]) -> Option<f64> {
        let ratios = ratios.iter().map(|&before| Ratio {
            before,
            least: before,
        });
        super::penalty(&ratios.collect::<Vec<_>>())
    }

    #[test]
    fn a_small_penalty_is_not_believed_if_it_is_gone_after_the_loop() {
        let ratios = |before| [Ratio { before, least: 1.0 }; 3];
        assert_eq!(super::penalty(&ratios(1.2)), None);
        assert_eq!(super::penalty(&ratios(1.4)), Some(1.4));
    }

    #[test]
    fn a_penalty_needs_three_clear_excesses_or_five_that_mostly_agree() {
        assert_eq!(penalty(&[1.5, 1.5]), None);
        assert_eq!(penalty(&[1.5, 1.2, 1.1]), Some(1.2));
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.03]), None);
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.03, 0.9]), Some(1.1));
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.0, 0.9]), None);
    }

    #[test]
    fn being_faster_when_interleaved_counts_only_if_it_is_always_large() {
        assert_eq!(penalty(&[0.1, 0.5, 0.7]), Some(0.5));
        assert_eq!(penalty(&[0.1, 0.5, 0.9]), None);
        assert_eq!(penalty(&[0.1, 0.5, 2.0]), None);
    }
}
