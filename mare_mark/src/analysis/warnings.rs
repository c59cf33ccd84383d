//! When a benchmark's figures need a word of caution.

use super::estimate::Timing;
use super::{BenchmarkResult, Warning};
use crate::model::{Calibration, Decision, NoticeKind, SeriesEnd, Validation};

/// An empty body's loop is not compiled exactly like the bare one.
const FLOOR_MARGIN: f64 = 1.6;
/// The share of a time that the clock may account for without a word.
const CLOCK_SHARE: f64 = 0.2;

fn warning(kind: NoticeKind, message: impl Into<String>) -> Warning {
    Warning {
        kind,
        message: message.into(),
    }
}

/// What to say of a benchmark that takes `penalty` times as long between the others as alone.
pub(crate) fn interleaving_message(penalty: f64) -> String {
    format!(
        "sensitive to interleaving: it took {penalty:.2} times as long between the others as alone; \
         select it alone, with `--no-baseline`, for its time with warm caches"
    )
}

pub(super) fn of_timing(
    timing: &Timing,
    calibration: Option<&Calibration>,
    end: Option<&SeriesEnd>,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let ns = timing.time.estimate;
    if let Some(calibration) = calibration {
        let calls_per_reading = calibration
            .chunk
            .unwrap_or(u64::MAX)
            .min(calibration.batch_iterations)
            .max(1);
        let clock_per_call = calibration.clock_ns.unwrap_or(0.0) / calls_per_reading as f64;
        if end
            .and_then(|end| end.floor_ns)
            .or(calibration.floor_ns)
            .is_some_and(|floor| ns <= floor * FLOOR_MARGIN)
        {
            let message = "at the floor of an empty loop, so the work may have been optimised away; \
                           return its result, and pass constants through `black_box`";
            warnings.push(warning(NoticeKind::AtFloor, message));
        } else if clock_per_call > ns * CLOCK_SHARE {
            let share = (clock_per_call / ns * 100.0).min(100.0);
            let message = format!(
                "reading the clock is about {share:.0} % of this time, as few calls fit between readings; \
                 do more in a call, or make the state less often with a fixture's `setup`"
            );
            warnings.push(warning(NoticeKind::ClockDominates, message));
        }
        if let Some(penalty) = calibration.interleaving_penalty {
            warnings.push(warning(
                NoticeKind::Sensitive,
                interleaving_message(penalty),
            ));
        }
    }
    if let Some(share) = timing.rare_costs {
        let message = format!(
            "the time is the mean of long runs, {:.0} % above the typical batch: some calls are far slower than the \
             rest, or the machine is overloaded",
            share * 100.0
        );
        warnings.push(warning(NoticeKind::RareCosts, message));
    }
    if let Some(budget) = end.and_then(|end| end.needed_budget_secs) {
        let (rounds, plural) = (timing.rounds, if timing.rounds == 1 { "" } else { "s" });
        let message = format!(
            "too slow for the budget, so only {rounds} round{plural} ran; `--budget {budget}` allows a verdict"
        );
        warnings.push(warning(NoticeKind::Slow, message));
    }
    warnings
}

pub(super) fn of_unusable(batches: usize) -> Warning {
    warning(
        NoticeKind::Other,
        format!("batches left out as invalid, discarded or no real time: {batches}"),
    )
}

/// For an unchecked benchmark that may have been timed while it gave up.
pub(super) fn of_suspect(validation: &Validation) -> Warning {
    let what = match &validation.trap {
        Some(trap) => format!("trapped ({trap})"),
        None if validation.returned_err => "returned `Err`".to_owned(),
        None => format!("raised flags ({})", validation.actual_flags.join(", ")),
    };
    warning(
        NoticeKind::SuspectResult,
        format!("it {what}, and nothing checked that it should; add `check` or an oracle"),
    )
}

pub(super) fn of_comparison(row: &mut BenchmarkResult) {
    // A few rounds can settle a large difference, and then no larger budget is needed.
    let decisions: Vec<Decision> = row
        .vs_implementation
        .iter()
        .chain(&row.vs_build)
        .map(|vs| vs.decision)
        .collect();
    if !decisions.is_empty() && !decisions.contains(&Decision::Inconclusive) {
        row.warnings
            .retain(|warning| warning.kind != NoticeKind::Slow);
    }
    if row
        .vs_build
        .as_ref()
        .is_some_and(|comparison| comparison.result_changed)
    {
        let message = "the result changed: this build and the baseline give different answers for the same input";
        row.warnings
            .insert(0, warning(NoticeKind::ResultChanged, message));
    }
}
