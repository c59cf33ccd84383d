//! Collects the warnings and explanations that do not fit in a table. Each is stated once, with the
//! names of all the benchmarks that it is about.

use super::append::{Joined, comma_separated, put};
use super::case_rows::CaseRows;
use super::style::Style;
use super::suites::{AmbiguousNames, suite};
use super::units;
use crate::analysis::{Basis, BenchmarkResult, Checked, Comparison, RunResults, Status};
use crate::model::{CompactSort, Decision, NoticeKind, Schedule};

/// How many benchmarks a note names. It only counts the rest.
const MAX_NAMES: usize = 4;

// The HTML page has these messages too.
pub(super) const UNFINISHED_RUN: &str = "the run did not finish, so results may be missing";
pub(super) const COMPARED_BY_TOTALS: &str =
    "compared by mean time, because a few calls are far slower than the rest";
pub(super) const MEASURED_EXCLUSIVELY: &str = "measured with one process alive at a time, not in \
    quick turns with what it is compared with, so a busy machine disturbs it more";
pub(super) const BOOTSTRAPPED: &str = "the record does not say which process took each sample, so \
    the ranges come from a seeded bootstrap, and leave out how much processes differ";

/// How much a note matters. The most serious level sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Alarm,
    Warning,
    Note,
}

impl Level {
    fn of(kind: NoticeKind) -> Self {
        match kind {
            NoticeKind::Unoptimized => Self::Alarm,
            NoticeKind::SingleProcess | NoticeKind::Unaligned | NoticeKind::Unexplained => {
                Self::Note
            }
            _ => Self::Warning,
        }
    }

    /// The word that comes before a note of this level.
    pub fn label(self) -> &'static str {
        match self {
            Self::Alarm => "WARNING:",
            Self::Warning => "warning:",
            Self::Note => "note:",
        }
    }

    /// The style of that word in a terminal.
    pub fn style(self) -> Style {
        match self {
            Self::Alarm => Style::Alarm,
            Self::Warning => Style::Caution,
            Self::Note => Style::Faint,
        }
    }
}

/// A message, and the names of the benchmarks, cases or suites that it is about.
pub(super) struct Note {
    pub level: Level,
    pub message: String,
    pub subjects: Vec<String>,
    /// Whether the subjects have figures of their own. Those in `message` are then the first's.
    figures_differ: bool,
}

impl Note {
    /// Adds a subject, unless it is the one that was added last.
    #[inline(never)]
    pub fn add_subject(&mut self, subject: &str) {
        if self.subjects.last().is_none_or(|last| last != subject) {
            self.subjects.push(subject.to_owned());
        }
    }

    /// Says what the note is about, as in `in a, b, c and 9 more`, unless it is about everything.
    pub fn scope(&self) -> Option<String> {
        let mut text = format!("in {}", some_names(&self.subjects));
        if self.figures_differ {
            put!(&mut text, " (the figures are those of the first)");
        }
        (!self.subjects.is_empty()).then_some(text)
    }
}

/// Lists the first few of `names`, and counts the rest.
#[inline(never)]
pub(super) fn some_names(names: &[String]) -> String {
    if names.len() <= MAX_NAMES {
        return comma_separated(names);
    }
    let (named, rest) = names.split_at(MAX_NAMES - 1);
    format!("{} and {} more", comma_separated(named), rest.len())
}

/// Distinct notes, in the order in which they were first added.
#[derive(Default)]
pub(super) struct Notes(pub Vec<Note>);

impl Notes {
    /// Returns the note with this level and message, after adding it if it is new.
    #[inline(never)]
    pub fn find_or_add(&mut self, level: Level, message: &str) -> &mut Note {
        let is_same = |note: &Note| note.level == level && note.message == message;
        let index = self.0.iter().position(is_same).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(Note {
                level,
                message: message.to_owned(),
                subjects: Vec::new(),
                figures_differ: false,
            });
        }
        &mut self.0[index]
    }

    /// Adds a message about `subject`. An empty subject is not listed.
    #[inline(never)]
    fn add(&mut self, level: Level, subject: &str, message: &str) {
        let note = self.find_or_add(level, message);
        if !subject.is_empty() {
            note.add_subject(subject);
        }
    }

    /// Puts the most serious notes first, and otherwise keeps their order.
    #[inline(never)]
    pub fn sort_by_level(&mut self) {
        self.0.compact_sort_by_key(|note| note.level);
    }

    /// Adds a message that has figures. It joins a note that starts with the same words, and that
    /// note keeps the message with the largest figure, such as the budget that is enough for all.
    fn add_with_figures(&mut self, level: Level, subject: &str, message: &str) {
        let (words, figure) = words_and_figure(message);
        let mut notes = self.0.iter_mut();
        let Some(note) = notes.find(|note| words_and_figure(&note.message).0 == words) else {
            return self.add(level, subject, message);
        };
        note.figures_differ |= note.message != message;
        if figure > words_and_figure(&note.message).1 {
            message.clone_into(&mut note.message);
            note.subjects.insert(0, subject.to_owned());
        } else {
            note.add_subject(subject);
        }
    }
}

