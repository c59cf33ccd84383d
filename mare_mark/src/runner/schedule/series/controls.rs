//! Control measurements that follow the blocks of each round, and that qualify its times.
//!
//! One control times an empty loop, to show whether a very fast benchmark measures anything at all.
//! The other times each participant alone, to show whether interleaving slows it down. The ratio of its
//! interleaved time to its time alone is called its *penalty*.
//!
//! A shared machine changes speed too much for a single measurement during exploration to answer either
//! question. Controls that run next to each round see the same changes as the round does.

use crate::analysis::interleaving_message;
use crate::event::Sink;
use crate::model::NoticeKind;
use crate::runner::schedule::batches::{BatchPlan, MIN_REPORTED_PENALTY, Samples};
use crate::runner::schedule::participants::{Participant, StepError, record_notice};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchRequest;
use crate::stats;
use std::io;
use std::time::Duration;

/// The empty loop is timed only if some call is faster than this.
const NEAR_EMPTY_LOOP_NS: f64 = 20.0;
/// How long a participant runs alone. Branch predictors and the operating system's scheduler keep
/// adapting to a loop for many milliseconds.
const SOLO_RUN_TIME: Duration = Duration::from_millis(20);
/// A run alone takes at most a benchmark's budget divided by this.
const SOLO_RUN_BUDGET_DIVISOR: u32 = 50;
/// How many batches are timed at the end of a run alone.
const SOLO_BATCHES: usize = 3;
/// Each of those batches has the run's calls divided by this. A batch as short as a normal one would
/// have the same start-up cost, and so would hide it. For example, a call that wakes a thread is slower
/// as the first call of a batch than as the tenth.
const SOLO_BATCH_DIVISOR: u64 = 20;
/// The most runs alone for one participant in a series. They take time away from measuring.
const MAX_SOLO_RUNS: usize = 7;
/// The least time used in a ratio, which keeps it finite for a function that reports no time.
const MIN_NS: f64 = 1e-3;
/// A ratio up to this is evidence against a penalty.
const NO_PENALTY_RATIO: f64 = 1.01;

/// What the controls of one series found.
#[derive(Default)]
pub struct Controls {
    /// The nanoseconds per iteration of the empty loop, once for each round that timed it.
    empty_loop_times: Vec<f64>,
    /// For each participant that ran alone, its ratio in each of those rounds.
    ratios: Vec<(Participant, Vec<f64>)>,
}

impl Controls {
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
        if plans.len() < 2 || case.plan.threads.is_some() {
            return Ok(());
        }
        let run_time = SOLO_RUN_TIME.min(case.limits.budget() / SOLO_RUN_BUDGET_DIVISOR);
        let run_ns = run_time.as_nanos() as f64;
        for plan in plans.iter().filter(|plan| plan.participant.is_current()) {
            let is_too_slow = plan.call_wall_ns * (2 * SOLO_BATCHES) as f64 > run_ns;
            // Exploration has already recorded the penalty of a plan that has one.
            if is_too_slow || plan.interleaving_penalty.is_some() {
                continue;
            }
            let ratios = self.ratios_of(plan.participant);
            if ratios.len() >= MAX_SOLO_RUNS || rules_out_penalty(ratios) {
                continue;
            }
            let all = samples.of(plan.participant).unwrap_or_default().iter();
            let of_this_round = all.rev().take_while(|it| it.round == Some(workers.round));
            let interleaved: Vec<f64> = of_this_round.map(|sample| sample.ns).collect();
            let alone = time_alone(workers, plan, run_ns)?;
            if let Some((interleaved, alone)) =
                stats::median(&interleaved).zip(stats::median(&alone))
            {
                ratios.push(interleaved.max(MIN_NS) / alone.max(MIN_NS));
            }
        }
        Ok(())
    }

    /// Returns the median time of the empty loop, if it was measured.
    pub fn empty_loop_ns(&self) -> Option<f64> {
        stats::median(&self.empty_loop_times)
    }

    /// Records a notice for each participant that interleaving slowed down.
    pub fn record_penalties(self, case: &ScaledCase<'_>, sink: &mut dyn Sink) -> io::Result<()> {
        for (participant, ratios) in self.ratios {
            if let Some(penalty) = penalty(&ratios) {
                let message = interleaving_message(penalty);
                record_notice(
                    sink,
                    case,
                    Some(participant),
                    NoticeKind::Sensitive,
                    &message,
                )?;
            }
        }
        Ok(())
    }

    fn ratios_of(&mut self, participant: Participant) -> &mut Vec<f64> {
        let known = self.ratios.iter().position(|entry| entry.0 == participant);
        let index = known.unwrap_or(self.ratios.len());
        if known.is_none() {
            self.ratios.push((participant, Vec::new()));
        }
        &mut self.ratios[index].1
    }
}

/// Runs one participant for about `run_ns`, and returns the nanoseconds per call of its last batches.
fn time_alone(
    workers: &mut RoundWorkers<'_>,
    plan: &BatchPlan,
    run_ns: f64,
) -> Result<[f64; SOLO_BATCHES], StepError> {
    let calls = (run_ns / plan.call_wall_ns.max(0.1)) as u64;
    let iterations = plan.iterations * (calls / SOLO_BATCH_DIVISOR / plan.iterations).max(1);
    // Most of the run is the warm-up of the first batch.
    let untimed_calls = calls.saturating_sub(SOLO_BATCHES as u64 * iterations);
    let mut request = BatchRequest {
        warmup: plan.warmup.max(untimed_calls),
        iterations,
        ..plan.request(0)
    };
    let mut call_times = [0.0; SOLO_BATCHES];
    for call_ns in &mut call_times {
        *call_ns = workers.time(plan.participant, request)?.ns as f64 / iterations as f64;
        request.warmup = plan.warmup;
    }
    Ok(call_times)
}

fn rules_out_penalty(ratios: &[f64]) -> bool {
    ratios.iter().filter(|&&it| it <= NO_PENALTY_RATIO).count() >= 2
}

/// Returns the penalty that the ratios show, if it is large enough to report. Three or four ratios must
/// all be that large. Of five or more, only the median must be, as long as they do not rule it out.
fn penalty(ratios: &[f64]) -> Option<f64> {
    let is_consistent = match ratios.len() {
        ..3 => false,
        3..5 => ratios.iter().all(|&ratio| ratio > MIN_REPORTED_PENALTY),
        5.. => !rules_out_penalty(ratios),
    };
    stats::median(ratios).filter(|&median| is_consistent && median > MIN_REPORTED_PENALTY)
}

#[cfg(test)]
mod tests {
    use super::penalty;

    #[test]
    fn a_penalty_needs_three_clear_excesses_or_five_that_mostly_agree() {
        assert_eq!(penalty(&[1.5, 1.5]), None);
        assert_eq!(penalty(&[1.5, 1.2, 1.1]), Some(1.2));
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.03]), None);
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.03, 0.9]), Some(1.1));
        assert_eq!(penalty(&[1.5, 1.2, 1.1, 1.0, 0.9]), None);
    }
}
