//! Decides which warnings a benchmark gets, and words them.

use crate::analysis::estimate::{TimeEstimate, TimeKind};
use crate::analysis::events::{ParticipantEvents, ScaleEvents};
use crate::analysis::results::{BenchmarkResult, Checked, Comparison, Warning};
use crate::model::{Calibration, Decision, NoticeKind, SeriesEnd, Validation};

/// A time of up to this multiple of an empty loop's time counts as no work. The margin is needed
/// because the loop around an empty payload is not compiled exactly like the empty loop.
const EMPTY_LOOP_MARGIN: f64 = 1.6;
/// The largest share of a time that reading the clock may take without a warning.
const MAX_CLOCK_SHARE: f64 = 0.2;

/// Returns the message for a benchmark that takes `penalty` times as long when it is interleaved
/// with the others as when it runs alone.
pub(crate) fn interleaving_message(penalty: f64) -> String {
    format!(
        "it took {penalty:.2} times as long when it took turns with other benchmarks as it did \
         alone; leave out `--schedule interleaved` to measure it alone"
    )
}

/// Returns the warnings about a benchmark that shows a figure of this `kind`, and whose calls take
/// `ns` by the clock.
pub(super) fn for_benchmark(
    scale: &ScaleEvents,
    implementation: &str,
    participant: &ParticipantEvents,
    estimate: &TimeEstimate,
    (ns, kind): (f64, TimeKind),
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |kind, message| warnings.push(Warning { kind, message });
    for notice in scale.notices_for(implementation) {
        // That kind of notice becomes the reason of the comparison with the baseline.
        if notice.kind != NoticeKind::Incomparable {
            warn(notice.kind, notice.message.clone());
        }
    }
    let end = scale.end.as_ref();
    if let Some(calibration) = &participant.calibration {
        if let Some((kind, message)) = overhead_warning(ns, calibration, end) {
            warn(kind, message);
        }
        if let Some(penalty) = calibration.interleaving_penalty {
            warn(NoticeKind::Sensitive, interleaving_message(penalty));
        }
    }
    if let Some(share) = estimate.rare_costs {
        let pct = share * 100.0;
        let shown = match kind {
            TimeKind::Mean => "the time shown is the mean, which is",
            TimeKind::Typical => "the time shown is the median, and the mean is",
        };
        let message = format!(
            "{shown} {pct:.0}% above the median; either a few calls are far slower than the \
             rest, or the machine is overloaded and a quieter one would not show this"
        );
        warn(NoticeKind::RareCosts, message);
    }
    if let Some(budget) = end.and_then(|end| end.needed_budget_secs) {
        let message = format!(
            "there was time for too few measurements, because it is slow or the machine is busy; \
             pass `--budget {budget}` (the seconds for each benchmark)"
        );
        warn(NoticeKind::Slow, message);
    }
    if participant.unusable_batches > 0 {
        let count = participant.unusable_batches;
        let message = format!("samples that were left out as invalid or discarded: {count}");
        warn(NoticeKind::Other, message);
    }
    let is_checked = participant.status().1 == Checked::Passed;
    if let (Some(validation), false) = (&participant.suspect_validation, is_checked) {
        warn(NoticeKind::SuspectResult, suspect_message(validation));
    }
    warnings
}

/// Returns a warning if the timing loop or the clock accounts for much of the time `ns`.
fn overhead_warning(
    ns: f64,
    calibration: &Calibration,
    end: Option<&SeriesEnd>,
) -> Option<(NoticeKind, String)> {
    let empty_loop_ns = end.and_then(|end| end.floor_ns).or(calibration.floor_ns);
    if empty_loop_ns.is_some_and(|empty_loop_ns| ns <= empty_loop_ns * EMPTY_LOOP_MARGIN) {
        let message = "it takes no longer than an empty loop, so the work may have been optimised \
                       away; return its result, and pass constants through `black_box`";
        return Some((NoticeKind::AtFloor, message.to_owned()));
    }
    let chunk = calibration.chunk.unwrap_or(u64::MAX);
    let calls_per_reading = chunk.min(calibration.batch_iterations).max(1);
    let clock_ns_per_call = calibration.clock_ns.unwrap_or(0.0) / calls_per_reading as f64;
    if clock_ns_per_call > ns * MAX_CLOCK_SHARE {
        let share = (clock_ns_per_call / ns * 100.0).min(100.0);
        let message = format!(
            "reading the clock is about {share:.0}% of its time, because the clock is stopped \
             for setup every few calls; do more work in a call, or set up less often"
        );
        return Some((NoticeKind::ClockDominates, message));
    }
    None
}

/// Returns the message for an unchecked benchmark whose call reported an error. Its time may be
/// that of the error path, and not that of the work.
fn suspect_message(validation: &Validation) -> String {
    let what = match &validation.trap {
        Some(trap) => format!("trapped ({trap})"),
        None if validation.returned_err => "returned `Err`".to_owned(),
        None => format!("raised flags ({})", validation.actual_flags.join(", ")),
    };
    format!("it {what}, and nothing checked that it should; add `check =` or an `#[oracle]`")
}

/// Adds and removes the warnings that depend on the comparisons of `row`. `has_rivals` says that
/// the implementations at its scale were compared, which the first one's row does not show.
pub(super) fn update_after_comparing(row: &mut BenchmarkResult, has_rivals: bool) {
    // A few rounds can be enough to decide a large difference. Then no larger budget is needed.
    let is_inconclusive = |comparison: &Option<Comparison>| {
        let decision = comparison.as_ref().map(|comparison| comparison.decision);
        decision == Some(Decision::Inconclusive)
    };
    let is_compared = has_rivals || row.vs_build.is_some();
    if is_compared && !is_inconclusive(&row.vs_implementation) && !is_inconclusive(&row.vs_build) {
        row.warnings
            .retain(|warning| warning.kind != NoticeKind::Slow);
    }
    if row.vs_build.as_ref().is_some_and(|vs| vs.result_changed) {
        let message = "the result changed: this build and the baseline give different answers for \
                       the same input";
        let warning = Warning {
            kind: NoticeKind::ResultChanged,
            message: message.to_owned(),
        };
        row.warnings.insert(0, warning);
    }
}
