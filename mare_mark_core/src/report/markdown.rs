//! Writes runs as GitHub-flavoured Markdown, for a pull request comment or a step summary.
//!
//! What changed comes first. So if the document is cut to fit a comment, it loses only the
//! end of its table.

use super::append::{comma_separated, push_unique, put};
use super::case_rows::CaseRows;
use super::cells::{self, AllocationMetric, CellPair};
use super::escape::plain;
use super::failure::failure_text;
use super::findings::findings;
use super::gate::GateSummary;
use super::policy::policy_text;
use super::style::{Cell, Style};
use super::suites::{self, AmbiguousNames};
use super::summary::{Change, Summary};
use super::{baselines, key, notes, units};
use crate::analysis::{BenchmarkResult, RunResults};
use std::fmt::{self, Write};

/// A table with more rows than this starts collapsed.
const MAX_OPEN_ROWS: usize = 30;
const COLUMN_COUNT: usize = 7;
const HEADINGS: [&str; COLUMN_COUNT] = [
    "Benchmark",
    "Time",
    "Throughput",
    "vs first implementation",
    "vs baseline",
    "Allocations",
    "Latency p50 / p99",
];

/// Text that displays so that nothing in it acts as markup, ends a cell or mentions a GitHub user.
struct Escaped<'t>(&'t str);

impl fmt::Display for Escaped<'_> {
    #[inline(never)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = plain(self.0);
        let mut characters = text.chars().peekable();
        let mut previous = ' ';
        while let Some(character) = characters.next() {
            let next = characters.peek().copied().unwrap_or(' ');
            let is_inside_word = previous.is_alphanumeric() && next.is_alphanumeric();
            match character {
                '<' => f.write_str("&lt;"),
                '>' => f.write_str("&gt;"),
                '&' => f.write_str("&amp;"),
                '@' if !is_inside_word => f.write_str("@&#8203;"),
                '_' if is_inside_word => f.write_char('_'),
                '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => {
                    write!(f, "\\{character}")
                }
                _ => f.write_char(character),
            }?;
            previous = character;
        }
        Ok(())
    }
}

/// One of this crate's sentences. It displays escaped, with the text between backticks as code.
struct Prose<'t>(&'t str);

impl fmt::Display for Prose<'_> {
    #[inline(never)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backticks = self.0.split('`').count() - 1;
        if backticks % 2 == 1 || self.0.contains("``") {
            return Escaped(self.0).fmt(f);
        }
        for (index, part) in self.0.split('`').enumerate() {
            match index % 2 {
                0 => Escaped(part).fmt(f)?,
                _ => write!(f, "<code>{}</code>", Escaped(part))?,
            }
        }
        Ok(())
    }
}

/// The whole Markdown document for `runs`.
pub(super) fn document(runs: &[RunResults]) -> String {
    let summary = Summary::of(runs);
    let mut text = format!("### {}\n", Escaped(&summary.headline));
    let out = &mut text;
    if let Some(gate) = GateSummary::of(runs) {
        put!(out, "\nThe gate {}.\n", gate.findings());
    }
    write_changes(out, &summary.changes);
    let cases = || runs.iter().flat_map(|run| &run.cases);
    for case in cases() {
        for failure in &case.failures {
            write_code_block(out, &failure_text(failure, false));
        }
    }
    write_list(out, runs, &summary);
    for case in cases() {
        if case.tuning.is_some() {
            write_code_block(out, policy_text(case).trim_start());
        }
    }
    write_table(out, runs);

    let mut remarks = String::new();
    for case in cases() {
        let (id, case) = (Escaped(&case.plan.id), CaseRows::shown(case));
        for finding in &findings(&case) {
            put!(&mut remarks, "- <b>{id}</b>: {}\n", Prose(finding));
        }
    }
    for sentence in &key::key(runs) {
        put!(&mut remarks, "- {}\n", Prose(sentence));
    }
    if !remarks.is_empty() {
        put!(out, "\n{remarks}");
    }
    text
}

/// Appends the list of the benchmarks that did not change, the next step, the baselines and the
/// notes.
fn write_list(out: &mut String, runs: &[RunResults], summary: &Summary) {
    let mut items = Vec::new();
    for (line, reason) in &summary.others {
        let mut item = format!("{}", Escaped(line));
        if let Some(reason) = reason {
            put!(&mut item, "<br>↳ {}", Prose(reason));
        }
        items.push(item);
    }
    if let Some(next_step) = &summary.next_step {
        items.push(format!("{}", Prose(next_step)));
    }
    for run in runs {
        let Some(start) = &run.start else { continue };
        for baseline in &baselines::describe(start) {
            let mut item = format!("Baseline: {}", Escaped(&baseline.title));
            for difference in &baseline.differences {
                put!(&mut item, "; {}", Prose(difference));
            }
            push_unique(&mut items, item);
        }
    }
    for note in &notes::of_runs(runs) {
        let mut item = format!("{} {}", note.level.label(), Prose(&note.message));
        if let Some(scope) = note.scope() {
            put!(&mut item, "<br>{}", Escaped(&scope));
        }
        items.push(item);
    }
    if !items.is_empty() {
        put!(out, "\n");
    }
    for item in &items {
        put!(out, "- {item}\n");
    }
}

