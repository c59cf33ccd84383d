//! A map from names to values, stored as a JSON object.

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// A map that is a vector sorted by name. It compiles to far less code than a `BTreeMap`.
#[derive(Clone)]
pub(super) struct NameMap<V>(Vec<(String, V)>);

impl<V> NameMap<V> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// Returns the entries, sorted by name.
    pub fn entries(&self) -> &[(String, V)] {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<&V> {
        Some(&self.0[self.search(name).ok()?].1)
    }

    /// Sets the value of `name`, replacing any that it had.
    #[inline(never)]
    pub fn insert(&mut self, name: &str, value: V) {
        match self.search(name) {
            Ok(index) => self.0[index].1 = value,
            Err(index) => self.0.insert(index, (name.to_owned(), value)),
        }
    }

    /// Copies the entries of `other` whose names this map lacks.
    pub fn fill_from(&mut self, other: &Self)
    where
        V: Clone,
    {
        for (name, value) in &other.0 {
            if self.get(name).is_none() {
                self.insert(name, value.clone());
            }
        }
    }

    #[inline(never)]
    fn search(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|entry| entry.0.as_str().cmp(name))
    }
}

impl<V: Serialize> Serialize for NameMap<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for NameMap<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::new())
    }
}

/// A map is its own visitor: it adds the entries that it is given to itself.
impl<'de, V: Deserialize<'de>> Visitor<'de> for NameMap<V> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = entries.next_entry::<String, V>()? {
            self.insert(&name, value);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::NameMap;
    use crate::model::json;

    #[test]
    fn names_are_sorted_and_filling_keeps_existing_values() {
        let mut map: NameMap<u64> = json::from_str(r#"{"c":0,"a":1,"c":2}"#).unwrap();
        map.fill_from(&json::from_str(r#"{"a":3,"b":4}"#).unwrap());
        assert_eq!(json::to_string(&map), r#"{"a":1,"b":4,"c":2}"#);
        assert_eq!((map.get("b"), map.get("d")), (Some(&4), None));
    }
}
