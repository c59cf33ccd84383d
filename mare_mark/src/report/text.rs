//! Keeping users' text as text, in a terminal, in Markdown and in a shell.

use std::borrow::Cow;

/// Control characters, and those that reorder, hide or break the text around them.
fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}'
        )
}

/// `text` on one line, with control characters and direction overrides spelled as Rust escapes.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut visible = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) {
            visible.extend(character.escape_default())
        } else {
            visible.push(character)
        }
    }
    Cow::Owned(visible)
}

/// A command line that a POSIX shell splits back into `words`. It holds no control character.
pub fn shell_words(words: &[String]) -> String {
    let quote = |(at, word): (usize, &String)| {
        // A first word with `=` in it would be taken for an assignment.
        let is_bare =
            |c: char| c.is_ascii_alphanumeric() || "_-+./:,@%".contains(c) || (c == '=' && at > 0);
        if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_bare) {
            return word.clone();
        }
        if !word.contains(is_hidden) {
            return format!("'{}'", word.replace('\'', r"'\''"));
        }
        let escape = |c: char| match c {
            '\'' | '\\' => format!("\\{c}"),
            _ if is_hidden(c) => c
                .to_string()
                .bytes()
                .map(|byte| format!("\\{byte:03o}"))
                .collect(),
            _ => c.to_string(),
        };
        format!("$'{}'", word.chars().map(escape).collect::<String>())
    };
    words
        .iter()
        .enumerate()
        .map(quote)
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_move_the_cursor_or_the_text_is_spelled_out() {
        assert_eq!(
            plain("a\n\x1b[2J\u{202e}\u{9b}é\\"),
            r"a\n\u{1b}[2J\u{202e}\u{9b}é\"
        );
    }

    #[test]
    fn words_are_quoted_only_as_far_as_they_need() {
        let words = ["A=1", "--x=a/b", "", "it's $(x)", "a\n'1", "~"].map(String::from);
        assert_eq!(
            shell_words(&words),
            r"'A=1' --x=a/b '' 'it'\''s $(x)' $'a\012\'1' '~'"
        );
    }
}
