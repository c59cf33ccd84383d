//! Serde helpers for the fields of a record whose JSON form is not the one that serde would choose.
//!
//! Several are lenient so that they can read records from the MoonBit library, which writes the
//! same format with a few different conventions.

use serde::{Deserialize, Deserializer, Serializer, de::Error};
use serde_json::Value;

/// Returns whether a field has its default value, and so need not be written.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Reads optional text, which another producer may have written as a number.
pub(super) fn optional_text<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    Value::deserialize(deserializer).map(into_text)
}

#[inline(never)]
fn into_text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

/// Converts a seed that was written as a decimal string or as a number.
pub(super) fn parse_seed<E: Error>(value: Value) -> Result<Option<u64>, E> {
    let Some(text) = into_text(value) else {
        return Ok(None);
    };
    match text.parse() {
        Ok(seed) => Ok(Some(seed)),
        Err(_) => Err(E::custom(format_args!("the seed {text:?} is not a u64"))),
    }
}

/// Writes and reads a `u64` seed as a decimal string, because many JSON readers keep only 53 bits
/// of a number.
pub(super) mod optional_seed {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_json::Value;

    pub(in crate::model) fn serialize<S: Serializer>(
        seed: &Option<u64>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        seed.map(|seed| seed.to_string()).serialize(serializer)
    }

    pub(in crate::model) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<u64>, D::Error> {
        super::parse_seed(Value::deserialize(deserializer)?)
    }
}

/// Writes a float as an integer if it is a whole number, as the mean of a count usually is.
pub(super) fn whole_if_possible<S: Serializer>(
    value: &f64,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if value.fract() == 0.0 && value.abs() < 9e15 {
        serializer.serialize_i64(*value as i64)
    } else {
        serializer.serialize_f64(*value)
    }
}

/// Reads optional text, which the MoonBit library writes as `""` when it is absent.
#[inline(never)]
pub(super) fn nonempty<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.filter(|text| !text.is_empty()))
}

/// Reads an optional index, which the MoonBit library writes as a negative number when it is
/// absent.
pub(super) fn optional_index<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<u32>, D::Error> {
    Ok(Option::<i64>::deserialize(deserializer)?.and_then(|index| index.try_into().ok()))
}

/// Reads a time. JSON has no number for a time that is not finite, so the MoonBit library writes
/// its name as a string. Any such time is read as NaN.
#[inline(never)]
pub(super) fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(name) if matches!(&*name, "NaN" | "Infinity" | "-Infinity") => Ok(f64::NAN),
        other => other.as_f64().ok_or_else(|| {
            D::Error::custom(format_args!("invalid time {other}, expected a number"))
        }),
    }
}
