//! Reads and writes the JSON of this crate's own formats.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// Why a text could not be read as a value.
pub(crate) type Error = serde_json::Error;

/// Reads a value from JSON text.
pub(crate) fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    serde_json::from_str(text)
}

/// Appends a value to `bytes` as JSON on one line.
pub(crate) fn append<T: Serialize + ?Sized>(bytes: &mut Vec<u8>, value: &T) {
    serde_json::to_writer(bytes, value).expect("this crate's formats have only string keys");
}

/// Returns a value as JSON on one line.
pub(crate) fn to_string<T: Serialize + ?Sized>(value: &T) -> String {
    let mut bytes = Vec::new();
    append(&mut bytes, value);
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Converts a value to a JSON tree.
pub(crate) fn to_value<T: Serialize + ?Sized>(value: &T) -> Value {
    from_str(&to_string(value)).expect("what was just written is JSON")
}

/// Reads a value from a JSON tree.
pub(crate) fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    from_str(&value.to_string())
}
