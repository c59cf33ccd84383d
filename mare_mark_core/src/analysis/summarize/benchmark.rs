//! Computes the results of one benchmark by itself: its status, time, throughput and warnings.

use super::times::DraftRow;
use super::warnings;
use crate::analysis::estimate::{
    EstimateSettings, TimeEstimate, TimeKind, estimate_time, shown_memory,
};
use crate::analysis::events::{ScaleEvents, SearchTimes};
use crate::analysis::results::{Amount, BenchmarkResult, Status, Throughput, Time};
use crate::model::{BenchmarkPlan, CasePlan, Pool};

/// Returns the row of `benchmark`, without comparisons and with a provisional time. There is no row
/// if the run never reached the benchmark, or if it did not fail and yet has no time.
pub(super) fn benchmark_result(
    scale: &ScaleEvents,
    plan: &CasePlan,
    benchmark: &BenchmarkPlan,
    settings: EstimateSettings,
    search_times: &SearchTimes,
) -> Option<DraftRow> {
    let implementation = &plan.implementations[benchmark.implementation].name;
    let participant = scale.find_participant(implementation, 0)?;
    let (status, validation) = participant.status();
    let pool = scale.pools.iter().find(|pool| pool.build == 0);
    let mut row = BenchmarkResult {
        name: benchmark.name.clone(),
        case: plan.id.clone(),
        implementation: implementation.clone(),
        scale: plan.scales.get(benchmark.scale).cloned(),
        status,
        validation,
        reason: participant.reason(),
        fingerprint: pool.and_then(|pool| pool.fingerprint.clone()),
        content_hashed: pool
            .filter(|pool| pool.fingerprint.is_some() && !pool.content_hashed)
            .map(|_| false),
        outcomes: participant.tally,
        ..BenchmarkResult::default()
    };
    if status != Status::Ok {
        return Some(DraftRow::new(row, None));
    }
    let samples = scale.latest_samples(participant);
    let Some(estimate) = estimate_time(&samples, settings) else {
        // A candidate of the tuner that reached no holdout has only its time from the search.
        row.time_ns = Some(Time {
            estimate: search_times.get(implementation)?,
            low: None,
            high: None,
        });
        row.exploratory = true;
        return Some(DraftRow::new(row, None));
    };
    let calibration = participant.calibration.as_ref();
    row.samples = samples;
    row.time_ns = Some(estimate.time());
    row.rounds = Some(estimate.rounds).filter(|rounds| *rounds > 0);
    row.longest_run = row.rounds.map(|_| estimate.longest_run);
    row.schedule = scale.end.as_ref().map(|end| end.schedule);
    row.allocations = participant.allocations;
    row.memory = shown_memory(&participant.memory);
    row.latency = participant.latency();
    row.setup_ns = calibration.and_then(|calibration| calibration.setup_ns);
    Some(DraftRow::new(row, Some(estimate)))
}

/// Gives `row` the time that it shows, and its throughput and warnings, which follow from that.
/// In a case that has a unit of its own, `estimate` and `time` are amounts.
pub(super) fn set_time(
    row: &mut BenchmarkResult,
    scale: &ScaleEvents,
    plan: &CasePlan,
    estimate: &TimeEstimate,
    (time, kind): (Time, TimeKind),
    settings: EstimateSettings,
) {
    let mut by_clock = *estimate;
    if let Some(unit) = &plan.unit {
        // A count that follows from a ratio has its rounding errors, and the row's own is exact.
        let own = estimate.of_kind(kind);
        let is_same = (own.estimate - time.estimate).abs() <= own.estimate * 1e-6;
        let time = if is_same { own } else { time };
        let per = |work| Some(time.estimate / mean_work_per_call(&scale.pools, work));
        row.amount = Some(Amount {
            unit: unit.clone(),
            per_call: time,
            per_byte: per(|pool| pool.bytes).filter(|it| it.is_finite()),
            per_element: per(|pool| pool.elements).filter(|it| it.is_finite()),
        });
        let mut times = row.samples.clone();
        for sample in &mut times {
            sample.replace_times(sample.clock_ns());
        }
        by_clock = estimate_time(&times, settings).unwrap_or(by_clock);
        row.time_ns = Some(by_clock.of_kind(kind));
    } else {
        row.time_ns = Some(time);
        row.throughput = throughput(&scale.pools, time.estimate, plan.threads);
    }
    let (name, ns) = (&row.implementation, by_clock.of_kind(kind).estimate);
    if let Some(participant) = scale.find_participant(name, 0) {
        row.warnings = warnings::for_benchmark(scale, name, participant, estimate, (ns, kind));
    }
}

/// Returns the throughput of calls that take `ns` each, if the case counts its work or has threads.
fn throughput(pools: &[Pool], ns: f64, threads: Option<u32>) -> Option<Throughput> {
    let calls_per_second = f64::from(threads.unwrap_or(1)) * 1e9 / ns;
    if !calls_per_second.is_finite() {
        return None;
    }
    let per_second = |work| {
        let rate = mean_work_per_call(pools, work) * calls_per_second;
        rate.is_finite().then_some(rate)
    };
    let throughput = Throughput {
        bytes_per_second: per_second(|pool| pool.bytes),
        elements_per_second: per_second(|pool| pool.elements),
        calls_per_second: threads.map(|_| calls_per_second),
    };
    (throughput != Throughput::default()).then_some(throughput)
}

/// Averages `work` over the datasets of the current build. The result is NaN if no pool counts it.
fn mean_work_per_call(pools: &[Pool], work: fn(&Pool) -> Option<f64>) -> f64 {
    let (mut total_work, mut datasets) = (0.0, 0.0);
    for pool in pools {
        if let Some(mean) = work(pool).filter(|_| pool.build == 0) {
            total_work += mean * f64::from(pool.datasets);
            datasets += f64::from(pool.datasets);
        }
    }
    total_work / datasets
}
