//! Writes each benchmark that changed since the baseline build: by how much, why, and its flame
//! graph or the command that makes one.

use super::latest::{Latest, explanation};
use crate::model::Decision;
use crate::report::answer::{Group, Item};
use crate::report::append::put;
use crate::report::cells::Notation;
use crate::report::explain_command::explain_command;
use crate::report::html::markup::{self, Escaped, Prose, write_deferred};
use crate::report::html::{badges, explanations};
use crate::report::{cells, changes, units};

/// A card shows this many changes, and collapses the rest. One that has a flame graph is always
/// shown, because the reader has asked for it.
const MAX_SHOWN_CHANGES: usize = 5;

/// Each kind of change, worst first, with the id, the CSS class and the title of its card.
#[rustfmt::skip]
const CARDS: [(Group, &str, &str, &str); 5] = [
    (Group::ResultChanged, "result-changed", "changed", "Same input, different result from the baseline's"),
    (Group::Slower, "slower", "slower", "Slower"),
    (Group::MoreMemory, "more-memory", "slower", "More memory"),
    (Group::Faster, "faster", "faster", "Faster"),
    (Group::LessMemory, "less-memory", "faster", "Less memory"),
];

pub(super) fn write_cards(out: &mut String, latest: &Latest<'_>) {
    for &(group, id, class, title) in &CARDS {
        let items = latest.answer.group(group);
        if items.is_empty() {
            continue;
        }
        put!(
            out,
            "<div class=\"card list {class}\" id={id}><h2>{title}</h2><ul>"
        );
        // Collapsing a single change would save no room.
        let is_short = items.len() <= MAX_SHOWN_CHANGES + 1;
        let (mut collapsed, mut collapsed_count) = (String::new(), 0.0);
        for (position, item) in items.iter().enumerate() {
            if is_short || position < MAX_SHOWN_CHANGES || explanation(item).is_some() {
                write_change(out, latest, item);
            } else {
                write_change(&mut collapsed, latest, item);
                collapsed_count += 1.0;
            }
        }
        put!(out, "</ul>");
        if !collapsed.is_empty() {
            let count = units::count(collapsed_count);
            put!(out, "<details><summary>{count} more</summary>");
            write_deferred(out, &format_args!("<ul>{collapsed}</ul>"));
            put!(out, "</details>");
        }
        put!(out, "</div>");
    }
}

fn write_change(out: &mut String, latest: &Latest<'_>, item: &Item<'_>) {
    let (row, Some(comparison)) = (item.row, &item.row.vs_build) else {
        return;
    };
    put!(out, "\n<li class=change><h3>{}</h3>", latest.name(item));
    let has_time_changed = matches!(comparison.decision, Decision::Slower | Decision::Faster);
    let is_about_memory = matches!(item.group, Group::MoreMemory | Group::LessMemory);
    put!(out, "<p class=size>");
    if let Some(bytes) = comparison.peak_rss_delta_bytes.filter(|_| is_about_memory) {
        let sign = if bytes < 0 { "" } else { "+" };
        put!(out, "<b>{sign}{}</b> ", units::bytes(bytes as f64));
    }
    if matches!(item.group, Group::Slower | Group::Faster) {
        let change = comparison.delta_pct.map(units::change).unwrap_or_default();
        let size = cells::in_place_of_figures(comparison).unwrap_or(&change);
        put!(out, "<b>{size}</b> ");
    } else if has_time_changed {
        let verdict = cells::vs_build(row).number.text;
        put!(out, "<span>{verdict} {}</span> ", comparison.decision);
    }
    if has_time_changed {
        put!(
            out,
            "<span>{}</span>",
            Escaped(&cells::before_and_after(row))
        );
        if let Some(interval) = cells::interval(comparison, Notation::Percent) {
            put!(out, " <small>99% sure: {interval}</small>");
        }
    }
    put!(out, "</p>");
    for sentence in &changes::sentences(row) {
        put!(out, "<p class=cause>{}</p>", Prose(sentence));
    }

    let names_target = badges::has_several_suites(latest.merged);
    if let Some(explanation) = explanation(item) {
        explanations::write_explanation(out, explanation);
    } else if has_time_changed
        && let Some(command) = explain_command(item.run, item.case, row, names_target)
    {
        let command = markup::command(&command);
        put!(
            out,
            "<div class=next>For a flame graph, run {command}</div>"
        );
    }
    put!(out, "</li>");
}