/// Appends the table of benchmarks that changed.
fn write_changes(out: &mut String, changes: &[Change]) {
    if !changes.is_empty() {
        put!(
            out,
            "\n| | Benchmark | Change (99% interval) | Before → now |\n| :-- | :-- | --: | --: |\n"
        );
    }
    for change in changes {
        let (label, name) = (&change.label.text, Escaped(&change.name));
        put!(out, "| **{label}** | {name} | {}", change.percentage);
        if !change.interval.is_empty() {
            put!(out, " ({})", change.interval);
        }
        put!(out, " | {} |\n", Escaped(&change.times));
        for sentence in &change.sentences {
            put!(out, "| | ↳ {} | | |\n", Prose(sentence));
        }
    }
}

/// Appends `text` in a code block, whose fence is longer than any run of backticks in the text.
fn write_code_block(out: &mut String, text: &str) {
    let mut fence = "```".to_owned();
    let mut backticks = 0;
    for byte in text.bytes() {
        backticks = if byte == b'`' { backticks + 1 } else { 0 };
        if backticks == fence.len() {
            put!(&mut fence, "`");
        }
    }
    put!(out, "\n{fence}text\n{text}{fence}\n");
}

/// Appends the table of all benchmarks. It leaves out the columns that are empty in every row.
fn write_table(out: &mut String, runs: &[RunResults]) {
    let (names, mut headings) = (AmbiguousNames::among(runs), HEADINGS);
    let mut rows = Vec::new();
    for run in runs {
        for case in &run.cases {
            if case.plan.unit.is_some() {
                headings[1] = cells::PER_CALL;
            }
            for &(row, is_unchecked) in &CaseRows::shown(case).with_unchecked_ranking() {
                let name = names.qualify(suites::suite(run), &row.name);
                rows.push(table_row(&name, row, is_unchecked));
            }
        }
    }
    if rows.is_empty() {
        return;
    }
    let mut used_columns = Vec::new();
    for column in 0..COLUMN_COUNT {
        if rows.iter().any(|row| !row[column].is_empty()) {
            used_columns.push(column);
        }
    }

    let mut table = String::new();
    for &column in &used_columns {
        put!(&mut table, "| {} ", headings[column]);
    }
    put!(&mut table, "|\n");
    for &column in &used_columns {
        put!(&mut table, "| {} ", if column == 0 { ":--" } else { "--:" });
    }
    put!(&mut table, "|\n");
    for row in &rows {
        for &column in &used_columns {
            put!(&mut table, "| {} ", row[column]);
        }
        put!(&mut table, "|\n");
    }
    match rows.len() {
        ..=MAX_OPEN_ROWS => put!(out, "\n{table}"),
        count => put!(
            out,
            "\n<details><summary>All {count} benchmarks</summary>\n\n{table}\n</details>\n"
        ),
    }
}

/// The cells of one benchmark, in the order of [`HEADINGS`].
fn table_row(name: &str, row: &BenchmarkResult, is_unchecked: bool) -> [String; COLUMN_COUNT] {
    let mut number = cells::time(row);
    number.text = format!("{}", Escaped(&number.text));
    let time = CellPair {
        number,
        remark: Cell::normal(format!("{}", Escaped(&cells::uncertainty(row)))),
    };
    let allocations = row.allocations.map(|_| {
        let count = table_cell(cells::allocations(row, AllocationMetric::Count));
        let bytes = table_cell(cells::allocations(row, AllocationMetric::Bytes));
        format!("{count}, {bytes}")
    });
    let latency = row.latency.map(|latency| {
        let p50 = units::time(latency.p50_ns as f64);
        format!("{p50} / {}", units::time(latency.p99_ns as f64))
    });
    [
        format!("{}", Escaped(name)),
        table_cell(time),
        format!("{}", Escaped(&comma_separated(&units::rates(row)))),
        table_cell(cells::vs_implementation(row, is_unchecked)),
        table_cell(cells::vs_build(row)),
        allocations.unwrap_or_default(),
        latency.unwrap_or_default(),
    ]
}

/// Joins a number and its remark into one cell. It is bold where a terminal shows green or red.
#[inline(never)]
fn table_cell(CellPair { number, remark }: CellPair) -> String {
    let is_bold = |cell: &Cell| matches!(cell.style, Style::Good | Style::Bad | Style::Alarm);
    let stars = if is_bold(&number) || is_bold(&remark) {
        "**"
    } else {
        ""
    };
    let text = format!("{} {}", number.text, remark.text);
    format!("{stars}{}{stars}", text.trim())
}
