//! The short labels of the page: statuses, verdicts, warnings, and tags that say where a result
//! comes from.
//!
//! A badge's CSS class gives it a colour and a symbol. It always has words too, so that a reader
//! never depends on the colour.

use super::markup::Escaped;
use crate::analysis::{
    Basis, BenchmarkResult, Checked, Comparison, Entry, GateOutcome, MergedRuns, SourceRun, Status,
};
use crate::model::{Decision, NoticeKind};
use crate::report::answer::Item;
use crate::report::append::put;
use std::fmt::Display;

/// The markup of a badge with a CSS class and a label. The label is markup.
#[inline(never)]
pub(super) fn badge(class: &str, label: &dyn Display) -> String {
    format!("<span class=\"badge {class}\">{label}</span>")
}

/// The badge that says why a benchmark has no time. [`Status::Ok`] has none.
#[inline(never)]
pub(super) fn status(status: Status) -> String {
    let (class, label) = match status {
        Status::Ok => return String::new(),
        Status::Invalid => ("failed", "wrong result"),
        Status::Crashed => ("failed", "crashed"),
        Status::Timeout => ("failed", "timed out"),
        Status::Unsupported => ("quiet", "unsupported"),
    };
    badge(class, &label)
}

/// The markup that says whether a benchmark's results are right, and a rank that sorts the worst
/// outcome first.
pub(super) fn validation(entry: &Entry<'_>) -> (String, u8) {
    match (entry.result.status, entry.result.validation) {
        (Status::Unsupported, _) => (status(Status::Unsupported), 3),
        (Status::Ok, Checked::Passed) => ("<span class=passed>passed</span>".to_owned(), 4),
        (Status::Ok, Checked::ExpectedDifference) => (badge("doubt", &"expected difference"), 1),
        (Status::Ok, _) if entry.case.plan.implementations.len() > 1 => {
            (badge("doubt", &"unchecked"), 2)
        }
        // A lone implementation is compared with no other, so it is no fault that nothing checks it.
        (Status::Ok, _) => (String::new(), 2),
        (failed, _) => (status(failed), 0),
    }
}

/// The badge of a benchmark that the gate did not clear, preceded by a space.
pub(super) fn gate(item: &Item<'_>) -> &'static str {
    if item.gate == Some(GateOutcome::Regression) {
        " <span class=\"badge failed\">fails the gate</span>"
    } else if item.is_uncleared() {
        " <span class=\"badge doubt\">not cleared by the gate</span>"
    } else {
        ""
    }
}

/// A badge for each warning about `result`, preceded by a space. Each links to the case, which has
/// the whole message.
#[inline(never)]
pub(super) fn warnings(result: &BenchmarkResult, case_index: usize) -> String {
    let mut markup = String::new();
    for it in &result.warnings {
        // The verdict already shows a changed result.
        if it.kind != NoticeKind::ResultChanged {
            let (class, label) = warning(it.kind);
            // The keyboard skips it, because the name before it is a link to the same place.
            put!(
                &mut markup,
                " <a class=\"badge {class}\" href=#case-{case_index} tabindex=-1 \
                 title=\"{}\">{label}</a>",
                Escaped(&it.message)
            );
        }
    }
    markup
}

/// The CSS class and the label of the badge for a kind of warning.
fn warning(kind: NoticeKind) -> (&'static str, &'static str) {
    match kind {
        NoticeKind::Added => ("quiet", "new"),
        NoticeKind::AtFloor => ("doubt", "optimised away?"),
        NoticeKind::ClockDominates => ("doubt", "clock overhead"),
        NoticeKind::Sensitive => ("doubt", "depends on what ran before"),
        NoticeKind::RareCosts => ("doubt", "rare slow calls"),
        NoticeKind::Slow => ("doubt", "over its time budget"),
        NoticeKind::SlowFirstCall => ("quiet", "slow first call"),
        NoticeKind::IgnoresCount => ("doubt", "ignores the iteration count"),
        NoticeKind::GrowingCost => ("doubt", "slows with each call"),
        NoticeKind::SuspectResult => ("doubt", "suspect result"),
        NoticeKind::UnrepeatableInput => ("doubt", "unrepeatable input"),
        _ => ("doubt", "warning"),
    }
}

/// The badge that links a result to the older run that it comes from, preceded by a space. A result
/// of one of the latest runs has none.
#[inline(never)]
pub(super) fn older_run(source: &SourceRun<'_>) -> String {
    if !source.is_older {
        return String::new();
    }
    let age = source.age;
    format!(" <a class=\"badge older\" href=#run-{age}>older run</a>")
}

/// The tag that names the bench target of a run, preceded by a space. There is none if the page
/// shows only one target.
#[inline(never)]
pub(super) fn suite_tag(merged: &MergedRuns<'_>, source: &SourceRun<'_>) -> String {
    if !has_several_suites(merged) {
        return String::new();
    }
    let suite = source.run.suite().to_string();
    format!(" <span class=suite>{}</span>", Escaped(&suite))
}

/// Whether the page shows more than one bench target.
pub(super) fn has_several_suites(merged: &MergedRuns<'_>) -> bool {
    // The cases are sorted by suite, so it is enough to compare the first with the last.
    match &merged.cases[..] {
        [first, .., last] => first.source.run.suite() != last.source.run.suite(),
        _ => false,
    }
}

/// The badge for a comparison's verdict. `is_verified` says that both results are known to be
/// right. If they are not, the badge is never coloured as a gain.
pub(super) fn verdict(comparison: &Comparison, is_verified: bool) -> String {
    let decision = comparison.decision.to_string();
    let (class, word, suffix) = match comparison.decision {
        _ if comparison.result_changed => ("changed", &*decision, ", result changed"),
        _ if comparison.basis == Some(Basis::Unpaired) => ("doubt", "measured apart", ""),
        Decision::Faster | Decision::Slower | Decision::Equivalent if !is_verified => {
            ("doubt", &*decision, ", unchecked")
        }
        _ => (&*decision, &*decision, ""),
    };
    badge(class, &format_args!("{word}{suffix}"))
}
