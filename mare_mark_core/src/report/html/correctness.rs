//! Writes the page's "Correctness" section: the details of each failure, and a table that counts
//! the outcomes of each implementation's datasets.

use super::badges;
use super::markup::{
    Code, Escaped, EscapedLines, Prose, command, shortened, write_deferred, write_term,
};
use super::table::{Column, Table};
use crate::analysis::{MergedRuns, Tally};
use crate::experiment::{Difference, first_difference};
use crate::model::{Validation, ValidationFailure};
use crate::report::append::{Joined, put};
use crate::report::{failure, units};

/// This many failures start expanded. The rest start collapsed.
const MAX_OPEN_FAILURES: usize = 5;
/// The table of outcomes starts expanded if it has at most this many implementations.
const MAX_OPEN_OUTCOME_ROWS: usize = 12;
/// A shrink path starts expanded if it has at most this many steps.
const MAX_OPEN_SHRINK_STEPS: usize = 6;
/// Of a longer shrink path, only this many of the last steps are listed.
const MAX_SHRINK_STEPS: usize = 100;

const OUTCOME_COLUMNS: &[Column] = &[
    ("Implementation", "name"),
    ("Passed", ""),
    ("Wrong", "bad"),
    ("Crashed or timed out", "bad"),
    ("Expected difference", ""),
    ("Unsupported", ""),
    ("Unchecked", ""),
    ("Raised flags", ""),
    ("Trapped", ""),
];

/// The attribute that makes a `<details>` element start expanded, if `is_open`.
fn open_if(is_open: bool) -> &'static str {
    if is_open { " open" } else { "" }
}

pub(super) fn write_section(out: &mut String, merged: &MergedRuns<'_>) {
    put!(out, "\n<section id=correctness><h2>Correctness</h2>");
    let failures = merged.cases.iter().flat_map(|case| &case.failures);
    for (index, (source, failure)) in failures.enumerate() {
        put!(
            out,
            "\n<details class=\"card failure\" id=failure-{index}{}>\
             <summary><b>{}</b>{}{} {}</summary><dl>",
            open_if(index < MAX_OPEN_FAILURES),
            Escaped(&failure::failure_name(failure)),
            badges::suite_tag(merged, source),
            badges::older_run(source),
            badges::badge("failed", &Prose(&failure::headline(&failure.validation))),
        );
        write_evidence(out, failure);
        write_circumstances(out, failure);
        put!(out, "</dl></details>");
    }
    write_outcomes(out, merged);
    put!(out, "</section>");
}

/// Appends a term whose value is preformatted text, unless there is no text to show.
#[inline(never)]
fn write_text_block(out: &mut String, name: &str, text: Option<&str>) {
    let markup = format!("{}", EscapedLines(text.unwrap_or_default()));
    if !markup.is_empty() {
        write_term(out, name, &format_args!("<pre>{markup}</pre>"));
    }
}

/// Appends the terms that show what went wrong: the cause, the input, the results and the output.
fn write_evidence(out: &mut String, failure: &ValidationFailure) {
    let validation = &failure.validation;
    write_text_block(out, "Cause", validation.reason.as_deref());
    write_text_block(
        out,
        "Smallest failing input",
        failure.minimal_input.as_deref(),
    );
    write_results(out, validation);
    write_text_block(out, "Trap", validation.trap.as_deref());
    write_text_block(out, "Standard output", validation.stdout.as_deref());
    write_text_block(out, "Standard error", validation.stderr.as_deref());
}

/// Appends the expected and the actual result. If they are short, the difference is highlighted in
/// them. If they are long, it is highlighted in excerpts that come first.
fn write_results(out: &mut String, validation: &Validation) {
    let (expected_name, actual_name) = if failure::is_tie(validation) {
        ("The other", "This one")
    } else {
        ("Expected", "Actual")
    };
    let expected =
        failure::result_with_flags(validation.expected.as_deref(), &validation.expected_flags);
    let actual = failure::result_with_flags(validation.actual.as_deref(), &validation.actual_flags);
    if let (Some(expected), Some(actual)) = (&expected, &actual)
        && let Some(excerpts) = first_difference(expected, actual)
    {
        let (first, second) = highlighted(&excerpts);
        if excerpts.expected == *expected && excerpts.actual == *actual {
            write_term(out, expected_name, &format_args!("<pre>{first}</pre>"));
            write_term(out, actual_name, &format_args!("<pre>{second}</pre>"));
            return;
        }
        let name = "First difference";
        write_term(out, name, &format_args!("<pre>{first}\n{second}</pre>"));
    }
    write_text_block(out, expected_name, expected.as_deref());
    write_text_block(out, actual_name, actual.as_deref());
}

/// The markup of the expected and the actual excerpt. In each, the part between their common prefix
/// and their common suffix is highlighted.
fn highlighted(excerpts: &Difference) -> (String, String) {
    let (prefix, suffix) = (excerpts.common_prefix(), excerpts.common_suffix());
    let highlight = |text: &str| {
        let middle = Escaped(&text[prefix.len()..text.len() - suffix.len()]);
        format!(
            "{}<mark>{middle}</mark>{}",
            Escaped(prefix),
            Escaped(suffix)
        )
    };
    (highlight(&excerpts.expected), highlight(&excerpts.actual))
}

