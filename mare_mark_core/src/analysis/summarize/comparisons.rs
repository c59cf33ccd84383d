//! Compares a benchmark with the case's first implementation, and with the baseline build.
//!
//! This file decides whether two benchmarks can be compared, and gives the reason if they cannot.
//! The statistics are in `estimate`.

use crate::analysis::estimate::{
    EstimateSettings, apply_same_code, clear_memory_change, compare_samples,
};
use crate::analysis::events::ScaleEvents;
use crate::analysis::results::{Basis, BenchmarkResult, Checked, Comparison, Status};
use crate::model::{Allocations, Code, Decision, NoticeKind};

/// Compares `row` with `first`, which is the row of the first implementation at the same scale.
/// Returns `None` if `first` has no time, or if the record has no blocks to pair batches by.
pub(super) fn compare_with_first(
    row: &BenchmarkResult,
    first: &BenchmarkResult,
    settings: EstimateSettings,
) -> Option<Comparison> {
    first.time_ns?;
    let differs = |row: &&BenchmarkResult| row.validation == Checked::ExpectedDifference;
    let lacks_blocks =
        |row: &BenchmarkResult| row.samples.iter().any(|sample| sample.block.is_none());
    let mut comparison = if let Some(differing) = [row, first].into_iter().find(differs) {
        let name = &differing.implementation;
        let reason = differing.reason.as_deref().unwrap_or("no reason given");
        incomparable(format!("`{name}` gives a different result: {reason}"))
    } else if let Some(paired) = compare_samples(&row.samples, &first.samples, settings) {
        paired.comparison
    } else if lacks_blocks(row) || lacks_blocks(first) {
        return None;
    } else {
        let reason = "no usable samples of the two were taken side by side".to_owned();
        Comparison::without_figures(Decision::Inconclusive, Some(reason))
    };
    comparison.against = Some(first.implementation.clone());
    Some(comparison)
}

/// Compares `row` with the same benchmark in the build that has the index `build` and this `label`.
/// Returns `None` if the two were not measured together, and the record gives no reason.
pub(super) fn compare_with_baseline(
    scale: &ScaleEvents,
    row: &BenchmarkResult,
    build: usize,
    label: &str,
    settings: EstimateSettings,
) -> Option<Comparison> {
    let current = scale.find_participant(&row.implementation, 0)?;
    let baseline = scale.find_participant(&row.implementation, build);
    let incomparable_notice = scale
        .notices_for(&row.implementation)
        .find(|notice| notice.kind == NoticeKind::Incomparable);
    let mut comparison = if let Some(notice) = incomparable_notice {
        incomparable(notice.message.clone())
    } else if let Some(failed) = baseline.filter(|baseline| baseline.status().0 != Status::Ok) {
        let reason = failed.reason();
        let reason = reason.as_deref().unwrap_or("it failed");
        incomparable(format!("the baseline could not be timed: {reason}"))
    } else {
        let baseline = baseline?;
        let samples = scale.latest_samples(baseline);
        let mut paired = compare_samples(&row.samples, &samples, settings)?;
        if current
            .code
            .as_ref()
            .is_some_and(|it| it.code == Code::Same)
        {
            apply_same_code(&mut paired, settings.threshold_pct);
        }
        let mut comparison = paired.comparison;
        if let Some(code) = &current.code {
            comparison.code = Some(code.code);
            comparison
                .changed_functions
                .clone_from(&code.changed_functions);
        }
        comparison.result_changed = current.result_differs_from(baseline);
        comparison.peak_rss_delta_bytes = clear_memory_change(&current.memory, &baseline.memory);
        if let (Some(ours), Some(theirs)) = (current.allocations, baseline.allocations) {
            comparison.allocations_delta = Some(Allocations {
                count: ours.count - theirs.count,
                bytes: ours.bytes - theirs.bytes,
                peak_bytes: ours.peak_bytes - theirs.peak_bytes,
            });
        }
        comparison
    };
    // The code is not compared once the builds are known to do different work.
    if comparison.decision == Decision::Incomparable {
        comparison.code = Some(Code::Unknown);
    }
    comparison.baseline = Some(label.to_owned());
    Some(comparison)
}

/// If `row` could not be compared with its baseline, adds the difference between its final time and
/// the time that was stored with the baseline. That is only a rough figure, and gives no verdict.
pub(super) fn compare_with_stored_time(row: &mut BenchmarkResult, stored_ns: f64) {
    if let (Some(comparison), Some(time)) = (&mut row.vs_build, row.time_ns)
        && comparison.decision == Decision::Incomparable
        && stored_ns > 0.0
        && row.amount.is_none()
    {
        comparison.delta_pct = Some((time.estimate / stored_ns - 1.0) * 100.0);
        comparison.basis = Some(Basis::Unpaired);
    }
}

fn incomparable(reason: String) -> Comparison {
    Comparison::without_figures(Decision::Incomparable, Some(reason))
}
