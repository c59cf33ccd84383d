//! Builds strings by appending formatted text.
//!
//! The reports append text in hundreds of places. These helpers are never inlined, so each of those
//! places compiles to one call. That keeps down the time that users spend compiling this crate.

use std::fmt::{self, Display, Write};

/// Appends formatted text to a `&mut String`. It is like `write!`, but has no error to handle.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {
        $crate::report::append::append($out, format_args!($($format)*))
    };
}
pub(super) use put;

/// The function behind [`put!`].
#[inline(never)]
pub(super) fn append(out: &mut String, text: fmt::Arguments<'_>) {
    // Writing to a `String` cannot fail.
    let _ = out.write_fmt(text);
}

/// A text that is built from parts, with a separator between each part and the next.
pub(super) struct Joined {
    pub text: String,
    separator: &'static str,
    has_parts: bool,
}

impl Joined {
    pub fn new(separator: &'static str) -> Self {
        Self {
            text: String::new(),
            separator,
            has_parts: false,
        }
    }

    #[inline(never)]
    pub fn push(&mut self, part: &dyn Display) {
        let separator = if self.has_parts { self.separator } else { "" };
        put!(&mut self.text, "{separator}{part}");
        self.has_parts = true;
    }

    /// Adds `part` if there is one.
    #[inline(never)]
    pub fn push_some(&mut self, part: Option<&str>) {
        if let Some(part) = part {
            self.push(&part);
        }
    }

    /// Whether no part has been added. An empty string counts as a part.
    pub fn is_empty(&self) -> bool {
        !self.has_parts
    }
}

impl Display for Joined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Joins `parts` with commas.
#[inline(never)]
pub(super) fn comma_separated(parts: &[String]) -> String {
    let mut joined = Joined::new(", ");
    for part in parts {
        joined.push(part);
    }
    joined.text
}

/// Adds `item` to `items`, unless it is there already. Returns whether it was added.
#[inline(never)]
pub(super) fn push_unique(items: &mut Vec<String>, item: String) -> bool {
    let is_new = !items.contains(&item);
    if is_new {
        items.push(item);
    }
    is_new
}