/// Appends the terms that say how the failure was found, and how to reproduce it.
fn write_circumstances(out: &mut String, failure: &ValidationFailure) {
    let validation = &failure.validation;
    if failure::is_tie(validation) {
        write_term(out, "To settle it", &Prose(failure::TIE_ADVICE));
    } else if let Some(oracle) = &validation.oracle {
        write_term(out, "Judged by", &Code(oracle));
    }
    if let Some(call) = failure::failed_call(validation) {
        write_term(out, "Call", &call);
    }
    if let Some(code) = validation.exit_code.filter(|&code| code != 0) {
        write_term(out, "Exit code", &code);
    }
    if !failure.shrink_path.is_empty() {
        write_term(
            out,
            "How it was made smaller",
            &shrink_path(&failure.shrink_path),
        );
    }
    let mut dataset = format!("input {}", validation.dataset_id);
    if let Some(seed) = failure.seed {
        put!(&mut dataset, " of seed {seed}");
    }
    write_term(out, "Found on", &dataset);
    let original = failure.original_fingerprint.as_deref();
    if let Some(fingerprint) = original.or(validation.fingerprint.as_deref()) {
        write_term(out, "Hash of that input", &Code(fingerprint));
    }
    if let Some(fingerprint) = failure.minimal_fingerprint.as_deref() {
        write_term(out, "Hash of the smallest", &Code(fingerprint));
    }
    if let Some(command_line) = failure::replay_command(failure) {
        write_term(out, "Run it again", &command(&command_line));
    }
}

/// The markup of the steps by which a failing input was made smaller.
fn shrink_path(steps: &[String]) -> String {
    let skipped = steps.len().saturating_sub(MAX_SHRINK_STEPS);
    let mut markup = format!(
        "<details{}><summary>{}</summary><ol start={}>",
        open_if(steps.len() <= MAX_OPEN_SHRINK_STEPS),
        units::counted(steps.len(), "step"),
        skipped + 1
    );
    for step in &steps[skipped..] {
        put!(&mut markup, "<li>{}</li>", Code(&shortened(step, 160)));
    }
    put!(&mut markup, "</ol></details>");
    markup
}

/// One row of the table of outcomes.
struct OutcomeRow {
    /// The markup of the first cell.
    name: String,
    /// The numbers of datasets, one for each of [`OUTCOME_COLUMNS`] after the first.
    counts: [u64; 8],
}

impl OutcomeRow {
    fn new(name: String) -> Self {
        let counts = [0; 8];
        Self { name, counts }
    }

    #[inline(never)]
    fn add(&mut self, tally: &Tally) {
        let counts = [
            tally.passed,
            tally.invalid,
            tally.infrastructure_failure,
            tally.expected_difference,
            tally.unsupported,
            tally.unchecked,
            tally.raised_flags,
            tally.trapped,
        ];
        for (sum, &count) in self.counts.iter_mut().zip(&counts) {
            *sum = sum.saturating_add(count);
        }
    }

    fn is_all_unchecked(&self) -> bool {
        matches!(self.counts, [0, 0, 0, 0, 0, _, 0, 0])
    }

    fn has_failures(&self) -> bool {
        let [_, wrong, crashed_or_timed_out, ..] = self.counts;
        wrong > 0 || crashed_or_timed_out > 0
    }

    #[inline(never)]
    fn add_to(&self, table: &mut Table) {
        table.start_row("");
        table.add(&self.name);
        for &count in &self.counts {
            table.add_number((count > 0).then_some(count as f64), units::count);
        }
    }
}

/// Sums the outcomes of each implementation of each case over its scales. Returns those rows, and a
/// row with their total.
fn count_outcomes(merged: &MergedRuns<'_>) -> (Vec<OutcomeRow>, OutcomeRow) {
    let (mut rows, mut total) = (Vec::new(), OutcomeRow::new("Total".to_owned()));
    for (case_index, case) in merged.cases.iter().enumerate() {
        let first_row = rows.len();
        // The implementations of the rows from `first_row` on.
        let mut implementations: Vec<&str> = Vec::new();
        for row in &case.rows {
            let result = row.latest.result;
            let implementation = result.implementation.as_str();
            let known = implementations.iter().position(|&it| it == implementation);
            let offset = known.unwrap_or(implementations.len());
            if known.is_none() {
                let mut name = format!("<a href=#case-{case_index}>{}", Escaped(&result.case));
                if case.latest.plan.implementations.len() > 1 {
                    put!(&mut name, "/{}", Escaped(implementation));
                }
                put!(&mut name, "</a>{}", badges::suite_tag(merged, &case.source));
                rows.push(OutcomeRow::new(name));
                implementations.push(implementation);
            }
            rows[first_row + offset].add(&result.outcomes);
            total.add(&result.outcomes);
        }
    }
    (rows, total)
}

/// Appends the table of outcomes. The implementations that failed come first.
fn write_outcomes(out: &mut String, merged: &MergedRuns<'_>) {
    let (rows, total) = count_outcomes(merged);
    let mut summary = Joined::new(", ");
    for ((heading, _), &count) in OUTCOME_COLUMNS[1..].iter().zip(&total.counts) {
        if count > 0 {
            let (count, outcome) = (units::count(count as f64), heading.to_lowercase());
            summary.push(&format_args!("{count} {outcome}"));
        }
    }
    if total.is_all_unchecked() {
        let message = "Nothing checked the results of these benchmarks.";
        return put!(out, "<p class=\"card faint\">{message}</p>");
    }
    let mut table = Table::new(OUTCOME_COLUMNS);
    for row in rows.iter().filter(|row| row.has_failures()) {
        row.add_to(&mut table);
    }
    for row in rows.iter().filter(|row| !row.has_failures()) {
        row.add_to(&mut table);
    }
    total.add_to(&mut table);
    put!(
        out,
        "<details class=card{}><summary><b>Inputs by outcome</b> \
         <span class=faint>{summary}</span></summary>",
        open_if(rows.len() <= MAX_OPEN_OUTCOME_ROWS)
    );
    let mut markup = String::new();
    table.write(&mut markup, " class=totalled");
    write_deferred(out, &markup);
    put!(out, "</details>");
}
