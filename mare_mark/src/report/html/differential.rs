//! Whether results were right: each counterexample, and how the datasets of each implementation ended.

use super::badges;
use super::grid::{self, Cell, Column, Line};
use super::markup::{Lines, Prose, Text, brief, command, put, term};
use super::overview::suite_tag;
use crate::analysis::{MergedRuns, Tally};
use crate::experiment::first_difference;
use crate::model::{CompactSort, ValidationFailure};
use crate::report::{failure, units};
use std::collections::HashMap;

/// How many counterexamples start unfolded, and how many rows of outcomes do.
const MAX_OPEN: (usize, usize) = (5, 12);
const MAX_SHRINK_STEPS: usize = 100;

const COLUMNS: [Column; 9] = [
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

fn counts(tally: Tally) -> [u64; 8] {
    let Tally {
        passed,
        invalid,
        infrastructure_failure: died,
        expected_difference: differing,
        ..
    } = tally;
    [
        passed,
        invalid,
        died,
        differing,
        tally.unsupported,
        tally.unchecked,
        tally.raised_flags,
        tally.trapped,
    ]
}

pub(super) fn write(out: &mut String, merged: &MergedRuns<'_>) {
    put!(out, "\n<section id=correctness><h2>Correctness</h2>");
    for (place, (source, failure)) in merged
        .cases
        .iter()
        .flat_map(|case| &case.failures)
        .enumerate()
    {
        put!(
            out,
            "\n<details class=\"card failure\" id=failure-{place}{}><summary><b>{}</b>{}{} {}</summary><dl>",
            if place < MAX_OPEN.0 { " open" } else { "" },
            Text(&failure::failure_name(failure)),
            suite_tag(merged, source.run),
            badges::older(*source),
            badges::badge(
                "failed",
                &Prose(&failure::headline(&failure.validation)).to_string()
            ),
        );
        counterexample(out, failure);
        put!(out, "</dl></details>");
    }
    outcomes(out, merged);
    put!(out, "</section>");
}

fn counterexample(out: &mut String, failure: &ValidationFailure) {
    let found = &failure.validation;
    let mut block = |name: &str, markup: Option<String>| {
        let markup = markup.filter(|markup| !markup.is_empty());
        term(
            out,
            name,
            markup
                .map(|markup| format!("<pre>{markup}</pre>"))
                .as_ref()
                .map(|markup| markup as _),
        );
    };
    let lines = |text: &Option<String>| text.as_ref().map(|text| Lines(text).to_string());
    block("Cause", lines(&found.reason));
    block("Minimal input", lines(&failure.minimal_input));
    let [expected, actual] = [
        (&found.expected, &found.expected_flags),
        (&found.actual, &found.actual_flags),
    ]
    .map(|(value, flags)| {
        let value = value.as_ref()?;
        Some(if flags.is_empty() {
            value.clone()
        } else {
            format!("{value} with flags {}", flags.join(", "))
        })
    });
    let is_tie = failure::is_tie(found);
    let (other, own) = if is_tie {
        ("The other", "This one")
    } else {
        ("Expected", "Actual")
    };
    let difference = expected
        .as_ref()
        .zip(actual.as_ref())
        .and_then(|(expected, actual)| first_difference(expected, actual));
    match difference
        .map(|difference| (marked(&difference.expected, &difference.actual), difference))
    {
        Some(([ours, theirs], whole))
            if expected.as_ref() == Some(&whole.expected)
                && actual.as_ref() == Some(&whole.actual) =>
        {
            block(other, Some(ours));
            block(own, Some(theirs));
        }
        excerpts => {
            block(
                "First difference",
                excerpts.map(|(marked, _)| marked.join("\n")),
            );
            block(other, lines(&expected));
            block(own, lines(&actual));
        }
    }
    block("Trap", lines(&found.trap));
    block("Standard output", lines(&found.stdout));
    block("Standard error", lines(&found.stderr));

    let code = |text: &str| format!("<code>{}</code>", Text(text));
    let words = |program: &String| {
        command(&[std::slice::from_ref(program), &failure.replay_arguments].concat())
    };
    let terms = [
        (
            "Judged by",
            found.oracle.as_deref().filter(|_| !is_tie).map(code),
        ),
        (
            "To settle it",
            is_tie.then(|| Prose(failure::TIE_ADVICE).to_string()),
        ),
        (
            "Call",
            found
                .step_id
                .filter(|step| *step > 0)
                .map(|step| format!("{} on one state", u64::from(step) + 1)),
        ),
        (
            "Exit code",
            found
                .exit_code
                .filter(|code| *code != 0)
                .map(|code| code.to_string()),
        ),
        ("Shrink path", shrink_path(&failure.shrink_path)),
        (
            "Found on",
            Some(format!(
                "dataset {}{}",
                found.dataset_id,
                failure
                    .seed
                    .map(|seed| format!(" of seed {seed}"))
                    .unwrap_or_default()
            )),
        ),
        (
            "Its fingerprint",
            failure
                .original_fingerprint
                .as_deref()
                .or(found.fingerprint.as_deref())
                .map(code),
        ),
        (
            "Minimal fingerprint",
            failure.minimal_fingerprint.as_deref().map(code),
        ),
        ("Replay", failure.replay_command.as_ref().map(words)),
    ];
    terms
        .iter()
        .for_each(|(name, value)| term(out, name, value.as_ref().map(|value| value as _)));
}

/// Both texts, each marked from where they part to where they agree again.
fn marked(expected: &str, actual: &str) -> [String; 2] {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum()
    };
    let head: usize = shared(&mut expected.chars().zip(actual.chars()));
    let tail: usize = shared(
        &mut expected[head..]
            .chars()
            .rev()
            .zip(actual[head..].chars().rev()),
    );
    [expected, actual].map(|text| {
        let end = text.len() - tail;
        format!(
            "{}<mark>{}</mark>{}",
            Text(&text[..head]),
            Text(&text[head..end]),
            Text(&text[end..])
        )
    })
}

