//! Says in words why a benchmark's time changed since the baseline build, and whether its memory
//! did. These are the lines under a change in the summary.

use super::append::{comma_separated, push_unique, put};
use super::function_names::{description, in_sentence};
use super::units;
use crate::analysis::{BenchmarkResult, Cause, Comparison};
use crate::model::{Code, Decision};

/// A line names at most this many changed functions. It only counts the rest.
const MAX_NAMED_FUNCTIONS: usize = 3;

const SAME_CODE: &str =
    "the change is real and was measured twice, but the code that ran is the same in both builds";

/// Returns the sentences that go under a benchmark that changed.
pub(super) fn sentences(row: &BenchmarkResult) -> Vec<String> {
    let mut sentences = about_time(row);
    if let Some(change) = memory_change(row) {
        sentences.push(format!("peak memory {change}"));
    }
    sentences
}

/// Returns what is known about why a benchmark is slower or faster. There is one sentence, unless
/// the code is the same in both builds.
pub fn about_time(row: &BenchmarkResult) -> Vec<String> {
    let mut sentences = Vec::new();
    let Some(comparison) = &row.vs_build else {
        return sentences;
    };
    if !matches!(comparison.decision, Decision::Slower | Decision::Faster) {
        return sentences;
    }
    if comparison.code == Some(Code::Same) {
        sentences.push(SAME_CODE.to_owned());
    }
    let changed = &comparison.changed_functions;
    if let Some(cause) = comparison.causes.first() {
        let mut text = cause_text(cause, comparison);
        if is_mostly_offset(cause, row) {
            let direction = if cause.delta_ns < 0.0 { "to" } else { "from" };
            put!(
                &mut text,
                "; most of that time only moved {direction} other functions"
            );
        }
        sentences.push(text);
    } else if !changed.is_empty() {
        let list = function_list(changed, MAX_NAMED_FUNCTIONS);
        sentences.push(format!("what changed: {list}"));
    }
    sentences
}

/// Returns whether other functions make up for over half of a cause's difference. That happens when
/// a function is inlined in one build only.
fn is_mostly_offset(cause: &Cause, row: &BenchmarkResult) -> bool {
    let whole_difference = || {
        let now = row.time_ns?.estimate;
        Some(now - row.vs_build.as_ref()?.figure_of_other(now)?)
    };
    whole_difference().is_some_and(|whole| cause.delta_ns.abs() > 2.0 * whole.abs())
}

/// Describes a cause, as in ``12.00 ns more per call in `parse`, whose code changed``.
fn cause_text(cause: &Cause, comparison: &Comparison) -> String {
    let (time, function) = (units::time(cause.delta_ns.abs()), &cause.function);
    let direction = if cause.delta_ns < 0.0 { "less" } else { "more" };
    let mut text = format!("{time} {direction} per call in {}", in_sentence(function));
    let subject = if description(function).is_some() {
        "which"
    } else {
        "whose code"
    };
    match cause.code {
        Code::Changed => put!(&mut text, ", {subject} changed"),
        Code::Same => put!(&mut text, ", {subject} did not change"),
        Code::Unknown => {}
    }
    if let Some(callee) = &cause.callee {
        put!(
            &mut text,
            ", mostly in its calls to {}",
            in_sentence(callee)
        );
    }
    // The reader has not been told yet where the edit is.
    if cause.code == Code::Same && !comparison.changed_functions.is_empty() {
        let list = function_list(&comparison.changed_functions, 1);
        put!(&mut text, "; what changed: {list}");
    }
    text
}

/// Names the first `max_names` of `functions`, and counts the rest.
#[inline(never)]
fn function_list(functions: &[String], max_names: usize) -> String {
    let (mut names, mut rest) = (Vec::new(), 0usize);
    for function in functions {
        let name = in_sentence(function);
        if names.len() < max_names {
            push_unique(&mut names, name);
        } else if !names.contains(&name) {
            rest += 1;
        }
    }
    let mut text = comma_separated(&names);
    if rest > 0 {
        put!(&mut text, " and {rest} more");
    }
    text
}

/// Describes a clear change in peak memory, as in `rose by 64.00 MiB, to 67.00 MiB`.
#[inline(never)]
fn memory_change(row: &BenchmarkResult) -> Option<String> {
    let delta = row.vs_build.as_ref()?.peak_rss_delta_bytes? as f64;
    let now = row.memory?.peak_rss_bytes as f64;
    let verb = if delta < 0.0 { "fell" } else { "rose" };
    let (amount, now) = (units::bytes(delta.abs()), units::bytes(now));
    Some(format!("{verb} by {amount}, to {now}"))
}
