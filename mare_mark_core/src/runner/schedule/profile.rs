//! Runs one benchmark in a loop in this process, for `--profile-time`. A profiler that is attached to
//! the process then sees that benchmark and no other. Nothing is written to a record.

use super::budget::Budget;
use super::case_io::CaseIo;
use super::exploration::explore;
use super::participants::{Participant, Roster, StepError};
use super::retry::retry;
use super::scaled_case::ScaledCase;
use super::workers::DatasetRange;
use crate::event::MemorySink;
use crate::model::{BenchmarkPlan, CasePlan, OutcomeKind, RunProtocol};
use crate::runner::clock::SystemClock;
use crate::runner::connection::InProcessLauncher;
use crate::runner::payload::Fault;
use crate::runner::wire::BatchRequest;
use crate::runner::worker::Catalog;
use std::time::Duration;

/// The most calls of a [`ProfileLength::Calls`] that hold their inputs at once. Reading the clock
/// between such chunks adds about one instruction to each call.
const MAX_CHUNK: u64 = 256;

/// How long a benchmark is looped.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ProfileLength {
    /// Until this much time has passed.
    Time(Duration),
    /// For exactly this many calls, on one thread and on the first input. No other work of the
    /// process depends on the number, so the difference between two runs is the work of the calls.
    Calls(u64),
}

/// Calls one benchmark over and over for `length`, and returns how many calls it made.
pub(crate) fn profile(
    catalog: &dyn Catalog,
    plan: &CasePlan,
    benchmark: &BenchmarkPlan,
    seed: u64,
    length: ProfileLength,
) -> Result<u64, Box<Fault>> {
    if benchmark.unsupported {
        return Ok(0);
    }
    let (clock, protocol) = (SystemClock::new(), RunProtocol::default());
    let case = ScaledCase::new(plan, benchmark.scale, &protocol, seed);
    // No other implementation and no oracle takes part, since they would show in the profile.
    let measured = vec![Participant::current(benchmark.implementation)];
    let mut roster = Roster::new(case, measured, Vec::new(), Vec::new());
    let mut launcher = InProcessLauncher {
        catalog,
        clock: &clock,
    };
    let mut sink = MemorySink::default();
    let mut io = CaseIo::new(&mut launcher, &mut sink, &clock, case.limits.timeout());
    let mut budget = Budget::start(&clock, case.limits.budget());
    let calls = retry(
        &mut io,
        &mut roster,
        &mut budget,
        |io, roster, budget| match length {
            ProfileLength::Time(time) => run_batches_for(time, io, roster, budget),
            ProfileLength::Calls(calls) => run_one_batch(calls, io, roster),
        },
    );
    let cause = match (calls, roster.take_failures().pop()) {
        (Err(error), _) => error.to_string(),
        (_, Some(failure)) => failure.validation.reason.unwrap_or_default(),
        (Ok(calls), None) => return Ok(calls.unwrap_or(0)),
    };
    Err(Box::new(Fault::new(OutcomeKind::Aborted, cause)))
}

/// Makes `calls` calls of the roster's only participant, and returns that number.
fn run_one_batch<'a>(
    calls: u64,
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
) -> Result<u64, StepError> {
    let participant = roster.measured()[0];
    let mut workers = io.spawn(roster, DatasetRange::new(0, 1))?;
    let max_live_inputs = workers.prepared(participant).max_live_inputs;
    let request = BatchRequest {
        iterations: calls,
        chunk: max_live_inputs.map(|max| max.min(MAX_CHUNK)),
        solo: true,
        ..BatchRequest::default()
    };
    workers.time(participant, request)?;
    workers.shutdown()?;
    Ok(calls)
}

/// Sizes the batches of the roster's only participant, runs them for `time`, and counts their calls.
fn run_batches_for<'a>(
    time: Duration,
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    budget: &Budget<'_>,
) -> Result<u64, StepError> {
    let design = explore(io, roster, budget)?;
    let plan = design.batches(roster)[0];
    let mut workers = io.spawn(roster, DatasetRange::new(0, design.pool_size))?;
    let (deadline, mut calls) = (budget.spent() + time, 0);
    while calls == 0 || budget.spent() < deadline {
        let request = BatchRequest {
            warmup: 0,
            ..plan.request(calls as usize % design.pool_size as usize)
        };
        workers.time(plan.participant, request)?;
        calls += plan.iterations;
    }
    workers.shutdown()?;
    Ok(calls)
}
