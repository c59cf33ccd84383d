//! Escapes text for HTML, and writes the small pieces of markup that several sections use.

use crate::model::Provenance;
use crate::report::append::{Joined, put};
use crate::report::baselines::short_commit;
use crate::report::escape::{expand_tabs, first_characters, plain};
use crate::report::notes::Level;
use crate::report::units;
use std::fmt::{self, Display, Write};

/// The page shows at most this much of one text. The record holds all of it.
const MAX_CHARACTERS: usize = 4_000;

/// Text that displays on one line, escaped for an element or for a double-quoted attribute.
#[derive(Clone, Copy)]
pub(super) struct Escaped<'t>(pub &'t str);

impl Display for Escaped<'_> {
    #[inline(never)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for character in plain(self.0).chars() {
            match character {
                '&' => f.write_str("&amp;"),
                '<' => f.write_str("&lt;"),
                '>' => f.write_str("&gt;"),
                '"' => f.write_str("&quot;"),
                other => f.write_char(other),
            }?;
        }
        Ok(())
    }
}

/// Text that displays escaped, in a `<code>` element.
pub(super) struct Code<'t>(pub &'t str);

impl Display for Code<'_> {
    #[inline(never)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<code>{}</code>", Escaped(self.0))
    }
}

/// Text that displays escaped, but keeps its line breaks. A very long text loses its middle.
pub(super) struct EscapedLines<'t>(pub &'t str);

impl Display for EscapedLines<'_> {
    #[inline(never)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = first_characters(self.0, MAX_CHARACTERS / 2);
        if let Some((tail_start, _)) = self.0.char_indices().nth_back(MAX_CHARACTERS / 2 - 1)
            && head.len() < tail_start
        {
            return write!(
                f,
                "{}<i class=faint> … {} more in the record … </i>{}",
                EscapedLines(head),
                units::bytes((tail_start - head.len()) as f64),
                EscapedLines(&self.0[tail_start..])
            );
        }
        let mut separator = "";
        for line in self.0.lines() {
            write!(f, "{separator}{}", Escaped(&expand_tabs(line)))?;
            separator = "\n";
        }
        Ok(())
    }
}

/// One of this crate's sentences. It displays escaped, with the text between backticks as code.
pub(super) struct Prose<'t>(pub &'t str);

impl Display for Prose<'_> {
    #[inline(never)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backticks = self.0.split('`').count() - 1;
        if backticks % 2 == 1 {
            return Escaped(self.0).fmt(f);
        }
        for (index, part) in self.0.split('`').enumerate() {
            match index % 2 {
                0 => Escaped(part).fmt(f)?,
                _ => Code(part).fmt(f)?,
            }
        }
        Ok(())
    }
}

/// An RFC 3339 timestamp in UTC, which displays as `2026-03-04 12:00 UTC`. Any other text is only
/// escaped.
pub(super) struct Timestamp<'t>(pub &'t str);

impl Display for Timestamp<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.get(..10), self.0.get(11..16)) {
            (Some(date), Some(time)) if self.0.ends_with('Z') => {
                write!(f, "{} {} UTC", Escaped(date), Escaped(time))
            }
            _ => Escaped(self.0).fmt(f),
        }
    }
}

/// Shortens `text` to at most `max_characters` of its first line. An ellipsis marks a cut.
#[inline(never)]
pub(super) fn shortened(text: &str, max_characters: usize) -> String {
    let start = first_characters(text.lines().next().unwrap_or_default(), max_characters);
    let is_cut = start.len() < text.trim_end().len();
    format!("{start}{}", if is_cut { "…" } else { "" })
}

/// The CSS class of a list item that holds a note of this level.
pub(super) fn note_class(level: Level) -> &'static str {
    match level {
        Level::Alarm => "alarm",
        Level::Warning => "caution",
        Level::Note => "remark",
    }
}

/// Appends a list of `items`, each of which is an `<li>` element. The items after the first
/// `max_shown` are collapsed. An empty list appends nothing.
#[inline(never)]
pub(super) fn write_list(out: &mut String, class: &str, items: &[String], max_shown: usize) {
    // Collapsing a single item would save no room.
    let is_too_long = items.len() > max_shown + 1;
    let (shown, collapsed) = items.split_at(if is_too_long { max_shown } else { items.len() });
    let write_items = |out: &mut String, items: &[String]| {
        put!(out, "<ul class=\"{class}\">");
        for item in items {
            put!(out, "{item}");
        }
        put!(out, "</ul>");
    };
    if !shown.is_empty() {
        write_items(out, shown);
    }
    if !collapsed.is_empty() {
        let count = units::count(collapsed.len() as f64);
        put!(out, "<details><summary>{count} more</summary>");
        write_items(out, collapsed);
        put!(out, "</details>");
    }
}

/// Appends the content of a `<details>` element in a form that costs a browser almost nothing until
/// it is opened. `markup` must not contain more of such content.
///
/// A browser that runs scripts reads a `<noscript>` element as one piece of text, which the page's
/// script turns into elements when they are needed. Any other browser shows its content as usual.
#[inline(never)]
pub(super) fn write_deferred(out: &mut String, markup: &dyn Display) {
    put!(out, "<noscript>{markup}</noscript>");
}

/// Appends one term of a description list, and its value. The value is markup.
#[inline(never)]
pub(super) fn write_term(out: &mut String, name: &str, value: &dyn Display) {
    put!(out, "<dt>{name}</dt><dd>{value}</dd>");
}

/// Appends a paragraph for each sentence that says how a baseline differs from the current build.
#[inline(never)]
pub(super) fn write_build_differences(out: &mut String, differences: &[String]) {
    for difference in differences {
        put!(out, "<p class=caution>{}</p>", Prose(difference));
    }
}

/// The markup of a shell command. The page's script adds a button that copies it.
pub(super) fn command(command_line: &str) -> String {
    format!("<pre class=command>{}</pre>", Code(command_line))
}

/// The markup of the branch and commit that a run measured, or `None` if they are unknown.
#[inline(never)]
pub(super) fn commit(provenance: &Provenance) -> Option<String> {
    let mut parts = Joined::new(" ");
    if let Some(branch) = &provenance.branch {
        parts.push(&Escaped(branch));
    }
    if let Some(hash) = &provenance.revision {
        parts.push(&Code(short_commit(hash)));
    }
    if provenance.dirty == Some(true) {
        parts.push(&"with uncommitted changes");
    }
    (!parts.text.is_empty()).then_some(parts.text)
}
