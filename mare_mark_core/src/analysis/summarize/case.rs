//! Computes the results of one case: a row for each benchmark, with its comparisons.

use super::benchmark::{benchmark_result, set_time};
use super::causes::add_causes;
use super::comparisons::{compare_with_baseline, compare_with_first, compare_with_stored_time};
use super::settings::RunSettings;
use super::times::{DraftRow, shown_times};
use super::warnings;
use crate::analysis::estimate::{EstimateSettings, estimate_time};
use crate::analysis::events::{CaseEvents, ScaleEvents, SearchEvents};
use crate::analysis::results::{BenchmarkResult, CaseResults};
use crate::model::{BenchmarkPlan, CasePlan, StopReason};
use crate::stats::Look;

/// Returns the results of a case from its events so far.
pub(crate) fn case_results(case: &CaseEvents, run: &RunSettings<'_>) -> CaseResults {
    let plan = case.plan();
    let mut benchmarks = Vec::new();
    for planned in plan.benchmarks.chunk_by(|a, b| a.scale == b.scale) {
        if let Some(scale) = case.find_scale(plan.scale_text(planned[0].scale)) {
            benchmarks.append(&mut rows_at_scale(scale, &case.search, &plan, planned, run));
        }
    }
    let mut failures = Vec::new();
    for scale in &case.scales {
        for failure in &scale.failures {
            failures.push(failure.clone());
        }
    }
    CaseResults {
        threshold_pct: run.protocol.limits(&plan.overrides).threshold_pct,
        plan,
        benchmarks,
        failures,
        tuning: case.search.tuning.clone(),
        standings: case.search.standings.clone(),
    }
}

/// Returns the rows of the `planned` benchmarks, which are all at `scale`.
fn rows_at_scale(
    scale: &ScaleEvents,
    search: &SearchEvents,
    plan: &CasePlan,
    planned: &[BenchmarkPlan],
    run: &RunSettings<'_>,
) -> Vec<BenchmarkResult> {
    let settings = estimate_settings(scale, plan, run);
    let search_times = search.times_at(&scale.text);
    let baseline = plan.baseline.filter(|&index| index < run.builds.len());
    let mut drafts: Vec<DraftRow> = Vec::new();
    for benchmark in planned {
        let Some(mut draft) = benchmark_result(scale, plan, benchmark, settings, &search_times)
        else {
            continue;
        };
        let row = &mut draft.row;
        if row.time_ns.is_some() && plan.tuned {
            row.vs_implementation = search.holdout_comparison(&scale.text, &row.implementation);
        } else if row.time_ns.is_some() {
            let first_name = &plan.implementations[0].name;
            let first = drafts.first().map(|draft| &draft.row);
            if let Some(first) = first.filter(|row| row.implementation == *first_name) {
                row.vs_implementation = compare_with_first(row, first, settings);
            }
            if let Some(baseline) = baseline {
                let label = &run.builds[baseline].label;
                row.vs_build = compare_with_baseline(scale, row, baseline, label, settings);
            }
        }
        drafts.push(draft);
    }
    finish_rows(drafts, scale, plan, settings)
}

/// Gives rows that have been compared their final times, and everything that follows from those.
fn finish_rows(
    mut drafts: Vec<DraftRow>,
    scale: &ScaleEvents,
    plan: &CasePlan,
    settings: EstimateSettings,
) -> Vec<BenchmarkResult> {
    let in_baseline =
        |row: &BenchmarkResult| scale.find_participant(&row.implementation, plan.baseline?);
    if drafts.iter().any(DraftRow::has_rare_costs) {
        for draft in &mut drafts {
            draft.in_baseline = in_baseline(&draft.row)
                .and_then(|baseline| estimate_time(&scale.latest_samples(baseline), settings));
        }
    }
    let has_rivals = drafts.iter().any(|it| it.row.vs_implementation.is_some());
    let times = shown_times(&drafts);
    let mut rows = Vec::with_capacity(drafts.len());
    for (DraftRow { mut row, own, .. }, time) in drafts.into_iter().zip(times) {
        if let (Some(own), Some(time)) = (own, time) {
            set_time(&mut row, scale, plan, &own, time, settings);
        }
        if let Some(stored_ns) = in_baseline(&row).and_then(|baseline| baseline.stored_ns) {
            compare_with_stored_time(&mut row, stored_ns);
        }
        if let Some(current) = scale.find_participant(&row.implementation, 0) {
            add_causes(&mut row, &current.profile);
        }
        if !plan.tuned {
            warnings::update_after_comparing(&mut row, has_rivals);
        }
        rows.push(row);
    }
    rows
}

/// Returns the settings that the schedule used when it stopped measuring `scale`, so that the
/// analysis reaches the same verdicts.
fn estimate_settings(
    scale: &ScaleEvents,
    plan: &CasePlan,
    run: &RunSettings<'_>,
) -> EstimateSettings {
    let look = match &scale.end {
        Some(end) if end.stop == StopReason::Clear => Look::Interim,
        _ => Look::Final,
    };
    EstimateSettings {
        threshold_pct: run.protocol.limits(&plan.overrides).threshold_pct,
        outliers: run.protocol.outliers,
        look,
        seed: run.seed.unwrap_or(0),
    }
}
