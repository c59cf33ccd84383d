//! Fields of a record whose JSON form is not the one that serde would choose.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Text that another producer may have written as a number.
pub(super) fn optional_text<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    })
}

/// A `u64` as a decimal string, since many JSON readers keep only 53 bits of a number.
pub(super) mod optional_seed {
    use serde::{Deserializer, Serialize, Serializer, de::Error};

    pub(in crate::model) fn serialize<S: Serializer>(
        seed: &Option<u64>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        seed.map(|seed| seed.to_string()).serialize(serializer)
    }

    pub(in crate::model) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<u64>, D::Error> {
        let parse = |text: String| {
            text.parse()
                .map_err(|_| D::Error::custom(format!("the seed {text:?} is not a u64")))
        };
        super::optional_text(deserializer)?.map(parse).transpose()
    }
}

/// A mean that is usually a whole number, written as one when it is.
pub(super) fn whole_if_possible<S: serde::Serializer>(
    value: &f64,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if value.fract() == 0.0 && value.abs() < 9e15 {
        serializer.serialize_i64(*value as i64)
    } else {
        serializer.serialize_f64(*value)
    }
}

/// Text that the MoonBit library writes as `""` where there is none.
pub(super) fn nonempty<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.filter(|text| !text.is_empty()))
}

/// An index that the MoonBit library holds in a signed integer, where a negative one is none.
pub(super) fn optional_index<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<u32>, D::Error> {
    Ok(Option::<i64>::deserialize(deserializer)?.and_then(|index| index.try_into().ok()))
}

/// A time. JSON has no number for one that is not finite, so the MoonBit library writes its name.
pub(super) fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(name) if matches!(&*name, "NaN" | "Infinity" | "-Infinity") => Ok(f64::NAN),
        other => other.as_f64().ok_or_else(|| {
            serde::de::Error::custom(format!("invalid time {other}, expected a number"))
        }),
    }
}
