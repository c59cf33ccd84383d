//! A map from names to positions in a list.
//!
//! A run may have 100,000 benchmarks, so searching a list by name is too slow. But each distinct
//! map type adds to the compile time of every user. So the analysis keeps its items in a `Vec`, and
//! finds them through this one map type.

use std::collections::HashMap;

/// The position of each name in a list that is kept elsewhere.
#[derive(Default)]
pub(crate) struct NameIndex(HashMap<String, usize>);

impl NameIndex {
    #[inline(never)]
    pub fn get(&self, name: &str) -> Option<usize> {
        self.0.get(name).copied()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Sets the position of `name`, replacing any earlier one.
    #[inline(never)]
    pub fn set(&mut self, name: &str, position: usize) {
        self.0.insert(name.to_owned(), position);
    }

    /// Gives `name` the next position if it has none yet, and returns whether it was new.
    pub fn add(&mut self, name: &str) -> bool {
        let is_new = !self.contains(name);
        if is_new {
            self.set(name, self.count());
        }
        is_new
    }

    /// The number of distinct names.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}
