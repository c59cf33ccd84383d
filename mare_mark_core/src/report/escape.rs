//! Escapes and shortens text that comes from users, so that it is safe to show in a terminal or a
//! log, or to paste into a shell.

use super::append::put;
use std::borrow::Cow;

/// Whether `character` is a control character, or one that reorders, hides or breaks the text
/// around it.
fn needs_escaping(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}'
                | '\u{200b}'
                | '\u{200e}'
                | '\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}'
                | '\u{feff}'
        )
}

/// Returns `text` as one line of plain text. Control characters, and characters that change the
/// direction of text, are written as Rust escapes such as `\n`.
#[inline(never)]
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.chars().any(needs_escaping) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if needs_escaping(character) {
            put!(&mut escaped, "{}", character.escape_default());
        } else {
            put!(&mut escaped, "{character}");
        }
    }
    Cow::Owned(escaped)
}

/// Returns `text` with nothing in it that GitHub Actions would take for a command in a job's output.
///
/// A command is a line that starts with `::` after any blanks, or that holds `##[` anywhere. The
/// second is escaped as in a JSON string, so JSON keeps its meaning.
#[inline(never)]
pub fn without_ci_commands(text: &str) -> String {
    let mut escaped = String::new();
    for line in text.split_inclusive('\n') {
        let (blanks, rest) = line.split_at(line.len() - line.trim_start().len());
        let backslash = if rest.starts_with("::") { "\\" } else { "" };
        put!(&mut escaped, "{blanks}{backslash}{rest}");
    }
    escaped.replace("##[", r"#\u0023[")
}

/// Replaces each tab with four spaces, so that [`plain`] does not show it as `\t`.
#[inline(never)]
pub(super) fn expand_tabs(line: &str) -> String {
    line.replace('\t', "    ")
}

/// The first `count` characters of `text`, or all of it if it is shorter.
#[inline(never)]
pub(super) fn first_characters(text: &str, count: usize) -> &str {
    match text.char_indices().nth(count) {
        Some((end, _)) => &text[..end],
        None => text,
    }
}

/// Quotes `words` as a command line that this system's shells split back into the same words. The line
/// contains no control characters.
pub fn shell_words(words: &[String]) -> String {
    // The tests of this crate expect the same pages on every system.
    if cfg!(all(windows, not(test))) {
        join_words(words, write_windows_word)
    } else {
        join_words(words, write_posix_word)
    }
}

fn join_words(words: &[String], write_word: fn(&mut String, &str, bool)) -> String {
    let mut line = String::new();
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            put!(&mut line, " ");
        }
        write_word(&mut line, word, index == 0);
    }
    line
}

/// Appends one word for `cmd.exe` and PowerShell. Double quotes are the only quoting that both know.
/// Within them the first still expands `%NAME%`, and the second `$name`.
fn write_windows_word(out: &mut String, word: &str, _is_first: bool) {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || br"_-+./:=\".contains(&byte);
    // PowerShell splits a word such as `-a.b` in two.
    let is_split = word.starts_with('-') && !word.starts_with("--") && word.contains(['.', ':']);
    if !word.is_empty() && !is_split && word.bytes().all(is_safe) {
        return put!(out, "{word}");
    }
    for part in plain(word).split('"') {
        // A program halves the backslashes before a quote, and reads two quotes in a row as one.
        let backslashes = &part[part.trim_end_matches('\\').len()..];
        put!(out, "\"{part}{backslashes}\"");
    }
}

/// Appends one word for a POSIX shell, with no more quoting than it needs.
fn write_posix_word(out: &mut String, word: &str, is_first: bool) {
    // A shell would take a first word that contains `=` for an assignment.
    let is_safe = |byte: u8| {
        byte.is_ascii_alphanumeric() || b"_-+./:,@%".contains(&byte) || (byte == b'=' && !is_first)
    };
    if !word.is_empty() && !word.starts_with('=') && word.bytes().all(is_safe) {
        return put!(out, "{word}");
    }
    // Only the `$'…'` form of quoting understands escapes.
    let has_escapes = word.chars().any(needs_escaping);
    put!(out, "{}", if has_escapes { "$'" } else { "'" });
    for character in word.chars() {
        match character {
            '\'' | '\\' if has_escapes => put!(out, "\\{character}"),
            '\'' => put!(out, r"'\''"),
            _ if needs_escaping(character) => {
                for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                    put!(out, "\\{byte:03o}");
                }
            }
            _ => put!(out, "{character}"),
        }
    }
    put!(out, "'");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_and_direction_overrides_are_escaped() {
        assert_eq!(
            plain("a\n\x1b[2J\u{202e}\u{9b}é\\"),
            r"a\n\u{1b}[2J\u{202e}\u{9b}é\"
        );
    }

    #[test]
    fn commands_of_github_actions_become_text() {
        assert_eq!(
            without_ci_commands("::error::a\n  ::group::b\nstd::vec ###[error]c"),
            "\\::error::a\n  \\::group::b\nstd::vec ##\\u0023[error]c"
        );
        let json = without_ci_commands(r###""##[error]""###);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), "##[error]");
    }

    #[test]
    fn shell_words_get_no_more_quoting_than_they_need() {
        let words = ["A=1", "--x=a/b", "", "it's $(x)", "a\n'1", "~"].map(String::from);
        assert_eq!(
            join_words(&words, write_posix_word),
            r"'A=1' --x=a/b '' 'it'\''s $(x)' $'a\012\'1' '~'"
        );
        let words = [
            r"C:\a.b", "--x=1.5", "-x.y", "", r"C:\a b\", r#"a\"&""#, "{'a':1}",
        ];
        assert_eq!(
            join_words(&words.map(String::from), write_windows_word),
            r#"C:\a.b --x=1.5 "-x.y" "" "C:\a b\\" "a\\""&""" "{'a':1}""#
        );
    }
}
