//! Writes the part of a case's card that says why its benchmarks changed: every cause, and every
//! function that differs from the baseline build's.

use super::markup::{self, Escaped, Prose, write_list};
use super::table::{Column, Table};
use crate::analysis::{Cause, MergedCase};
use crate::report::append::{push_unique, put};
use crate::report::function_names::description;
use crate::report::{cells, changes, units};

/// The list of changed functions shows this many, and collapses the rest.
const MAX_SHOWN_FUNCTIONS: usize = 8;

const COLUMNS: &[Column] = &[
    ("Function", "name"),
    ("Change per call", ""),
    ("Its code", ""),
    ("Mostly in its calls to", "name"),
];

/// Appends a block for each benchmark of `case` about whose change anything is known. A block
/// starts collapsed if only the code changed, and neither the time nor the memory.
pub(super) fn write_blocks(out: &mut String, case: &MergedCase<'_>) {
    for row in &case.rows {
        let result = row.latest.result;
        // A comparison from an older run is about an earlier change.
        let is_older = row.latest.source.is_older;
        let Some(comparison) = result.vs_build.as_ref().filter(|_| !is_older) else {
            continue;
        };
        let sentences = changes::sentences(result);
        if sentences.is_empty() && comparison.changed_functions.is_empty() {
            continue;
        }
        let verdict = cells::vs_build(result);
        put!(
            out,
            "<details class=causes{}><summary>What changed in {} ({} {})</summary>",
            if sentences.is_empty() { "" } else { " open" },
            Escaped(&result.name),
            Escaped(&verdict.number.text),
            Escaped(&verdict.remark.text),
        );
        for sentence in &sentences {
            put!(out, "<p>{}</p>", Prose(sentence));
        }
        write_causes(out, &comparison.causes);
        write_changed_functions(out, &comparison.changed_functions);
        put!(out, "</details>");
    }
}

fn write_causes(out: &mut String, causes: &[Cause]) {
    if causes.is_empty() {
        return;
    }
    let mut table = Table::new(COLUMNS);
    for cause in causes {
        table.start_row("");
        table.add(&function_markup(&cause.function));
        let sign = if cause.delta_ns < 0.0 { "" } else { "+" };
        table.add(&format_args!("{sign}{}", units::time(cause.delta_ns)));
        table.add(&cause.code);
        match &cause.callee {
            Some(callee) => table.add(&function_markup(callee)),
            None => table.add_empty(),
        }
    }
    table.write(out, "");
}

fn write_changed_functions(out: &mut String, functions: &[String]) {
    let mut items = Vec::new();
    for function in functions {
        let item = format!("<li>{}</li>", function_markup(function));
        push_unique(&mut items, item);
    }
    if !items.is_empty() {
        put!(
            out,
            "<p class=faint>It runs these functions, whose code changed:</p>"
        );
        write_list(out, "functions", &items, MAX_SHOWN_FUNCTIONS);
    }
}

/// The markup of a function's whole name.
#[inline(never)]
fn function_markup(function: &str) -> String {
    if let Some(words) = description(function) {
        words.to_owned()
    } else {
        format!("{}", markup::Code(function))
    }
}
