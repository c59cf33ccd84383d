//! The text of users' values, within the limit that a record sets.

use crate::model::MAX_TEXT;
use std::fmt;

/// How much of a result is written out in search of its first difference from another.
const MAX_SEARCHED: usize = 16 * 1024 * 1024;
const MARK: &str = "…[cut]";

/// Takes text until it is full, then fails, which stops the `Debug` of a huge or endless value.
struct Bounded {
    text: String,
    limit: usize,
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        if self.text.len() > self.limit {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}

fn bounded(
    limit: usize,
    write: &dyn Fn(&mut dyn fmt::Write) -> Option<fmt::Result>,
) -> Option<String> {
    let mut out = Bounded {
        text: String::new(),
        limit,
    };
    write(&mut out).map(|_| out.text)
}

/// What `write` writes, fit for a record; `None` for a value that has no text.
pub(super) fn of_input(
    write: &dyn Fn(&mut dyn fmt::Write) -> Option<fmt::Result>,
) -> Option<String> {
    bounded(MAX_TEXT, write).map(truncate_for_record)
}

/// What `write` writes, to be given to [`contrast`].
pub(super) fn of_result(
    write: &dyn Fn(&mut dyn fmt::Write) -> Option<fmt::Result>,
) -> Option<String> {
    bounded(MAX_SEARCHED, write)
}

fn boundary_before(text: &str, at: usize) -> usize {
    (0..=at.min(text.len()))
        .rev()
        .find(|&at| text.is_char_boundary(at))
        .unwrap_or(0)
}

/// `text`, cut with a mark if a record would not take it.
pub(crate) fn truncate_for_record(mut text: String) -> String {
    if text.len() > MAX_TEXT {
        text.truncate(boundary_before(&text, MAX_TEXT - MARK.len()));
        text.push_str(MARK);
    }
    text
}

/// Two texts, each fit for a record, and still showing where they first differ.
pub(super) fn contrast(
    expected: Option<&str>,
    actual: Option<&str>,
) -> (Option<String>, Option<String>) {
    let shared = expected.zip(actual).map_or(0, |(a, b)| {
        a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
    });
    let fit = |text: &str| {
        if shared < MAX_TEXT / 2 {
            truncate_for_record(text.to_owned())
        } else {
            truncate_for_record(format!(
                "[cut]…{}",
                &text[boundary_before(text, shared - 256)..]
            ))
        }
    };
    (expected.map(fit), actual.map(fit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_text_is_cut_with_a_mark() {
        let text = of_input(&|out| {
            Some(std::iter::repeat("é").try_for_each(|piece| out.write_str(piece)))
        })
        .unwrap();
        assert!(text.len() <= MAX_TEXT && text.ends_with(MARK));
    }

    #[test]
    fn a_late_difference_survives_the_cut() {
        let long = "é".repeat(MAX_TEXT);
        let (expected, actual) = contrast(Some(&format!("{long}a")), Some(&format!("{long}b")));
        assert!(expected.unwrap().ends_with("éa") && actual.unwrap().ends_with("éb"));
    }
}
