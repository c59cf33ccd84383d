//! Marks text with a meaning, such as good or bad, and turns that into a terminal's colours.

use super::escape::plain;
use std::fmt;

/// The meaning of a piece of text, which decides its colour. The words always carry the meaning
/// too, so nothing is lost without colour.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "it is public only for the `mare-mark` command")]
pub enum Style {
    Normal,
    Strong,
    Faint,
    Good,
    Bad,
    Caution,
    Alarm,
}

impl Style {
    /// Shows `text` with its control characters escaped, and in this style if `color` is set.
    pub fn paint(self, text: &str, color: bool) -> Painted<'_> {
        let style = if color { self } else { Self::Normal };
        Painted { text, style }
    }
}

/// Text that displays with the ANSI escape codes of a style.
pub struct Painted<'t> {
    text: &'t str,
    style: Style,
}

impl fmt::Display for Painted<'_> {
    #[inline(never)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = plain(self.text);
        let code = match self.style {
            _ if text.is_empty() => return Ok(()),
            Style::Normal => return f.write_str(&text),
            Style::Strong => "1",
            Style::Faint => "2",
            Style::Good => "32",
            Style::Bad => "31",
            Style::Caution => "33",
            Style::Alarm => "1;31",
        };
        write!(f, "\x1b[{code}m{text}\x1b[0m")
    }
}

/// The text of one table cell, and its style.
pub(super) struct Cell {
    pub text: String,
    pub style: Style,
}

impl Cell {
    pub const EMPTY: Self = Self::normal(String::new());

    #[inline(never)]
    pub fn new(text: &str, style: Style) -> Self {
        let text = text.to_owned();
        Self { text, style }
    }

    /// A cell that is never coloured.
    pub const fn normal(text: String) -> Self {
        let style = Style::Normal;
        Self { text, style }
    }
}
