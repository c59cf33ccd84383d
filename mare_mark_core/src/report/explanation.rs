//! The wording of an explanation that the terminal and the HTML report share.

use super::append::put;
use super::units;
use crate::model::{Cost, Explanation};

/// Formats nanoseconds, or gives a dash for something that had no sample.
pub fn sampled_time(ns: f64) -> String {
    if ns == 0.0 {
        "–".to_owned()
    } else {
        units::time(ns)
    }
}

/// Formats the change in a cost with its sign. Without a baseline, it formats the cost's share of
/// the whole call instead.
pub fn change_or_share(cost: &Cost, explanation: &Explanation) -> String {
    match (cost.delta_ns(), explanation.frames.first()) {
        (Some(delta @ 0.0..), _) => format!("+{}", units::time(delta)),
        (Some(delta), _) => units::time(delta),
        (None, Some(whole)) => units::percent(100.0 * cost.ns / whole.ns),
        (None, None) => String::new(),
    }
}

/// Returns the sentence about instruction counts, if there are any.
pub fn instruction_counts(explanation: &Explanation) -> Option<String> {
    let current = *explanation.instructions.first()?;
    let mut text = format!("{} instructions per call", units::count(current));
    if let Some(&baseline) = explanation.instructions.get(1) {
        let change = units::change(100.0 * (current / baseline - 1.0));
        put!(&mut text, ", {} before ({change})", units::count(baseline));
    }
    let tool = &explanation.counted_by;
    put!(
        &mut text,
        "; counted by {tool}, with any untimed setup of a call"
    );
    Some(text)
}
