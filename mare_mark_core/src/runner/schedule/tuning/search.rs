//! Connects the search in `crate::tune` to real workers.

use super::candidate_rounds::CandidateRounds;
use super::steps::{TimedRound, datasets_of_round, probe_pool_size, time_candidates};
use crate::model::{BenchmarkPlan, Event, TuningEvent, TuningStep};
use crate::runner::clock::Clock;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::participants::Participant;
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::workers::DatasetRange;
use crate::tune::{
    self, MAX_CANDIDATES_PER_ROUND, Outcome, Round, RoundResult, RoundRunner, SearchDefaults,
    SearchSpace, Stopped,
};
use std::rc::Rc;
use std::time::Duration;

/// A search gets at least this many seconds for each scale, however small the case's budget is. With
/// less, it could confirm nothing.
const MIN_SECONDS_PER_SCALE: f64 = 1.0;

/// Searches the selected candidates of a case at all of its selected scales.
pub fn tune_case<'a>(
    io: CaseIo<'a, '_>,
    case: ScaledCase<'a>,
    space: &SearchSpace,
    clock: &'a dyn Clock,
) -> Result<(), RunError> {
    let (plan, limits) = (case.plan, case.limits);
    if plan.benchmarks.is_empty() {
        return Ok(());
    }
    let candidates = used_indices(&plan.benchmarks, plan.implementations.len(), |it| {
        it.implementation
    });
    let scales = used_indices(&plan.benchmarks, plan.scales.len().max(1), |it| it.scale);
    let defaults = SearchDefaults {
        seed: case.run_seed,
        outliers: case.protocol.outliers,
        threshold_pct: limits.threshold_pct,
        seconds: (limits.budget_secs * plan.benchmarks.len() as f64)
            .max(MIN_SECONDS_PER_SCALE * scales.len() as f64),
    };
    let space = space.narrowed(&candidates, &scales);
    let mut runner = WorkerRoundRunner {
        rounds: CandidateRounds::new(io, case, clock),
        case_id: &plan.id,
        clock,
        pools: vec![Pools::default(); scales.len()],
        candidates,
        scales,
        error: None,
    };
    // The search writes its result to the record, and the runner keeps the error that stopped it.
    let _ = tune::search(&space, defaults, &mut runner);
    match runner.error {
        Some(error) => Err(error),
        None => runner.rounds.record_failures(),
    }
}

/// Validates the selected candidates at the case's scale on the first dataset, and measures nothing.
pub fn test_candidates<'a>(
    io: CaseIo<'a, '_>,
    case: ScaledCase<'a>,
    clock: &'a dyn Clock,
) -> Result<(), RunError> {
    let mut rounds = CandidateRounds::new(io, case, clock);
    let selected: Vec<usize> = case.benchmarks().map(|it| it.implementation).collect();
    for candidates in selected.chunks(MAX_CANDIDATES_PER_ROUND) {
        rounds.run(case.scale, candidates, &mut |io, roster, voters| {
            voters
                .spawn_validated(io, roster, DatasetRange::new(0, 1))?
                .shutdown()
        })?;
    }
    rounds.record_failures()
}

/// Returns, in order, the indices below `count` that `index_of` gives for any of the benchmarks.
fn used_indices(
    benchmarks: &[BenchmarkPlan],
    count: usize,
    index_of: fn(&BenchmarkPlan) -> usize,
) -> Rc<[usize]> {
    let mut is_used = vec![false; count];
    for benchmark in benchmarks {
        is_used[index_of(benchmark)] = true;
    }
    let used: Vec<usize> = (0..count).filter(|&index| is_used[index]).collect();
    used.into()
}

/// The pools at one scale.
#[derive(Clone, Default)]
struct Pools {
    /// How many datasets each has. The first round finds that out.
    size: Option<u32>,
    /// How many have been used.
    used: u64,
}

/// Runs the rounds that a search asks for.
struct WorkerRoundRunner<'a, 'l> {
    rounds: CandidateRounds<'a, 'l>,
    case_id: &'a str,
    clock: &'a dyn Clock,
    /// The search numbers only what the run selected. These give the plan's index for each number.
    candidates: Rc<[usize]>,
    scales: Rc<[usize]>,
    /// One entry for each of the search's scales.
    pools: Vec<Pools>,
    /// The error that stopped the search.
    error: Option<RunError>,
}

impl WorkerRoundRunner<'_, '_> {
    fn run_round(&mut self, round: &Round<'_>) -> Result<RoundResult, RunError> {
        let (clock, pools) = (self.clock, &mut self.pools[round.scale]);
        let candidates: Vec<usize> = round
            .candidates
            .iter()
            .map(|&it| self.candidates[it])
            .collect();
        let started = clock.now();
        let (mut probe_time, mut timed) = (Duration::ZERO, TimedRound::default());
        let scale = self.scales[round.scale];
        let losses = self
            .rounds
            .run(scale, &candidates, &mut |io, roster, voters| {
                let pool_size = match pools.size {
                    Some(size) => size,
                    None => {
                        let probe_started = clock.now();
                        let size = probe_pool_size(io, roster, voters, round)?;
                        probe_time = clock.now().saturating_sub(probe_started);
                        *pools.size.insert(size)
                    }
                };
                let datasets = datasets_of_round(roster.case(), round, pool_size, pools.used);
                timed = time_candidates(io, roster, voters, round, datasets)?;
                pools.used += 1;
                Ok(())
            })?;

        let mut outcomes = Vec::new();
        for candidate in candidates {
            outcomes.push(match timed.samples.of(Participant::current(candidate)) {
                Some(samples) => Outcome::Timed(samples.to_vec()),
                None if losses.failed.contains(&candidate) => Outcome::Failed,
                None => Outcome::Unsupported,
            });
        }
        Ok(RoundResult {
            outcomes,
            // Waiting for a candidate that hangs must not use up the budget of the search.
            elapsed: clock.now().saturating_sub(started + losses.hung_time),
            once: probe_time + timed.extra_time + losses.retried_time,
            batch_target_ns: timed.batch_target_ns,
        })
    }

    fn stop(&mut self, error: RunError) -> Stopped {
        self.error = Some(error);
        Stopped
    }
}

impl RoundRunner for WorkerRoundRunner<'_, '_> {
    fn measure(&mut self, round: &Round<'_>) -> Result<RoundResult, Stopped> {
        self.run_round(round).map_err(|error| self.stop(error))
    }

    fn record(&mut self, step: TuningStep) -> Result<(), Stopped> {
        let event = Event::Tuning(Box::new(TuningEvent {
            case: self.case_id.to_owned(),
            step,
        }));
        self.rounds.emit(&event).map_err(|error| self.stop(error))
    }
}
