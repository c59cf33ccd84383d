//! One compiled sort for every type.
//!
//! Users build this crate optimised, and the standard sort is compiled anew at each place that calls it. Those copies
//! came to a tenth of the crate's code. Only what sorts many values often calls it directly.

use std::cmp::Ordering;

/// Stable sorts, as the slice's own of the same shape.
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
        let mut sources = sorted_places(self.len(), &|a, b| compare(&self[a], &self[b]));
        for first in 0..sources.len() {
            // The value from `first` is carried round its cycle, and each place that it leaves is done.
            let mut at = first;
            while sources[at] != first {
                let source = std::mem::replace(&mut sources[at], at);
                self.swap(at, source);
                at = source;
            }
            sources[at] = at;
        }
    }
}

fn sorted_places(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<usize> = (0..length).collect();
    places.sort_by(|&a, &b| compare(a, b));
    places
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