fn shrink_path(path: &[String]) -> Option<String> {
    path.first()?;
    let skipped = path.len().saturating_sub(MAX_SHRINK_STEPS);
    let steps: String = path[skipped..]
        .iter()
        .map(|step| format!("<li><code>{}</code></li>", Text(&brief(step, 160))))
        .collect();
    let (open, count) = (
        if path.len() <= 6 { " open" } else { "" },
        units::counted(path.len(), "step"),
    );
    Some(format!(
        "<details{open}><summary>{count}</summary><ol start={}>{steps}</ol></details>",
        skipped + 1
    ))
}

fn outcomes(out: &mut String, merged: &MergedRuns<'_>) {
    let mut rows: Vec<(String, [u64; 8])> = Vec::new();
    let mut total = [0u64; 8];
    for (place, case) in merged.cases.iter().enumerate() {
        let mut places: HashMap<&str, usize> = HashMap::new();
        for result in case.rows.iter().map(|row| row.latest.result) {
            let at = *places.entry(&result.implementation).or_insert_with(|| {
                let own = Some(format!("/{}", Text(&result.implementation)))
                    .filter(|_| case.latest.plan.implementations.len() > 1);
                let name = format!(
                    "<a href=#case-{place}>{}{}</a>",
                    Text(&result.case),
                    own.unwrap_or_default()
                );
                rows.push((name + &suite_tag(merged, case.source.run), [0; 8]));
                rows.len() - 1
            });
            for sums in [&mut rows[at].1, &mut total] {
                sums.iter_mut()
                    .zip(counts(result.outcomes))
                    .for_each(|(sum, count)| *sum = sum.saturating_add(count));
            }
        }
    }
    let totals = COLUMNS[1..]
        .iter()
        .zip(total)
        .filter(|(_, count)| *count > 0);
    let totals: Vec<String> = totals
        .map(|((name, _), count)| format!("{} {}", units::count(count as f64), name.to_lowercase()))
        .collect();
    if totals.is_empty() {
        return put!(
            out,
            "<p class=\"card faint\">The record counts no checked datasets.</p>"
        );
    }
    rows.compact_sort_by_key(|(_, counts)| counts[1] == 0 && counts[2] == 0);
    let open = if rows.len() <= MAX_OPEN.1 {
        " open"
    } else {
        ""
    };
    let line = |(name, counts): (String, [u64; 8])| {
        let cells = counts.map(|count| {
            if count == 0 {
                Cell::default()
            } else {
                units::count(count as f64).into()
            }
        });
        (
            String::new(),
            [name.into()].into_iter().chain(cells).collect(),
        )
    };
    let lines: Vec<Line> = rows
        .into_iter()
        .chain([("Total".to_owned(), total)])
        .map(line)
        .collect();
    put!(
        out,
        "<details class=card{open}><summary><b>Datasets by outcome</b> <span class=faint>{}</span></summary>",
        totals.join(", ")
    );
    grid::write(out, " class=totalled", &COLUMNS, &lines);
    put!(out, "</details>");
}
