//! Writes values as JSON, always through the same serializer.

use super::read::from_str;
use serde::Serialize;
use serde_json::Value;
use std::io;

/// Appends a value to `bytes` as JSON on one line.
#[inline(never)]
pub(crate) fn append<T: Serialize + ?Sized>(bytes: &mut Vec<u8>, value: &T) {
    serde_json::to_writer(Output(bytes), value)
        .expect("this crate's formats have only string keys");
}

/// Returns a value as JSON on one line.
pub(crate) fn to_string<T: Serialize + ?Sized>(value: &T) -> String {
    let mut bytes = Vec::new();
    append(&mut bytes, value);
    into_text(bytes)
}

/// Returns a value as JSON with one item on each line, laid out as by serde_json's pretty printer.
pub(crate) fn to_string_pretty<T: Serialize + ?Sized>(value: &T) -> String {
    indent(&to_string(value))
}

/// Converts a value to a JSON tree.
pub(crate) fn to_value<T: Serialize + ?Sized>(value: &T) -> Value {
    from_str(&to_string(value)).expect("what was just written is JSON")
}

#[inline(never)]
fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// A writer that appends to a vector. Writing to the vector directly would inline the code that
/// grows it at every bracket, comma and key of every type.
struct Output<'b>(&'b mut Vec<u8>);

#[inline(never)]
fn extend(bytes: &mut Vec<u8>, more: &[u8]) {
    bytes.extend_from_slice(more);
}

impl io::Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        extend(self.0, bytes);
        Ok(bytes.len())
    }

    // Inlining shows the compiler that this never fails, so it drops the callers' error paths.
    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        extend(self.0, bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Adds line breaks and indentation to JSON that has no whitespace between its tokens.
fn indent(compact: &str) -> String {
    let mut pretty = String::new();
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    // The previous character, unless it was inside a string.
    let mut previous = None;
    for character in compact.chars() {
        let follows_opening = matches!(previous, Some('[' | '{'));
        let is_closing = !is_quoted && matches!(character, ']' | '}');
        depth = depth + usize::from(follows_opening) - usize::from(is_closing);
        // An empty array or object stays on one line.
        if follows_opening != is_closing || previous == Some(',') {
            pretty.push('\n');
            pretty.push_str(&"  ".repeat(depth));
        } else if previous == Some(':') {
            pretty.push(' ');
        }
        pretty.push(character);
        previous = (!is_quoted).then_some(character);
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    pretty
}
