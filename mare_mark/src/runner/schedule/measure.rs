//! Takes one case at one scale through the steps of the schedule, in order.

use super::budget::Budget;
use super::case_io::CaseIo;
use super::error::RunError;
use super::exploration::{explore, validate_first_dataset};
use super::failures::{Exclusions, report_failure};
use super::latency::measure_latency;
use super::participants::{CURRENT_BUILD, Roster};
use super::retry::retry;
use super::series::{Interleaved, run_confirmatory_rounds};
use crate::model::Event;
use crate::runner::clock::Clock;
use std::time::Duration;

/// Validates and measures the participants of `roster`.
pub(super) fn measure_case<'a>(
    io: &mut CaseIo<'a, '_>,
    mut roster: Roster<'a>,
    clock: &'a dyn Clock,
) -> Result<(), RunError> {
    // The benchmarks of a case are measured together, so they pool their budgets.
    let benchmarks = roster
        .measured()
        .iter()
        .filter(|it| it.is_current())
        .count();
    let total = roster
        .case()
        .limits
        .budget()
        .saturating_mul(benchmarks as u32);
    let mut budget = Budget::start(clock, total);
    let design = retry(io, &mut roster, &mut budget, |io, roster, budget| {
        explore(io, roster, budget)
    })?;
    if let Some(design) = design {
        run_confirmatory_rounds(io, &mut roster, &mut budget, &design, &Interleaved)?;
        retry(io, &mut roster, &mut budget, |io, roster, _| {
            measure_latency(io, roster, &design)
        })?;
    }
    record_failures(io, roster, clock)
}

/// Validates the participants of `roster` on the first dataset, and measures nothing.
pub(super) fn test_case<'a>(
    io: &mut CaseIo<'a, '_>,
    mut roster: Roster<'a>,
    clock: &'a dyn Clock,
) -> Result<(), RunError> {
    let mut budget = Budget::start(clock, Duration::ZERO);
    retry(io, &mut roster, &mut budget, |io, roster, _| {
        validate_first_dataset(io, roster)
    })?;
    record_failures(io, roster, clock)
}

/// Shrinks and records the failures. This comes last, so that it cannot disturb a measurement.
fn record_failures(
    io: &mut CaseIo<'_, '_>,
    mut roster: Roster<'_>,
    clock: &dyn Clock,
) -> Result<(), RunError> {
    for failure in roster.take_failures() {
        let exclusions = Exclusions {
            crashed: roster.crashed(),
            has_oracle_failed: !roster.uses_oracle(CURRENT_BUILD),
        };
        let launcher = io.spawner.launcher();
        let report = report_failure(launcher, clock, roster.case(), &failure, exclusions, true)?;
        io.sink.emit(&Event::ValidationFailure(Box::new(report)))?;
    }
    Ok(io.sink.flush()?)
}
