//! Reads values from JSON text, and says where and why that failed.

use super::parser::Parser;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::{Error, Value};

/// Reads a value from JSON text that holds nothing else.
pub(crate) fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    let (value, length) = from_prefix(text)?;
    check_end(text, length)?;
    Ok(value)
}

/// Reads the value that `text` starts with. Returns it and the number of bytes that it takes.
#[inline(never)]
pub(crate) fn from_prefix<T: DeserializeOwned>(text: &str) -> Result<(T, usize), Error> {
    let mut parser = Parser::new(text);
    match T::deserialize(&mut parser) {
        Ok(value) => Ok((value, parser.offset())),
        Err(error) => Err(locate(error, text, parser.offset())),
    }
}

/// Reads a value from a JSON tree. An error has no position, but names the field if it can.
///
/// The tree is written as text first, so that `T` is not compiled for a second deserializer.
#[inline(never)]
pub(crate) fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    let text = value.to_string();
    let mut parser = Parser::new(&text);
    T::deserialize(&mut parser).map_err(|error| error_in_field(error, &text, parser.offset()))
}

/// Puts a field's name before a `message` that says its value is invalid. Serde names only a field
/// that is missing or repeated. The field is the last key in the first `offset` bytes of `text`.
pub(crate) fn name_field(message: String, text: &str, offset: usize) -> String {
    let last_key = || text.get(..offset)?.rsplit_once("\":")?.0.rsplit('"').next();
    match last_key() {
        Some(key) if message.starts_with("invalid ") => format!("`{key:.80}`: {message}"),
        _ => message,
    }
}

/// Returns `error` with the name of its field, as [`name_field`] finds it.
#[cold]
#[inline(never)]
pub(super) fn error_in_field(error: Error, text: &str, offset: usize) -> Error {
    Error::custom(name_field(error.to_string(), text, offset))
}

/// Checks that only whitespace follows the first `length` bytes of `text`.
#[inline(never)]
fn check_end(text: &str, length: usize) -> Result<(), Error> {
    match Parser::new(&text[length..]).peek() {
        None => Ok(()),
        Some(_) => Err(syntax_error(text).unwrap_or_else(|| Error::custom("trailing characters"))),
    }
}

/// Returns serde_json's description of the first syntax error in `text`, if there is one.
///
/// `Value`'s `FromStr` is not generic, so using it adds no code to this crate.
fn syntax_error(text: &str) -> Option<Error> {
    text.parse::<Value>().err()
}

/// Returns the error to report when reading the first value of `text` stopped at `offset`. That is
/// the value's syntax error if it has one, and otherwise `error` with its line and column.
#[cold]
#[inline(never)]
fn locate(error: Error, text: &str, offset: usize) -> Error {
    let mut parser = Parser::new(text);
    let first_value = match parser.skip_value() {
        Ok(()) => &text[..parser.offset()],
        Err(_) => text,
    };
    if let Some(error) = syntax_error(first_value) {
        return error;
    }
    let (mut line, mut column) = (1usize, 0usize);
    for byte in text.bytes().take(offset) {
        (line, column) = if byte == b'\n' {
            (line + 1, 0)
        } else {
            (line, column + 1)
        };
    }
    // serde_json takes a message's position from a suffix of this form.
    Error::custom(format!("{error} at line {line} column {column}"))
}
