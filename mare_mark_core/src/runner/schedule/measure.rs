//! Takes one case at one scale through the steps of the schedule, in order.

use super::budget::Budget;
use super::case_io::CaseIo;
use super::causes::{Profiling, Reasons, compare_code, record_profiles};
use super::error::RunError;
use super::exploration::{explore, validate_first_dataset};
use super::failures::{Exclusions, report_failure};
use super::latency::measure_latency;
use super::memory::record_memory;
use super::participants::{CURRENT_BUILD, Roster};
use super::retry::retry;
use super::series::run_confirmatory_rounds;
use crate::model::{Event, Schedule};
use crate::runner::clock::Clock;
use std::time::Duration;

/// The most spare time that a case may use, as a multiple of its own budget.
const MAX_SPARE_FACTOR: u32 = 3;

/// What the measurement of each case takes over from the run, and hands on to the next case.
#[derive(Default)]
pub(super) struct AcrossCases {
    /// The budget that earlier cases left unused. A case draws on it if a verdict is still open when
    /// its own budget ends, and adds to it if it finishes early.
    spare_time: Duration,
    pub profiling: Profiling,
    reasons: Reasons,
}

/// Validates and measures the participants of `roster`.
pub(super) fn measure_case<'a>(
    io: &mut CaseIo<'a, '_>,
    mut roster: Roster<'a>,
    clock: &'a dyn Clock,
    across: &mut AcrossCases,
) -> Result<(), RunError> {
    let AcrossCases {
        spare_time,
        profiling,
        reasons,
    } = across;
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
    begin_case(io, &roster);
    let mut budget = Budget::start(clock, total);
    budget.exclude_setup(io.spawner.launcher().setup_time());
    budget.allow_extra((*spare_time).min(total.saturating_mul(MAX_SPARE_FACTOR)));
    let design = retry(io, &mut roster, &mut budget, |io, roster, budget| {
        explore(io, roster, budget)
    })?;
    // However long exploration took, the rounds get half of the budget.
    budget.charge_at_most(total / 2);
    if let Some(mut design) = design {
        // Explaining a verdict takes nothing from the time that it is reached in.
        let spent = budget.spent();
        let code = compare_code(io, &roster, &design, reasons)?;
        budget.refund_since(spent);
        if benchmarks == 1 && roster.measured().iter().all(|&it| code.is_same(it)) {
            design.shorten_rounds();
        }
        let changed = run_confirmatory_rounds(io, &mut roster, &mut budget, &mut design, &code)?;
        retry(io, &mut roster, &mut budget, |io, roster, _| {
            measure_latency(io, roster, &design)
        })?;
        let spent = budget.spent();
        record_memory(io, &roster, &design)?;
        record_profiles(io, &roster, &design, (*profiling, &changed), &code, reasons)?;
        budget.refund_since(spent);
    }
    *spare_time = spare_time
        .saturating_add(total)
        .saturating_sub(budget.spent() + budget.uncharged());
    record_failures(io, roster, clock)
}

/// Validates the participants of `roster` on the first dataset, and measures nothing.
pub(super) fn test_case<'a>(
    io: &mut CaseIo<'a, '_>,
    mut roster: Roster<'a>,
    clock: &'a dyn Clock,
) -> Result<(), RunError> {
    begin_case(io, &roster);
    let mut budget = Budget::start(clock, Duration::ZERO);
    retry(io, &mut roster, &mut budget, |io, roster, _| {
        validate_first_dataset(io, roster)
    })?;
    record_failures(io, roster, clock)
}

/// Lets the workers share setups, unless the user has asked for one process to be alive at a time.
fn begin_case(io: &mut CaseIo<'_, '_>, roster: &Roster<'_>) {
    let is_exclusive = roster.case().requested_schedule() == Some(Schedule::Exclusive);
    io.spawner.launcher().begin_case(!is_exclusive);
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
