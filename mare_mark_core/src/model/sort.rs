//! A sort that is compiled once and shared by every type.
//!
//! Users build this crate with optimisation, and the standard sort is compiled again for each place
//! that calls it. Such copies would make up a tenth of the crate's code. Only code that often sorts
//! many values should call the standard sort directly.

use std::cmp::Ordering;

/// Stable sorts that behave like the slice methods `sort_by` and `sort_by_key`.
pub trait CompactSort<T> {
    /// Sorts by a comparison.
    fn compact_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Sorts by a key.
    fn compact_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.compact_sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> CompactSort<T> for [T] {
    fn compact_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        // `sources[i]` is the index of the value that belongs at `i`.
        let mut sources = sorted_indices(self.len(), &|a, b| compare(&self[a], &self[b]));
        for first in 0..sources.len() {
            // Follow the cycle of the permutation that starts at `first`. Each swap puts the right
            // value at `index`, which is then marked as done by pointing it at itself.
            let mut index = first;
            while sources[index] != first {
                let source = std::mem::replace(&mut sources[index], index);
                self.swap(index, source);
                index = source;
            }
            sources[index] = index;
        }
    }
}

/// Returns the indices below `length` in sorted order. This is the only copy of the standard sort.
#[inline(never)]
fn sorted_indices(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..length).collect();
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

#[cfg(test)]
mod tests {
    use super::CompactSort;

    #[test]
    fn it_agrees_with_the_stable_sort_on_every_list_of_up_to_six_keys_from_four() {
        for length in 0..=6 {
            for code in 0..4u32.pow(length) {
                let mut ours: Vec<(u32, u32)> =
                    (0..length).map(|at| (code >> (2 * at) & 3, at)).collect();
                let mut theirs = ours.clone();
                ours.compact_sort_by_key(|pair| pair.0);
                theirs.sort_by_key(|pair| pair.0);
                assert_eq!(ours, theirs);
            }
        }
    }
}
