//! What a table cannot hold: warnings and reasons, each said once for all the benchmarks that it concerns.

use super::layout::Tone;
use super::{units, verdict};
use crate::analysis::{Basis, BenchmarkResult, CaseResults, Checked, RunResults, Status};
use crate::model::{CompactSort, NoticeKind};
use std::collections::HashMap;

/// How many benchmarks a note names before it counts the rest: under a table that lists them, and for a whole run.
const MAX_NAMED: (usize, usize) = (4, 40);

/// How much a note matters, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Level {
    Alarm,
    Warning,
    Note,
}

impl Level {
    fn of(kind: NoticeKind) -> Self {
        match kind {
            NoticeKind::ResultChanged | NoticeKind::Unoptimized => Self::Alarm,
            NoticeKind::Added | NoticeKind::Removed | NoticeKind::Unaligned => Self::Note,
            _ => Self::Warning,
        }
    }

    pub fn label(self) -> (&'static str, Tone) {
        match self {
            Self::Alarm => ("WARNING:", Tone::Alarm),
            Self::Warning => ("warning:", Tone::Caution),
            Self::Note => ("note:", Tone::Quiet),
        }
    }
}

/// Messages in the order first met, each with what it is about.
#[derive(Default)]
struct Notes {
    notes: Vec<(Level, String, Vec<String>)>,
    index: HashMap<(Level, String), usize>,
}

impl Notes {
    fn add(&mut self, level: Level, subject: &str, message: &str) {
        let at = *self
            .index
            .entry((level, message.to_owned()))
            .or_insert(self.notes.len());
        if at == self.notes.len() {
            self.notes.push((level, message.to_owned(), Vec::new()));
        }
        let subjects = &mut self.notes[at].2;
        if !subject.is_empty() && subjects.last().is_none_or(|last| last != subject) {
            subjects.push(subject.to_owned());
        }
    }

    /// A note that concerns `all` subjects names none.
    fn sentences(mut self, all: usize, most_named: usize) -> Vec<(Level, String)> {
        self.notes.compact_sort_by_key(|(level, ..)| *level);
        let sentence = |(level, message, subjects): (Level, String, Vec<String>)| match subjects
            .len()
        {
            count if count == 0 || count == all => (level, message),
            count if count <= most_named => (level, format!("{}: {message}", subjects.join(", "))),
            count => {
                let named = subjects[..most_named - 1].join(", ");
                (
                    level,
                    format!("{named} and {} more: {message}", count + 1 - most_named),
                )
            }
        };
        self.notes.into_iter().map(sentence).collect()
    }
}

/// The notes under a case's table.
pub(super) fn of_case(case: &CaseResults) -> Vec<(Level, String)> {
    let mut notes = Notes::default();
    for row in &case.benchmarks {
        let subject = row
            .name
            .strip_prefix(&row.case)
            .and_then(|rest| rest.strip_prefix('/'))
            .unwrap_or(&row.name);
        for warning in &row.warnings {
            notes.add(Level::of(warning.kind), subject, &warning.message);
        }
        for reason in reasons(case, row) {
            notes.add(Level::Note, subject, &reason);
        }
    }
    let samples = || case.benchmarks.iter().filter_map(|row| row.samples.first());
    if case.plan.implementations.len() > 1 && samples().any(|sample| sample.block.is_none()) {
        notes.add(
            Level::Note,
            "",
            "the record has no block ids, so nothing is paired and there are no verdicts",
        );
    }
    if case
        .benchmarks
        .iter()
        .any(|row| row.rounds.is_none() && row.time_ns.is_some_and(|time| time.low.is_some()))
    {
        notes.add(
            Level::Note,
            "",
            "the record has no rounds, so intervals are a seeded bootstrap over blocks",
        );
    }
    notes.sentences(case.benchmarks.len(), MAX_NAMED.0)
}

fn reasons(case: &CaseResults, row: &BenchmarkResult) -> Vec<String> {
    let mut reasons = Vec::new();
    let standing = match (row.status, row.validation) {
        (Status::Unsupported, _) => Some("unsupported"),
        (Status::Ok, Checked::ExpectedDifference) => Some("expected difference"),
        _ => verdict::is_unchecked(case, row).then_some("unchecked"),
    };
    reasons.extend(
        standing
            .zip(row.reason.as_ref())
            .map(|(standing, reason)| format!("{standing}: {reason}")),
    );
    for (datasets, what) in [
        (row.outcomes.raised_flags, "raised flags"),
        (row.outcomes.trapped, "trapped"),
    ] {
        if datasets > 0 {
            reasons.push(format!(
                "{what} on {}",
                units::counted(datasets as usize, "dataset")
            ));
        }
    }
    // An expected difference was explained above.
    let ranked = row
        .vs_implementation
        .iter()
        .filter(|_| row.validation != Checked::ExpectedDifference);
    for comparison in ranked.chain(&row.vs_build) {
        reasons.extend(
            comparison
                .reason
                .as_ref()
                .map(|reason| format!("{}: {reason}", comparison.decision)),
        );
        if comparison.basis == Some(Basis::Totals) {
            reasons.push("compared by total time, as rare slow calls escape the median".to_owned());
        }
    }
    reasons
}

/// What to know about whole runs.
pub(super) fn of_runs(runs: &[RunResults]) -> Vec<(Level, String)> {
    let mut notes = Notes::default();
    for run in runs {
        let suite = run
            .start
            .as_ref()
            .filter(|_| runs.len() > 1)
            .map(|start| start.suite.to_string());
        for notice in &run.notices {
            if notice.kind == NoticeKind::Removed {
                notes.add(
                    Level::Note,
                    &notice.message,
                    "removed: only the baseline has it",
                );
                continue;
            }
            let parts = [&suite, &notice.case, &notice.implementation, &notice.scale];
            let subject: Vec<&str> = parts.into_iter().flatten().map(String::as_str).collect();
            notes.add(Level::of(notice.kind), &subject.join("/"), &notice.message);
        }
        if !run.complete {
            notes.add(
                Level::Warning,
                &suite.unwrap_or_default(),
                "the run did not finish, so results may be missing",
            );
        }
    }
    notes.sentences(0, MAX_NAMED.1)
}
