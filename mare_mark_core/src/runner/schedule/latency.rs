//! Times calls one by one, for the percentiles of implementations that have the `latency` option.

use super::case_io::CaseIo;
use super::exploration::Design;
use super::participants::{Roster, StepError, record_metrics, record_notice};
use super::workers::DatasetRange;
use crate::model::{Metrics, NoticeKind};
use crate::runner::wire::BatchRequest;

/// The most calls of one participant that are timed.
const MAX_CALLS: u64 = 100_000;
/// A call that takes fewer steps of a coarse clock than this cannot be timed by itself.
const MIN_CLOCK_STEPS: f64 = 10.0;

/// Times single calls of the current build for a quarter of a benchmark's budget each, in a round of
/// their own, and records the times.
pub(super) fn measure_latency<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    design: &Design,
) -> Result<(), StepError> {
    let case = roster.case();
    let mut plans = design.batches(roster);
    plans.retain(|plan| {
        let implementation = &case.plan.implementations[plan.participant.implementation];
        plan.participant.is_current() && implementation.latency
    });
    let step_ns = design.overhead.clock_step_ns.unwrap_or(0.0);
    for plan in plans.extract_if(.., |it| it.call_ns < MIN_CLOCK_STEPS * step_ns) {
        let message = "it has no percentiles, because the clock is too coarse to time one call";
        let kind = NoticeKind::ClockDominates;
        record_notice(io.sink, case, Some(plan.participant), kind, message)?;
    }
    if plans.is_empty() {
        return Ok(());
    }
    let allowed_ns = (case.limits.budget() / 4).as_nanos() as f64;
    let mut histograms = Vec::new();
    let mut round = io
        .spawner
        .begin_round(roster, DatasetRange::new(0, design.pool_size));
    while histograms.len() < plans.len()
        && let Some(mut worker) = io.spawn_next(&mut round)?
    {
        for plan in &plans {
            if worker.measured.contains(&plan.participant) {
                let request = BatchRequest {
                    iterations: ((allowed_ns / plan.call_wall_ns) as u64).clamp(1, MAX_CALLS),
                    chunk: Some(1),
                    ..plan.request(0)
                };
                histograms.push((plan, worker.time_each_call(plan.participant, request)?));
            }
        }
        worker.shutdown()?;
    }
    // Nothing is recorded until nothing more can fail, or a retry would record it a second time.
    for (plan, call_times) in histograms {
        let metrics = Metrics {
            call_times,
            ..Metrics::default()
        };
        record_metrics(io.sink, case, plan.participant, metrics)?;
    }
    Ok(())
}
