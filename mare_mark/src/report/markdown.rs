//! Runs as GitHub-flavoured Markdown, for a pull request comment or a step summary.
//!
//! What needs attention comes first, so a document cut to fit a comment loses only the end of its table.

use super::layout::{Cell, Tone};
use super::summary::{self, SharedNames};
use super::{baselines, failure, findings, notes, plain, policy_text, units, verdict};
use crate::analysis::RunResults;
use crate::model::RunStart;

/// A table with more rows than this starts folded.
const MAX_OPEN_ROWS: usize = 30;
const HEADINGS: [&str; 7] = [
    "Benchmark",
    "Time",
    "Throughput",
    "vs first implementation",
    "vs baseline",
    "Allocations",
    "Latency p50 / p99",
];

/// `text` with no meaning left as markup, as a cell's end or as a mention.
fn escaped(text: &str) -> String {
    let characters: Vec<char> = plain(text).chars().collect();
    let is_word = |at: Option<usize>| {
        at.and_then(|at| characters.get(at))
            .is_some_and(|c| c.is_alphanumeric())
    };
    let mut escaped = String::new();
    for (at, &character) in characters.iter().enumerate() {
        let is_inside_word = is_word(at.checked_sub(1)) && is_word(Some(at + 1));
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '@' if !is_inside_word => escaped += "@&#8203;",
            '_' if is_inside_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A sentence of ours, in which backticks set names apart.
fn prose(sentence: &str) -> String {
    let parts: Vec<&str> = sentence.split('`').collect();
    if parts.len().is_multiple_of(2) || sentence.contains("``") {
        return escaped(sentence);
    }
    let part = |(at, part): (usize, &&str)| match at % 2 {
        0 => escaped(part),
        _ => format!("<code>{}</code>", escaped(part)),
    };
    parts.iter().enumerate().map(part).collect()
}

fn fenced(text: &str) -> String {
    let longest = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}text\n{text}{fence}\n")
}

/// A figure and its words, in bold where a terminal would colour them.
fn cell((figure, words): (Cell, Cell)) -> String {
    let text = format!("{} {}", figure.0, words.0).trim().to_owned();
    let is_bold = [figure.1, words.1]
        .iter()
        .any(|tone| matches!(tone, Tone::Good | Tone::Bad | Tone::Alarm));
    if is_bold { format!("**{text}**") } else { text }
}

fn table(runs: &[RunResults]) -> String {
    let names = SharedNames::among(runs);
    let mut rows: Vec<[String; 7]> = Vec::new();
    for (run, case) in runs.iter().flat_map(|run| {
        run.cases
            .iter()
            .map(move |case| (run, case.without_hidden_rows()))
    }) {
        for (row, ranked) in case
            .benchmarks
            .iter()
            .zip(verdict::vs_implementation(&case))
        {
            let [count, bytes, _] = verdict::allocations(row).map(cell);
            let latency = row.latency.map(|l| {
                [l.p50_ns, l.p99_ns]
                    .map(|ns| units::time(ns as f64))
                    .join(" / ")
            });
            rows.push([
                escaped(&names.distinct(summary::suite(run), &row.name)),
                cell((
                    verdict::time(row),
                    Cell::new(escaped(&verdict::spread(row)), Tone::Normal),
                )),
                row.throughput
                    .as_ref()
                    .map(units::throughput)
                    .unwrap_or_default()
                    .join(", "),
                cell(ranked),
                cell(verdict::vs_build(row)),
                row.allocations
                    .map(|_| format!("{count}, {bytes}"))
                    .unwrap_or_default(),
                latency.unwrap_or_default(),
            ]);
        }
    }
    let used: Vec<usize> = (0..HEADINGS.len())
        .filter(|&at| rows.iter().any(|row| !row[at].is_empty()))
        .collect();
    let line = |cells: [&str; 7]| {
        used.iter()
            .map(|&at| format!("| {} ", cells[at]))
            .collect::<String>()
            + "|\n"
    };
    let mut table = line(HEADINGS) + &line([":--", "--:", "--:", "--:", "--:", "--:", "--:"]);
    table.extend(
        rows.iter()
            .map(|row| line(row.each_ref().map(String::as_str))),
    );
    match rows.len() {
        0 => String::new(),
        1..=MAX_OPEN_ROWS => format!("\n{table}"),
        count => {
            format!("\n<details><summary>All {count} benchmarks</summary>\n\n{table}\n</details>\n")
        }
    }
}

fn baseline_items(start: &RunStart) -> impl Iterator<Item = String> {
    baselines::describe(start)
        .into_iter()
        .map(|(baseline, differences)| {
            let differences: String = differences
                .iter()
                .map(|line| format!("; {}", prose(line)))
                .collect();
            format!("- Baseline: {}{differences}\n", escaped(&baseline))
        })
}

pub(super) fn document(runs: &[RunResults]) -> String {
    let mut text = format!("### {}\n", summary::totals(runs));
    let mut items: Vec<String> = Vec::new();
    let mut add = |item: String| {
        if !items.contains(&item) {
            items.push(item);
        }
    };
    summary::decisions(runs)
        .iter()
        .for_each(|(label, counts)| add(format!("- {}: {counts}\n", escaped(label))));
    runs.iter()
        .filter_map(|run| run.start.as_ref())
        .flat_map(baseline_items)
        .for_each(&mut add);
    notes::of_runs(runs)
        .iter()
        .for_each(|(level, note)| add(format!("- {} {}\n", level.label().0, prose(note))));
    if !items.is_empty() {
        text += &format!("\n{}", items.concat());
    }

    let concerns = summary::concerns(runs);
    if !concerns.is_empty() {
        text += "\n| Needs a look | Benchmark | Change (99% interval) |\n| :-- | :-- | --: |\n";
    }
    for (concern, name, comparison) in concerns {
        text += &format!(
            "| **{}** | {} | {} |\n",
            concern.label(),
            escaped(&name),
            verdict::change_in_full(comparison)
        );
    }
    let cases = || runs.iter().flat_map(|run| &run.cases);
    text.extend(
        cases()
            .flat_map(|case| &case.failures)
            .map(|failed| fenced(&failure::failure_text(failed, false))),
    );
    text.extend(
        cases()
            .filter(|case| case.tuning.is_some())
            .map(|case| fenced(policy_text(case).trim_start())),
    );
    text += &table(runs);

    let mut remarks = String::new();
    for case in cases() {
        let notes = notes::of_case(&case.without_hidden_rows())
            .into_iter()
            .map(|(level, note)| format!("{} {note}", level.label().0));
        let id = escaped(&case.plan.id);
        remarks.extend(
            findings(case)
                .into_iter()
                .chain(notes)
                .map(|line| format!("- <b>{id}</b>: {}\n", prose(&line))),
        );
    }
    if remarks.is_empty() {
        text
    } else {
        format!("{text}\n{remarks}")
    }
}
