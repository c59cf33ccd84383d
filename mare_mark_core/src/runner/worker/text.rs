//! Shortens the text of the user's inputs and results to the length that a record allows.

use crate::model::MAX_TEXT;
use crate::runner::payload::render_bounded;
use std::fmt;

/// The text that is appended where the end of a text was cut off.
const CUT_MARK: &str = "…[cut]";
/// The number of bytes to keep before the first difference when the start of a text is cut off.
const CONTEXT_BYTES: usize = 256;

/// Returns the text that `render` writes, shortened for a record. Returns `None` if the value has
/// no text.
pub(super) fn input_text(
    render: &dyn Fn(&mut dyn fmt::Write) -> Option<fmt::Result>,
) -> Option<String> {
    render_bounded(MAX_TEXT, render).map(truncate_for_record)
}

/// Returns the last character boundary of `text` that is at or before `index`.
fn floor_char_boundary(text: &str, index: usize) -> usize {
    let mut index = index.min(text.len());
    while !text.is_char_boundary(index) {
        index -= 1;
    }
    index
}

/// Cuts off the end of a text that is too long for a record, and marks the cut.
pub(crate) fn truncate_for_record(mut text: String) -> String {
    if text.len() > MAX_TEXT {
        text.truncate(floor_char_boundary(&text, MAX_TEXT - CUT_MARK.len()));
        text.push_str(CUT_MARK);
    }
    text
}

/// Shortens two texts for a record, so that both still show the place where they first differ. If
/// they have a long common prefix, most of that prefix is cut off.
pub(super) fn truncate_keeping_difference(
    expected: Option<&str>,
    actual: Option<&str>,
) -> (Option<String>, Option<String>) {
    let common_prefix = expected.zip(actual).map_or(0, |(a, b)| {
        a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
    });
    let shorten = |text: &str| {
        truncate_for_record(if common_prefix < MAX_TEXT / 2 {
            text.to_owned()
        } else {
            let start = floor_char_boundary(text, common_prefix - CONTEXT_BYTES);
            format!("[cut]…{}", &text[start..])
        })
    };
    (expected.map(shorten), actual.map(shorten))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_text_is_cut_with_a_mark() {
        let text = input_text(&|out| {
            Some(std::iter::repeat("é").try_for_each(|piece| out.write_str(piece)))
        })
        .unwrap();
        assert!(text.len() <= MAX_TEXT && text.ends_with(CUT_MARK));
    }

    #[test]
    fn a_difference_after_a_long_common_prefix_is_kept() {
        let long = "é".repeat(MAX_TEXT);
        let (expected, actual) =
            truncate_keeping_difference(Some(&format!("{long}a")), Some(&format!("{long}b")));
        assert!(expected.unwrap().ends_with("éa") && actual.unwrap().ends_with("éb"));
    }
}
