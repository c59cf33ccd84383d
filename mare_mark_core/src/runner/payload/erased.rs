//! Reads the user's values after their types have been erased: by downcasting, or as text.

use std::any::{Any, type_name};
use std::fmt;

/// Writes the `Debug` text of a value. It returns `None` if the type does not implement `Debug`.
pub type Render<T> = fn(&T, &mut dyn fmt::Write) -> Option<fmt::Result>;

/// Returns `value` as a `T`. It panics on any other type, which compiling the plan rules out.
pub(crate) fn downcast<T: 'static>(value: &dyn Any) -> &T {
    value
        .downcast_ref()
        .unwrap_or_else(|| panic!("expected a value of the type `{}`", type_name::<T>()))
}

/// A writer that fails once it holds more than `limit` bytes. The error stops the `Debug`
/// implementation of a huge or endless value.
struct BoundedWriter {
    text: String,
    limit: usize,
}

impl fmt::Write for BoundedWriter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        if self.text.len() > self.limit {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}

/// Returns the text that `render` writes, up to and including the write that exceeds `limit` bytes.
/// Returns `None` if `render` does, which means that the value has no text.
pub(crate) fn render_bounded(
    limit: usize,
    render: &dyn Fn(&mut dyn fmt::Write) -> Option<fmt::Result>,
) -> Option<String> {
    let mut writer = BoundedWriter {
        text: String::new(),
        limit,
    };
    render(&mut writer).map(|_| writer.text)
}
