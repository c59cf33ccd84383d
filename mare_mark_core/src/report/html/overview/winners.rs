//! Lists for each case which implementation is fastest at which scales.

use crate::analysis::{MergedRuns, ScaleWinner, winners_by_scale};
use crate::report::append::put;
use crate::report::html::badges;
use crate::report::html::markup::Escaped;
use crate::report::units;

/// Returns an `<li>` element for each case that compares implementations.
pub(super) fn list_items(merged: &MergedRuns<'_>) -> Vec<String> {
    let mut items = Vec::new();
    for (index, case) in merged.cases.iter().enumerate() {
        let winners = winners_by_scale(case);
        if winners.is_empty() {
            continue;
        }
        let mut item = format!(
            "<li><span><a href=#case-{index}>{}</a>{}{}</span><span class=spans>",
            Escaped(&case.latest.plan.id),
            badges::suite_tag(merged, &case.source),
            badges::older_run(&case.source)
        );
        for span in winners.chunk_by(|a, b| a.winner == b.winner && a.is_verified == b.is_verified)
        {
            write_span(&mut item, span);
        }
        put!(&mut item, "</span></li>");
        items.push(item);
    }
    items
}

/// Appends the winner of consecutive scales that have the same outcome, and its largest lead.
fn write_span(out: &mut String, span: &[ScaleWinner<'_>]) {
    let scales = describe_scales(span);
    let Some(winner) = span[0].winner.map(Escaped) else {
        return put!(
            out,
            "<span class=tie><b>no clear winner</b> <small>{scales}</small></span>"
        );
    };
    let mut largest_margin = 1.0_f64;
    for at_scale in span {
        largest_margin = largest_margin.max(at_scale.margin);
    }
    let (class, caveat) = if span[0].is_verified {
        ("win", "")
    } else {
        ("unverified", " · results unchecked")
    };
    let separator = if scales.is_empty() { "" } else { " · " };
    let up_to = if span.len() > 1 { "up to " } else { "" };
    put!(
        out,
        "<span class={class}><b>{winner}</b> \
         <small>{scales}{separator}{up_to}{} as fast{caveat}</small></span>",
        units::ratio(largest_margin)
    );
}

/// Names the scales of `span` in a few words, such as `from 16 to 1024`.
fn describe_scales(span: &[ScaleWinner<'_>]) -> String {
    let (first, last) = (span[0].scale, span[span.len() - 1].scale);
    // Only numbers form a range. Nothing lies between two names.
    let is_numeric = span
        .iter()
        .all(|it| it.scale.is_some_and(|scale| scale.parse::<f64>().is_ok()));
    match (first.map(Escaped), last.map(Escaped), span.len()) {
        (Some(only), _, 1) => format!("at {only}"),
        (Some(first), Some(last), 2) => format!("at {first} and {last}"),
        (Some(first), Some(last), _) if is_numeric => format!("from {first} to {last}"),
        (Some(first), _, count) => format!("at {first} and {} others", count - 1),
        _ => String::new(),
    }
}
