//! Collects the warnings and explanations for a case's card on the page. Each is listed once, with
//! the names of the benchmarks that it is about.

use super::markup::{Escaped, Prose, note_class, shortened};
use crate::analysis::{Basis, Checked, Entry, MergedCase, Status};
use crate::model::{CompactSort, NoticeKind, Schedule};
use crate::report::append::comma_separated;
use crate::report::case_rows::name_in_case;
use crate::report::notes::{self, Level, Notes};

/// A note names at most this many benchmarks. It only counts the rest.
const MAX_NAMES: usize = 4;
/// A reason is cut to this many characters.
const MAX_REASON_LENGTH: usize = 300;

/// Returns an `<li>` element for each distinct note of the case, the most serious first.
pub(super) fn list_items(case: &MergedCase<'_>) -> Vec<String> {
    let mut notes = Notes::default();
    for row in &case.rows {
        let name = name_in_case(row.latest.result);
        visit_notes(case, &row.latest, &mut |level, message| {
            notes.find_or_add(level, message).add_subject(name);
        });
    }
    let Notes(mut notes) = notes;
    notes.compact_sort_by(|a, b| (a.level, &a.message).cmp(&(b.level, &b.message)));

    let mut items = Vec::new();
    for note in &notes {
        let names = &note.subjects;
        let prefix = if names.len() == case.rows.len() {
            String::new()
        } else if names.len() <= MAX_NAMES {
            format!("<b>{}</b>: ", Escaped(&comma_separated(names)))
        } else {
            let (named, rest) = names.split_at(MAX_NAMES - 1);
            let named = comma_separated(named);
            format!("<b>{}</b> and {} more: ", Escaped(&named), rest.len())
        };
        let (class, message) = (note_class(note.level), Prose(&note.message));
        items.push(format!("<li class={class}>{prefix}{message}</li>"));
    }
    items
}

/// Calls `add` with the level and the message of each note about one benchmark of `case`.
fn visit_notes(case: &MergedCase<'_>, entry: &Entry<'_>, add: &mut dyn FnMut(Level, &str)) {
    let result = entry.result;
    for warning in &result.warnings {
        let level = match warning.kind {
            NoticeKind::ResultChanged => Level::Alarm,
            _ => Level::Warning,
        };
        add(level, &warning.message);
    }

    let has_several_implementations = entry.case.plan.implementations.len() > 1;
    let state = match (result.status, result.validation) {
        (Status::Unsupported, _) => Some((Level::Note, "unsupported")),
        (Status::Ok, Checked::ExpectedDifference) => Some((
            Level::Warning,
            "timed but not ranked, as its result differs",
        )),
        (Status::Ok, Checked::Unchecked) if has_several_implementations => Some((
            Level::Warning,
            "nothing checked its results, so it may not do the same work",
        )),
        (Status::Ok, _) => None,
        _ => Some((Level::Alarm, "failed, so it has no time and is in no plot")),
    };
    if let Some((level, state)) = state {
        match &result.reason {
            // The "Correctness" section gives the reason for a failure in full.
            Some(reason) if !result.status.is_failure() => {
                let reason = shortened(reason, MAX_REASON_LENGTH);
                add(level, &format!("{state}: {reason}"));
            }
            _ => add(level, state),
        }
    }

    for comparison in notes::comparisons_to_explain(result) {
        let Some(comparison) = comparison else {
            continue;
        };
        if let Some(reason) = &comparison.reason {
            let reason = shortened(reason, MAX_REASON_LENGTH);
            add(Level::Note, &format!("{}: {reason}", comparison.decision));
        }
        match comparison.basis {
            Some(Basis::Totals) => add(Level::Note, notes::COMPARED_BY_TOTALS),
            Some(Basis::Unpaired) => add(
                Level::Note,
                "the baseline's time comes from an earlier run, so it decides nothing",
            ),
            _ => {}
        }
    }

    if has_several_implementations
        && result.time_ns.is_some()
        && result.rounds.is_none()
        && !entry.has_implementation_comparisons()
    {
        add(
            Level::Note,
            "the implementations did not take turns, so there are no verdicts",
        );
    }
    if result.schedule == Some(Schedule::Exclusive) {
        add(Level::Note, notes::MEASURED_EXCLUSIVELY);
    }
    if notes::is_bootstrapped(result) {
        add(Level::Note, notes::BOOTSTRAPPED);
    }
    if result.time_ns.is_some() && !entry.source.run.is_compatible_with(case.source.run) {
        let message = "measured in another environment, or an unknown one, so it is in no plot";
        add(Level::Note, message);
    }
}
