//! A status or a verdict as a word, a symbol and a colour, so that none of them stands alone.

use crate::analysis::{Basis, Checked, Comparison, Entry, SourceRun, Status};
use crate::model::{Decision, NoticeKind};
use crate::report::units;

pub(super) fn badge(class: &str, words: &str) -> String {
    format!("<span class=\"badge {class}\">{words}</span>")
}

/// Why a benchmark has no time.
pub(super) fn status(status: Status) -> String {
    match status {
        Status::Ok => String::new(),
        Status::Invalid => badge("failed", "wrong result"),
        Status::Crashed => badge("failed", "crashed"),
        Status::Timeout => badge("failed", "timed out"),
        Status::Unsupported => badge("quiet", "unsupported"),
    }
}

/// Whether a benchmark's results are right, and a rank that sorts the worst first.
pub(super) fn check(entry: &Entry<'_>) -> (String, u8) {
    match (entry.result.status, entry.result.validation) {
        (Status::Unsupported, _) => (status(Status::Unsupported), 3),
        (Status::Ok, Checked::Passed) => ("<span class=passed>passed</span>".to_owned(), 4),
        (Status::Ok, Checked::ExpectedDifference) => (badge("doubt", "expected difference"), 1),
        (Status::Ok, _) if entry.case.plan.implementations.len() > 1 => {
            (badge("doubt", "unchecked"), 2)
        }
        (Status::Ok, _) => ("<span class=faint>unchecked</span>".to_owned(), 2),
        (failed, _) => (status(failed), 0),
    }
}

/// The class of a warning, and a word or two for it.
pub(super) fn warning(kind: NoticeKind) -> (&'static str, &'static str) {
    match kind {
        NoticeKind::Added => ("quiet", "new"),
        NoticeKind::AtFloor => ("doubt", "optimised away?"),
        NoticeKind::ClockDominates => ("doubt", "clock overhead"),
        NoticeKind::Sensitive => ("doubt", "order-sensitive"),
        NoticeKind::RareCosts => ("doubt", "rare costs"),
        NoticeKind::Slow => ("doubt", "over budget"),
        NoticeKind::SuspectResult => ("doubt", "suspect result"),
        NoticeKind::UnrepeatableInput => ("doubt", "unrepeatable input"),
        _ => ("doubt", "warning"),
    }
}

pub(super) fn older(source: SourceRun<'_>) -> String {
    if source.is_older {
        format!(
            " <a class=\"badge older\" href=#run-{}>older run</a>",
            source.age
        )
    } else {
        String::new()
    }
}

/// A comparison's verdict. One between results that are not known to be right is never coloured as a gain.
pub(super) fn verdict(comparison: &Comparison, is_verified: bool) -> String {
    let decision = comparison.decision.to_string();
    match comparison.decision {
        _ if comparison.result_changed => badge("changed", &format!("{decision}, result changed")),
        _ if comparison.basis == Some(Basis::Unpaired) => badge("doubt", "unpaired"),
        Decision::Faster | Decision::Slower | Decision::Equivalent if !is_verified => {
            badge("doubt", &format!("{decision}, unchecked"))
        }
        _ => badge(&decision, &decision),
    }
}

/// The ends of a comparison's interval, each as `text` gives a change in percent.
pub(super) fn interval(comparison: &Comparison, text: fn(f64) -> String) -> String {
    match comparison.low_pct.zip(comparison.high_pct) {
        Some((low, high)) if high < 1e5 => format!("{} to {}", text(low), text(high)),
        Some((low, _)) => format!("{} or more", text(low)),
        None if comparison.delta_pct.is_some() => "no interval".to_owned(),
        None => String::new(),
    }
}

/// A change in percent, as the factor that it comes to.
pub(super) fn factor(pct: f64) -> String {
    units::ratio(1.0 + pct / 100.0)
}
