//! Writing HTML so that users' text stays text, and the small pieces that every section uses.

use crate::report::{plain, units};
use std::fmt::{self, Write};

/// How much of one text the page shows. The record has the rest.
const MAX_CHARACTERS: usize = 4_000;

/// Appends formatted markup to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*));
    }};
}
pub(super) use put;

/// Text on one line, fit for an element or a double-quoted attribute.
pub(super) struct Text<'t>(pub &'t str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        plain(self.0)
            .chars()
            .try_for_each(|character| match character {
                '&' => f.write_str("&amp;"),
                '<' => f.write_str("&lt;"),
                '>' => f.write_str("&gt;"),
                '"' => f.write_str("&quot;"),
                other => f.write_char(other),
            })
    }
}

/// Text that keeps its lines, and loses its middle if it is very long.
pub(super) struct Lines<'t>(pub &'t str);

impl fmt::Display for Lines<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = || self.0.char_indices().map(|(at, _)| at);
        if let Some((head, tail)) = places()
            .nth(MAX_CHARACTERS / 2)
            .zip(places().nth_back(MAX_CHARACTERS / 2 - 1))
            && head < tail
        {
            let (left_out, head, tail) = (
                units::bytes((tail - head) as f64),
                &self.0[..head],
                &self.0[tail..],
            );
            return write!(
                f,
                "{}<i class=faint> … {left_out} more in the record … </i>{}",
                Lines(head),
                Lines(tail)
            );
        }
        for (at, line) in self.0.lines().enumerate() {
            write!(
                f,
                "{}{}",
                if at > 0 { "\n" } else { "" },
                Text(&line.replace('\t', "    "))
            )?;
        }
        Ok(())
    }
}

/// A sentence in which what stands between backticks is code.
pub(super) struct Prose<'t>(pub &'t str);

impl fmt::Display for Prose<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.matches('`').count() % 2 == 1 {
            return Text(self.0).fmt(f);
        }
        self.0
            .split('`')
            .enumerate()
            .try_for_each(|(at, part)| match at % 2 {
                0 => Text(part).fmt(f),
                _ => write!(f, "<code>{}</code>", Text(part)),
            })
    }
}

/// The first line of `text`, and at most `most` characters of it.
pub(super) fn brief(text: &str, most: usize) -> String {
    let start: String = text
        .lines()
        .next()
        .unwrap_or_default()
        .chars()
        .take(most)
        .collect();
    if start.len() < text.trim_end().len() {
        start + "…"
    } else {
        start
    }
}

/// A list of `items`, each an `<li>`. Those past `most` are folded away.
pub(super) fn list(out: &mut String, class: &str, items: &[String], most: usize) {
    // Folding a single item saves no room.
    let (shown, folded) = items.split_at(if items.len() > most + 1 {
        most
    } else {
        items.len()
    });
    if !shown.is_empty() {
        put!(out, "<ul class=\"{class}\">{}</ul>", shown.concat());
    }
    if !folded.is_empty() {
        let count = units::count(folded.len() as f64);
        put!(
            out,
            "<details><summary>{count} more</summary><ul class=\"{class}\">{}</ul></details>",
            folded.concat()
        );
    }
}

/// One term of a `<dl>`, if it has a value. The value is markup.
pub(super) fn term(out: &mut String, name: &str, value: Option<&dyn fmt::Display>) {
    if let Some(value) = value {
        put!(out, "<dt>{name}</dt><dd>{value}</dd>");
    }
}

/// A command line, which the script gives a button that copies it.
pub(super) fn command(words: &[String]) -> String {
    format!(
        "<pre class=command><code>{}</code></pre>",
        Text(&crate::report::text::shell_words(words))
    )
}

/// An RFC 3339 time as `2026-03-04 12:00 UTC`; any other text as it is.
pub(super) fn moment(timestamp: &str) -> String {
    match timestamp
        .get(..10)
        .zip(timestamp.get(11..16))
        .filter(|_| timestamp.ends_with('Z'))
    {
        Some((date, time)) => format!("{} {} UTC", Text(date), Text(time)),
        None => Text(timestamp).to_string(),
    }
}
