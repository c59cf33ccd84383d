//! Reads and writes all of this crate's JSON.
//!
//! Serde's derived code is compiled again for each `Serializer` and `Deserializer` that it is used
//! with, and every user of this crate pays for that in build time. Going through this module gives
//! each type one copy. For reading, that copy is also small, because the deserializer here keeps
//! nearly all of its work in non-generic functions, where serde_json's is inlined into every type.
//!
//! The reader parses floats exactly. serde_json does so only with its `float_roundtrip` feature,
//! which would also change how the user's own code parses floats.
//!
//! The reader accepts what serde_json accepts, with these limits: a struct must be an object and
//! not an array, a map's keys are always strings, and a value cannot borrow from the text.
//!
//! Avoid `#[serde(flatten)]`, `#[serde(untagged)]` and tagged enums on a type that derives
//! `Deserialize`, because they compile all of its fields' types again. Use [`Fields`] instead.

mod deserializer;
mod fields;
mod parser;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use fields::Fields;
pub(crate) use parser::MAX_DEPTH;
pub(crate) use read::{from_prefix, from_str, from_value, name_field};
pub(crate) use serde_json::Error;
pub(crate) use write::{append, to_string, to_string_pretty, to_value};