/// Returns the words of `message` before its first figure, and that figure.
#[inline(never)]
fn words_and_figure(message: &str) -> (&str, f64) {
    let start = message.find(|it: char| it.is_ascii_digit());
    let (words, rest) = message.split_at(start.unwrap_or(message.len()));
    let after = rest.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    (
        words,
        rest[..rest.len() - after.len()].parse().unwrap_or(0.0),
    )
}

/// Whether the range of the benchmark's time comes from a bootstrap, because it has no rounds.
pub(super) fn is_bootstrapped(row: &BenchmarkResult) -> bool {
    row.rounds.is_none() && row.time_ns.is_some_and(|time| time.low.is_some())
}

/// The comparisons of a benchmark that may need a note.
///
/// A benchmark with an expected difference is not compared with the first implementation. The note
/// on that difference already explains why, so that comparison is left out.
pub(super) fn comparisons_to_explain(row: &BenchmarkResult) -> [Option<&Comparison>; 2] {
    let is_ranked = row.validation != Checked::ExpectedDifference;
    [
        row.vs_implementation.as_ref().filter(|_| is_ranked),
        row.vs_build.as_ref(),
    ]
}

/// Adds the notes about `row`, which is called `subject`.
fn add_notes_of_benchmark(
    notes: &mut Notes,
    case: &CaseRows<'_>,
    row: &BenchmarkResult,
    subject: &str,
) {
    for warning in &row.warnings {
        let (level, message) = (Level::of(warning.kind), &warning.message);
        match warning.kind {
            // The summary has these.
            NoticeKind::Added | NoticeKind::ResultChanged => {}
            // These quote the user's own words, in which a digit is no figure.
            NoticeKind::SuspectResult | NoticeKind::UnrepeatableInput => {
                notes.add(level, subject, message);
            }
            _ => notes.add_with_figures(level, subject, message),
        }
    }
    let state = match (row.status, row.validation) {
        (Status::Unsupported, _) => Some("unsupported"),
        (Status::Ok, Checked::ExpectedDifference) => Some("not ranked, as its result may differ"),
        _ => case
            .is_unchecked(row)
            .then_some("unchecked, so it may not do the same work as the others"),
    };
    if let (Some(state), Some(reason)) = (state, &row.reason) {
        notes.add(Level::Note, subject, &format!("{state}: {reason}"));
    }
    for (count, what) in [
        (row.outcomes.raised_flags, "raised flags"),
        (row.outcomes.trapped, "trapped"),
    ] {
        if count > 0 {
            let inputs = units::counted(count as usize, "input");
            notes.add_with_figures(Level::Note, subject, &format!("{what} on {inputs}"));
        }
    }
    for comparison in comparisons_to_explain(row) {
        let Some(comparison) = comparison else {
            continue;
        };
        if let Some(reason) = &comparison.reason {
            let message = format!("{}: {reason}", comparison.decision);
            if comparison.decision != Decision::Incomparable {
                notes.add_with_figures(Level::Note, subject, &message);
            } else if comparison.against.is_some() {
                // The summary says why a benchmark could not be compared with its baseline.
                notes.add(Level::Note, subject, &message);
            }
        }
        // How the processes took turns matters to the reader only if it may have cost a verdict.
        if comparison.decision == Decision::Inconclusive
            && row.schedule == Some(Schedule::Exclusive)
        {
            notes.add(Level::Note, subject, MEASURED_EXCLUSIVELY);
        }
        if comparison.basis == Some(Basis::Totals) {
            notes.add(Level::Note, subject, COMPARED_BY_TOTALS);
        }
        if (comparison.allocations_delta).is_some_and(|it| it.count != 0.0 || it.bytes != 0.0) {
            let message = "it allocates more or less than the baseline, as the table shows";
            notes.add(Level::Note, subject, message);
        }
    }
    if case.plan.implementations.len() > 1
        && row.samples.first().is_some_and(|it| it.block.is_none())
    {
        let message = "the record does not say which samples were taken side by side, so there \
                       are no verdicts";
        notes.add(Level::Note, subject, message);
    }
    if is_bootstrapped(row) {
        notes.add(Level::Note, subject, BOOTSTRAPPED);
    }
}

/// Every distinct note about `runs` or their benchmarks, the most serious first.
pub(super) fn of_runs(runs: &[RunResults]) -> Vec<Note> {
    let (mut notes, names) = (Notes::default(), AmbiguousNames::among(runs));
    for run in runs {
        let target = suite(run).filter(|_| runs.len() > 1);
        let target = target.map(|suite| suite.to_string());
        for notice in &run.notices {
            let mut subject = Joined::new("/");
            for part in [&target, &notice.case, &notice.implementation, &notice.scale] {
                subject.push_some(part.as_deref());
            }
            // The summary lists the benchmarks that were removed.
            if notice.kind != NoticeKind::Removed {
                notes.add(Level::of(notice.kind), &subject.text, &notice.message);
            }
        }
        if !run.complete {
            let subject = target.as_deref().unwrap_or_default();
            notes.add(Level::Warning, subject, UNFINISHED_RUN);
        }
        for case in &run.cases {
            let case = CaseRows::shown(case);
            for row in &case.rows {
                let name = names.qualify(suite(run), &row.name);
                add_notes_of_benchmark(&mut notes, &case, row, &name);
            }
        }
    }
    notes.sort_by_level();
    notes.0
}
