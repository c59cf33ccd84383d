//! Reads an object's fields by name, for a handwritten `Deserialize`.

use super::read::{error_in_field, from_value};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error as _};
use serde_json::{Error, Value};

/// An object that has been read whole, so that its fields can be converted in any order.
///
/// A type uses this where one field says what the others mean, or where two structs share one
/// object. Serde's attributes for that would compile each field's type for further deserializers.
/// It is slower than a derived `Deserialize`, so it suits only values that are rare in a record.
pub(crate) struct Fields(Value);

impl Fields {
    /// Reads an object from any self-describing format, and has `convert` make a value of it.
    pub fn read<'de, D: Deserializer<'de>, T>(
        deserializer: D,
        convert: fn(&Self) -> Result<T, Error>,
    ) -> Result<T, D::Error> {
        let fields = Self(Value::deserialize(deserializer)?);
        if !fields.0.is_object() {
            return Err(D::Error::custom("invalid type: expected an object"));
        }
        convert(&fields).map_err(D::Error::custom)
    }

    /// Converts a field that must be present.
    #[inline(never)]
    pub fn required<T: DeserializeOwned>(&self, key: &'static str) -> Result<T, Error> {
        match self.find(key) {
            Some(value) => from_value(value).map_err(|error| error_at_key(error, key)),
            None => Err(Error::missing_field(key)),
        }
    }

    /// Converts a field, or returns the default if it is absent.
    #[inline(never)]
    pub fn or_default<T: DeserializeOwned + Default>(&self, key: &'static str) -> Result<T, Error> {
        match self.find(key) {
            Some(_) => self.required(key),
            None => Ok(T::default()),
        }
    }

    /// Converts the whole object, as `#[serde(flatten)]` does.
    pub fn flattened<T: DeserializeOwned>(&self) -> Result<T, Error> {
        from_value(&self.0)
    }

    #[inline(never)]
    fn find(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }
}

/// Names `key` in an error about an invalid value, unless a field inside it is already named.
#[cold]
#[inline(never)]
fn error_at_key(error: Error, key: &str) -> Error {
    let text = format!("\"{key}\":");
    error_in_field(error, &text, text.len())
}
