//! Runs a step on a few candidates of a tuned case, and remembers across rounds what has failed.

use super::voters::Voters;
use crate::model::{Event, Role};
use crate::runner::clock::Clock;
use crate::runner::schedule::budget::Budget;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::failures::{Exclusions, report_failure};
use crate::runner::schedule::participants::{
    CURRENT_BUILD, Failure, Participant, Roster, StepError, record_unsupported,
};
use crate::runner::schedule::retry::retry;
use crate::runner::schedule::scaled_case::ScaledCase;
use std::time::Duration;

/// How many failures are shrunk. One mistake in a tuned function can fail thousands of candidates.
const MAX_SHRUNK_FAILURES: usize = 3;

/// The work that is done with the candidates of a round. It is retried whenever one drops out.
pub type Step<'s, 'a, 'l> =
    dyn FnMut(&mut CaseIo<'a, 'l>, &mut Roster<'a>, &mut Voters) -> Result<(), StepError> + 's;

/// What the rounds at one scale have found out.
#[derive(Default)]
struct ScaleState {
    /// The candidates that the run selected, sorted, each with whether its `when` option allows it.
    selected: Vec<(usize, bool)>,
    voters: Voters,
    has_oracle_failed: bool,
    /// Whether the generator or the worker's start-up failed, so that no candidate can run.
    is_unusable: bool,
}

/// What went wrong while a step ran.
#[derive(Default)]
pub struct Losses {
    /// The candidates that gave a wrong result, crashed or hung.
    pub failed: Vec<usize>,
    /// The time of the attempts that ended in a timeout.
    pub hung_time: Duration,
    /// The time of the other attempts that did not finish.
    pub retried_time: Duration,
}

/// Runs the rounds of one tuned case.
pub struct CandidateRounds<'a, 'l> {
    io: CaseIo<'a, 'l>,
    /// The case, at any of its scales.
    case: ScaledCase<'a>,
    clock: &'a dyn Clock,
    /// One entry for each of the case's scales.
    scales: Vec<ScaleState>,
    /// The names of the candidates that crashed or hung at any scale.
    crashed: Vec<String>,
    /// Each failure, with the index of its scale.
    failures: Vec<(usize, Failure)>,
}

impl<'a, 'l> CandidateRounds<'a, 'l> {
    pub fn new(io: CaseIo<'a, 'l>, case: ScaledCase<'a>, clock: &'a dyn Clock) -> Self {
        let mut scales = Vec::new();
        scales.resize_with(case.plan.scales.len().max(1), ScaleState::default);
        for benchmark in &case.plan.benchmarks {
            let selected = &mut scales[benchmark.scale].selected;
            let index = selected.partition_point(|entry| entry.0 < benchmark.implementation);
            selected.insert(index, (benchmark.implementation, !benchmark.unsupported));
        }
        Self {
            io,
            case,
            clock,
            scales,
            crashed: Vec::new(),
            failures: Vec::new(),
        }
    }

    /// Appends an event to the record.
    pub fn emit(&mut self, event: &Event) -> Result<(), RunError> {
        Ok(self.io.sink.emit(event)?)
    }

    /// Runs `step` with those of `candidates` that can run at `scale`, until it finishes or none is left.
    pub fn run(
        &mut self,
        scale: usize,
        candidates: &[usize],
        step: &mut Step<'_, 'a, 'l>,
    ) -> Result<Losses, RunError> {
        let mut losses = Losses::default();
        let mut roster = self.roster(scale, candidates)?;
        let entered = roster.measured().to_vec();
        if entered.is_empty() {
            return Ok(losses);
        }
        let (state, clock) = (&mut self.scales[scale], self.clock);
        state.voters.choose_references(&mut roster);
        // The search keeps its own budget, from the times that it is told about.
        let mut budget = Budget::start(clock, Duration::ZERO);
        retry(&mut self.io, &mut roster, &mut budget, |io, roster, _| {
            let started = clock.now();
            step(io, roster, &mut state.voters).inspect_err(|_| {
                let time = clock.now().saturating_sub(started);
                if time >= roster.case().limits.timeout() {
                    losses.hung_time += time;
                } else {
                    losses.retried_time += time;
                }
            })
        })?;
        state.voters.forget_dropouts(&roster);
        state.has_oracle_failed = !roster.uses_oracle(CURRENT_BUILD);
        self.crashed = roster.crashed().to_vec();

        for mut failure in roster.take_failures() {
            let found = &failure.validation;
            state.is_unusable |= matches!(found.culprit, Role::Generator | Role::Startup);
            let is_named =
                |it: &&Participant| self.case.name(it.implementation) == found.implementation;
            if let Some(&culprit) = entered.iter().find(is_named)
                && !state.is_unusable
                && found.culprit != Role::Oracle
            {
                losses.failed.push(culprit.implementation);
                keep_two_references(&mut failure, culprit, &roster);
            }
            self.failures.push((scale, failure));
        }
        Ok(losses)
    }

    /// Shrinks and records the failures. This comes last, so that it cannot disturb a measurement.
    pub fn record_failures(mut self) -> Result<(), RunError> {
        for (number, (scale, failure)) in self.failures.iter().enumerate() {
            let exclusions = Exclusions {
                crashed: &self.crashed,
                has_oracle_failed: self.scales[*scale].has_oracle_failed,
            };
            let report = report_failure(
                self.io.spawner.launcher(),
                self.clock,
                &self.case.at_scale(*scale),
                failure,
                exclusions,
                number < MAX_SHRUNK_FAILURES,
            )?;
            self.io
                .sink
                .emit(&Event::ValidationFailure(Box::new(report)))?;
        }
        Ok(self.io.sink.flush()?)
    }

    /// Makes a roster of those of `candidates` that are selected and supported at `scale`.
    fn roster(&mut self, scale: usize, candidates: &[usize]) -> Result<Roster<'a>, RunError> {
        let (case, state) = (self.case.at_scale(scale), &self.scales[scale]);
        let mut measured = Vec::new();
        for &candidate in candidates.iter().filter(|_| !state.is_unusable) {
            let participant = Participant::current(candidate);
            match state
                .selected
                .binary_search_by_key(&candidate, |entry| entry.0)
            {
                Ok(index) if state.selected[index].1 => measured.push(participant),
                Ok(_) => record_unsupported(self.io.sink, &case, participant)?,
                Err(_) => {}
            }
        }
        let mut roster = Roster::new(case, measured, Vec::new(), vec![CURRENT_BUILD]);
        if state.has_oracle_failed {
            roster.remove_oracle(CURRENT_BUILD);
        }
        Ok(roster.with_crashed(self.crashed.clone()))
    }
}

/// Reduces the job of a failure to the culprit and two participants that passed. Two are enough to
/// outvote it, and they keep the replay command short.
fn keep_two_references(failure: &mut Failure, culprit: Participant, roster: &Roster<'_>) {
    let mut passed = roster.measured().iter().chain(roster.references());
    if let (Some(first), Some(second)) = (passed.next(), passed.next()) {
        let indices = [first, second, &culprit].map(|it| it.implementation);
        failure.job.implementations = indices.map(|it| roster.case().name(it).to_owned()).into();
        failure.job.candidates = indices.into();
    }
}
