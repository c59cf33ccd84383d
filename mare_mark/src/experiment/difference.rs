//! Locating the first place where two results' texts part.

/// Characters shown before the first difference.
const BEFORE: usize = 24;
/// Characters shown from the first difference on.
const AFTER: usize = 40;

/// Where two texts first differ. Both excerpts start at the same place, and `…` marks a cut.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Difference {
    /// How many characters the texts share before it.
    pub(crate) offset: usize,
    pub(crate) expected: String,
    pub(crate) actual: String,
}

/// `None` if the texts are equal.
pub(crate) fn first_difference(expected: &str, actual: &str) -> Option<Difference> {
    if expected == actual {
        return None;
    }
    let offset = expected
        .chars()
        .zip(actual.chars())
        .take_while(|(a, b)| a == b)
        .count();
    Some(Difference {
        offset,
        expected: excerpt(expected, offset),
        actual: excerpt(actual, offset),
    })
}

fn excerpt(text: &str, offset: usize) -> String {
    let start = offset.saturating_sub(BEFORE);
    let mut rest = text.chars().skip(start);
    let mut excerpt = String::from(if start > 0 { "…" } else { "" });
    excerpt.extend(rest.by_ref().take(offset - start + AFTER));
    excerpt.extend(rest.next().map(|_| '…'));
    excerpt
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
