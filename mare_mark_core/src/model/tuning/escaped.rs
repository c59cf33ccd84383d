//! Prints a user's text, such as a candidate's id, without letting it break a line.

use std::fmt::{self, Display, Formatter, Write};

/// Text that is displayed with its control characters escaped.
pub(crate) struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for character in self.0.chars() {
            if character.is_control() {
                character.escape_default().fmt(f)?;
            } else {
                f.write_char(character)?;
            }
        }
        Ok(())
    }
}
