//! Puts the parts of the overview in their order.

use super::headline::{self, Headline};
use super::latest::Latest;
use super::{alerts, changes, failures, rest, winners};
use crate::report::append::put;
use crate::report::html::markup::write_list;

/// A card shows this many items, and collapses the rest.
const MAX_SHOWN_ITEMS: usize = 6;
/// The overview shows this many warnings about whole runs, and collapses the rest.
const MAX_SHOWN_WARNINGS: usize = 3;

pub fn write_section(out: &mut String, latest: &Latest<'_>, headline: &Headline) {
    let (merged, Headline { class, markup, .. }) = (latest.merged, headline);
    put!(out, "<section id=overview><h1 class={class}>{markup}</h1>");
    headline::write_circumstances(out, latest);

    // An alarm says that no figure can be trusted, so it comes before them all.
    let (alarms, warnings) = alerts::list_items(merged);
    write_list(out, "alerts", &alarms, MAX_SHOWN_WARNINGS);
    changes::write_cards(out, latest);
    let attributes = "class=\"card list failed\" id=failures";
    write_card(out, attributes, "Failed", &failures::list_items(merged));
    rest::write_card(out, latest);
    write_list(out, "alerts", &warnings, MAX_SHOWN_WARNINGS);
    let (attributes, title) = ("class=\"card list winners\"", "Which implementation wins");
    write_card(out, attributes, title, &winners::list_items(merged));
    put!(out, "</section>");
}

/// Appends a card that lists `items`, unless there are none.
#[inline(never)]
fn write_card(out: &mut String, attributes: &str, title: &str, items: &[String]) {
    if !items.is_empty() {
        put!(out, "<div {attributes}><h2>{title}</h2>");
        write_list(out, "items", items, MAX_SHOWN_ITEMS);
        put!(out, "</div>");
    }
}
