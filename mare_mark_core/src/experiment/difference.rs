//! Finds the first place where the texts of two results differ, and cuts an excerpt around it.

/// An excerpt has this many characters before the first difference.
const CHARACTERS_BEFORE: usize = 24;
/// An excerpt has this many characters from the first difference on.
const CHARACTERS_AFTER: usize = 40;

/// The first difference between two texts, with an excerpt of each. Both excerpts start at the same
/// position, and `…` marks where one was cut.
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) struct Difference {
    /// How many characters the whole texts share before they differ.
    pub(crate) offset: usize,
    pub(crate) expected: String,
    pub(crate) actual: String,
}

impl Difference {
    /// The text that both excerpts start with.
    pub(crate) fn common_prefix(&self) -> &str {
        common_prefix(&self.expected, &self.actual)
    }

    /// The text that both excerpts end with. It does not overlap their common prefix.
    pub(crate) fn common_suffix(&self) -> &str {
        let start = self.common_prefix().len();
        let (expected, actual) = (&self.expected[start..], &self.actual[start..]);
        let mut length = 0;
        for (a, b) in expected.chars().rev().zip(actual.chars().rev()) {
            if a != b {
                break;
            }
            length += a.len_utf8();
        }
        &expected[expected.len() - length..]
    }
}

/// Finds the first difference between two texts. Returns `None` if they are equal.
pub(crate) fn first_difference(expected: &str, actual: &str) -> Option<Difference> {
    if expected == actual {
        return None;
    }
    let offset = common_prefix(expected, actual).chars().count();
    Some(Difference {
        offset,
        expected: excerpt(expected, offset),
        actual: excerpt(actual, offset),
    })
}

/// The longest text that both `first` and `second` start with.
#[inline(never)]
fn common_prefix<'t>(first: &'t str, second: &str) -> &'t str {
    let mut length = 0;
    for (a, b) in first.chars().zip(second.chars()) {
        if a != b {
            break;
        }
        length += a.len_utf8();
    }
    &first[..length]
}

/// The part of `text` around the character at `offset`.
#[inline(never)]
fn excerpt(text: &str, offset: usize) -> String {
    let byte_index = |position| text.char_indices().nth(position).map(|(index, _)| index);
    let start = byte_index(offset.saturating_sub(CHARACTERS_BEFORE)).unwrap_or(text.len());
    let end = byte_index(offset + CHARACTERS_AFTER).unwrap_or(text.len());
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    let (opening, closing) = (mark(start > 0), mark(end < text.len()));
    format!("{opening}{}{closing}", &text[start..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_texts_are_shown_whole() {
        assert_eq!(first_difference("[1, 2]", "[1, 2]"), None);
        let difference = Difference {
            offset: 2,
            expected: "é1".into(),
            actual: "é12".into(),
        };
        assert_eq!(first_difference("é1", "é12"), Some(difference));
    }

    #[test]
    fn long_texts_are_cut_around_the_difference() {
        let text =
            |before, middle, after| format!("{}{middle}{}", "é".repeat(before), "🦀".repeat(after));
        let difference = first_difference(&text(100, 'à', 100), &text(100, 'á', 39)).unwrap();
        assert_eq!(difference.offset, 100);
        assert_eq!(difference.expected, format!("…{}…", text(24, 'à', 39)));
        assert_eq!(difference.actual, format!("…{}", text(24, 'á', 39)));
    }
}
