//! Writes what follows the tables in a terminal: their key, each fault in full, the warnings, and
//! last the summary of what changed.

use super::append::put;
use super::columns::{padded, width};
use super::escape::plain;
use super::notes::{self, Level, Note};
use super::style::Style;
use super::summary::{Change, Summary};
use super::{failure, key, suites};
use crate::analysis::{CaseResults, RunResults};
use crate::model::ValidationFailure;

/// The names of changed benchmarks are padded to the longest of them, but to no more than this.
const MAX_NAME_WIDTH: usize = 60;

/// The lines that explain the signs and verdicts in the tables.
pub(super) fn table_key(runs: &[RunResults], color: bool) -> String {
    let mut text = String::new();
    for sentence in &key::key(runs) {
        let gap = if text.is_empty() { "\n" } else { "" };
        put!(&mut text, "{gap}{}\n", Style::Faint.paint(sentence, color));
    }
    text
}

/// Everything after the key. It can be read without the tables.
pub(super) fn terminal_ending(runs: &[RunResults], color: bool) -> String {
    let (mut text, mut failure_lines) = (String::new(), String::new());
    let out = &mut text;
    for run in runs {
        let suite = suites::suite(run).filter(|_| runs.len() > 1);
        for (failed, repeats) in run.cases.iter().flat_map(distinct_failures) {
            put!(out, "\n{}", failure::failure_text(failed, color));
            if !repeats.is_empty() {
                failure::write_line(out, "also in", &notes::some_names(&repeats), color);
            }
            if let Some(suite) = suite {
                failure::write_line(out, "suite", &suite.to_string(), color);
            }
        }
        for failed in run.cases.iter().flat_map(|case| &case.failures) {
            put!(
                &mut failure_lines,
                "  {}  {}: {}\n",
                Style::Alarm.paint("FAILED", color),
                plain(&failure::failure_name(failed)),
                plain(&failure::headline(&failed.validation))
            );
        }
    }
    for (index, note) in notes::of_runs(runs).iter().enumerate() {
        put!(out, "{}", if index == 0 { "\n" } else { "" });
        write_note(out, note, color);
    }

    let summary = Summary::of(runs);
    put!(out, "\n{}\n", Style::Strong.paint(&summary.headline, color));
    write_changes(out, &summary.changes, color);
    put!(out, "{failure_lines}");
    for (line, reason) in &summary.others {
        put!(out, "  {}\n", plain(line));
        if let Some(reason) = reason {
            put!(out, "    ↳ {}\n", plain(reason));
        }
    }
    if let Some(next_step) = &summary.next_step {
        put!(out, "{}\n", plain(next_step));
    }
    text
}

/// Returns the first failure that shows each fault of a case, with the names of the later ones.
fn distinct_failures(case: &CaseResults) -> Vec<(&ValidationFailure, Vec<String>)> {
    let mut distinct: Vec<(&ValidationFailure, Vec<String>)> = Vec::new();
    for failed in &case.failures {
        let mut earlier = distinct.iter_mut();
        match earlier.find(|(first, _)| failure::show_same_fault(first, failed)) {
            Some((_, repeats)) => repeats.push(failure::failure_name(failed)),
            None => distinct.push((failed, Vec::new())),
        }
    }
    distinct
}

/// Appends a note. If its message has the form `fact; advice`, the advice gets a line of its own.
fn write_note(out: &mut String, note: &Note, color: bool) {
    let (fact, advice) = match note.message.split_once("; ") {
        Some((fact, advice)) => (fact, Some(advice)),
        None => (note.message.as_str(), None),
    };
    let fact_style = match note.level {
        Level::Alarm => Style::Strong,
        _ => Style::Normal,
    };
    let label = note.level.style().paint(note.level.label(), color);
    put!(out, "{label} {}\n", fact_style.paint(fact, color));
    for line in [note.scope().as_deref(), advice].into_iter().flatten() {
        put!(out, "  {}\n", plain(line));
    }
}

/// Appends one aligned line for each change, with its cause below it.
fn write_changes(out: &mut String, changes: &[Change], color: bool) {
    let (mut label_width, mut name_width, mut percentage_width) = (0, 0, 0);
    for change in changes {
        label_width = label_width.max(change.label.text.len());
        name_width = name_width.max(width(&change.name)).min(MAX_NAME_WIDTH);
        percentage_width = percentage_width.max(change.percentage.len());
    }
    for change in changes {
        let line = format!(
            "  {}  {}  {:>percentage_width$}  {}",
            (change.label.style).paint(&padded(&change.label.text, label_width), color),
            plain(&padded(&change.name, name_width)),
            change.percentage,
            change.times
        );
        put!(out, "{}\n", line.trim_end());
        for sentence in &change.sentences {
            put!(out, "    ↳ {}\n", plain(sentence));
        }
    }
}
