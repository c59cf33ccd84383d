//! The built-in ways to make a failing input smaller.
//!
//! Each input has a list of smaller versions. A record stores a shrunk input as positions in these
//! lists, and a replay follows those positions. So the order of the lists must never change.

use std::{any::Any, iter, ops::Range};

/// The values in a vector of integers are made smaller only if it is at most this long. Nobody
/// would read a longer one.
const MAX_RANKED_LENGTH: usize = 64;

/// An input that has a list of smaller versions of itself. The biggest reductions come first.
pub trait Shrink: Sized {
    /// The smaller version at position `k` of the list, or `None` if the list is shorter than that.
    fn nth_smaller(&self, k: usize) -> Option<Self>;

    /// How many smaller versions there are.
    fn smaller_count(&self) -> usize {
        (0..).map_while(|k| self.nth_smaller(k)).count()
    }
}

/// The sizes of the chunks to remove from a sequence: half of `length`, a quarter, and so on down
/// to 1, each rounded up.
fn chunk_sizes(length: usize) -> impl Iterator<Item = usize> {
    iter::successors((length > 0).then(|| length.div_ceil(2)), |&size| {
        (size > 1).then(|| size.div_ceil(2))
    })
}

/// How many chunks of all sizes a sequence of `length` has.
#[inline(never)]
fn chunk_count(length: usize) -> usize {
    chunk_sizes(length).map(|size| length.div_ceil(size)).sum()
}

/// The positions in the `k`-th chunk. Chunks are numbered from the largest size to the smallest,
/// and from left to right within one size.
#[inline(never)]
fn nth_chunk(length: usize, mut k: usize) -> Option<Range<usize>> {
    for size in chunk_sizes(length) {
        match k.checked_sub(length.div_ceil(size)) {
            Some(later) => k = later,
            None => return Some(k * size..length.min((k + 1) * size)),
        }
    }
    None
}

/// A copy of `items` without its `k`-th chunk.
fn without_chunk<T: Clone>(items: &[T], k: usize) -> Option<Vec<T>> {
    let chunk = nth_chunk(items.len(), k)?;
    let mut rest = Vec::with_capacity(items.len() - chunk.len());
    for part in [&items[..chunk.start], &items[chunk.end..]] {
        rest.extend_from_slice(part);
    }
    Some(rest)
}

/// The `k`-th way to give a vector of integers smaller values.
///
/// A single integer shrinks as it would by itself. Several integers are replaced by their ranks.
/// That keeps their order and keeps distinct values distinct, which a function may depend on.
fn with_smaller_values<T>(items: &[T], k: usize) -> Option<Vec<T>>
where
    T: Shrink + Copy + TryFrom<usize> + TryInto<i128>,
{
    if let [only] = items {
        return Some(vec![only.nth_smaller(k)?]);
    }
    if k > 0 || items.len() > MAX_RANKED_LENGTH {
        return None;
    }
    // This function is compiled for ten types, so it leaves the work to one that is not generic.
    let mut values = [0; MAX_RANKED_LENGTH];
    for (value, &item) in values.iter_mut().zip(items) {
        *value = item.try_into().ok()?;
    }
    let mut smaller = Vec::new();
    for &rank in &ranks(&values[..items.len()])? {
        smaller.push(T::try_from(rank).ok()?);
    }
    Some(smaller)
}

/// The rank of each value, which is the number of distinct values below it. Returns `None` if every
/// value already equals its rank.
#[inline(never)]
fn ranks(values: &[i128]) -> Option<Vec<usize>> {
    let mut ranks = Vec::new();
    let mut is_changed = false;
    for &value in values {
        let is_new_and_smaller =
            |&index: &usize| values[index] < value && !values[..index].contains(&values[index]);
        let rank = (0..values.len()).filter(is_new_and_smaller).count();
        is_changed |= rank as i128 != value;
        ranks.push(rank);
    }
    is_changed.then_some(ranks)
}

/// Calls [`with_smaller_values`] if `items` is a vector of integers. Otherwise it returns `None`.
#[inline(never)]
fn with_smaller_values_if_integers(items: &dyn Any, k: usize) -> Option<Box<dyn Any>> {
    macro_rules! try_each {
        ($($integer:ty)*) => {$(
            if let Some(items) = items.downcast_ref::<Vec<$integer>>() {
                return Some(Box::new(with_smaller_values(items, k)?));
            }
        )*};
    }
    try_each!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
    None
}

/// A vector first loses elements. After that, a vector of integers gets smaller values.
impl<T: Clone + 'static> Shrink for Vec<T> {
    fn nth_smaller(&self, k: usize) -> Option<Self> {
        match k.checked_sub(chunk_count(self.len())) {
            None => without_chunk(self, k),
            Some(k) => Some(*with_smaller_values_if_integers(self, k)?.downcast().ok()?),
        }
    }

    fn smaller_count(&self) -> usize {
        let with_smaller_values = (0..).map_while(|k| with_smaller_values_if_integers(self, k));
        chunk_count(self.len()) + with_smaller_values.count()
    }
}

impl<T: Clone> Shrink for Box<[T]> {
    fn nth_smaller(&self, k: usize) -> Option<Self> {
        without_chunk(self, k).map(Vec::into_boxed_slice)
    }

    fn smaller_count(&self) -> usize {
        chunk_count(self.len())
    }
}

impl Shrink for String {
    fn nth_smaller(&self, k: usize) -> Option<Self> {
        let chunk = nth_chunk(self.chars().count(), k)?;
        let byte_index = |position| {
            self.char_indices()
                .nth(position)
                .map_or(self.len(), |(index, _)| index)
        };
        let (start, end) = (byte_index(chunk.start), byte_index(chunk.end));
        Some(format!("{}{}", &self[..start], &self[end..]))
    }

    fn smaller_count(&self) -> usize {
        chunk_count(self.chars().count())
    }
}

/// Implements [`Shrink`] for integers. An integer first becomes zero. Then it moves half of the way
/// to zero, a quarter of the way, and so on down to a step of 1.
macro_rules! impl_for_integers {
    ($($integer:ty)*) => {$(
        impl Shrink for $integer {
            #[inline]
            fn nth_smaller(&self, k: usize) -> Option<Self> {
                let step = self.abs_diff(0).checked_shr(k.try_into().ok()?);
                let step = step.filter(|&step| step > 0)? as Self;
                Some(if *self > 0 { self - step } else { self.wrapping_add(step) })
            }
        }
    )*};
}

impl_for_integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// A pair lists the smaller versions of its first part, and then those of its second.
impl<A: Shrink + Clone, B: Shrink + Clone> Shrink for (A, B) {
    fn nth_smaller(&self, k: usize) -> Option<Self> {
        Some(match k.checked_sub(self.0.smaller_count()) {
            None => (self.0.nth_smaller(k)?, self.1.clone()),
            Some(k) => (self.0.clone(), self.1.nth_smaller(k)?),
        })
    }

    fn smaller_count(&self) -> usize {
        self.0.smaller_count() + self.1.smaller_count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::Rng;

    fn smaller_versions<T: Shrink>(value: T) -> Vec<T> {
        let all: Vec<T> = (0..).map_while(|k| value.nth_smaller(k)).collect();
        assert_eq!(all.len(), value.smaller_count());
        assert!(value.nth_smaller(usize::MAX).is_none());
        all
    }

    /// Shrinks `value` by repeatedly taking the first smaller version that still fails. Returns the
    /// final value, and how many versions were tried.
    fn minimal<T: Shrink>(mut value: T, fails: impl Fn(&T) -> bool) -> (T, usize) {
        let mut tried = 0;
        while let Some(smaller) = (0..)
            .map_while(|k| value.nth_smaller(k))
            .inspect(|_| tried += 1)
            .find(&fails)
        {
            value = smaller;
        }
        (value, tried)
    }

    #[test]
    fn the_order_in_which_sequences_shrink_never_changes() {
        let expected = [
            "de", "abc", "cde", "abe", "abcd", "bcde", "acde", "abde", "abce", "abcd",
        ];
        assert_eq!(smaller_versions("abcde".to_owned()), expected);
        assert_eq!(
            smaller_versions(b"abcde".to_vec()),
            [&expected.map(str::as_bytes)[..], &[&[0, 1, 2, 3, 4]]].concat()
        );
        assert_eq!(
            smaller_versions(Box::<[u8]>::from(*b"abcde")),
            expected.map(|text| Box::from(text.as_bytes()))
        );
        assert_eq!(smaller_versions("é🦀".to_owned()), ["🦀", "é"]);
        assert_eq!(smaller_versions(vec![7]), [&[][..], &[0], &[4], &[6]]);
        assert_eq!(smaller_versions(vec![7.0]), [[0.0; 0]]);
        assert_eq!(
            smaller_versions(vec![90, -4, 90, 5]).last().unwrap(),
            &[2, 0, 2, 1]
        );
        assert!(smaller_versions(Vec::<u8>::new()).is_empty());
    }

    #[test]
    fn the_order_in_which_integers_and_pairs_shrink_never_changes() {
        assert_eq!(smaller_versions(20u8), [0, 10, 15, 18, 19]);
        assert_eq!(smaller_versions(-5i64), [0, -3, -4]);
        assert_eq!(
            smaller_versions(i8::MIN),
            [0, -64, -96, -112, -120, -124, -126, -127]
        );
        assert_eq!(smaller_versions(u128::MAX).len(), 128);
        assert!(smaller_versions(0usize).is_empty());
        assert_eq!(
            smaller_versions((vec![1, 0], 2)),
            [(vec![0], 2), (vec![1], 2), (vec![1, 0], 0), (vec![1, 0], 1)]
        );
    }

    #[test]
    fn one_element_in_a_hundred_thousand_is_found_by_halving() {
        let (found, tried) = minimal((0..100_000).collect::<Vec<u32>>(), |items| {
            items.contains(&77_777)
        });
        assert_eq!(found, [77_777]);
        assert!(tried <= 35 + 17, "{tried}");
    }

    #[test]
    fn shrinking_ends_at_the_smallest_failure() {
        let mut rng = Rng::new(1);
        for _ in 0..100 {
            let start = rng.range(1..=i64::MAX);
            let limit = rng.range(0..=start) >> rng.range(0..63);
            assert_eq!(minimal(start, |&n| n >= limit).0, limit);
            assert_eq!(minimal(-start, |&n| n <= -limit).0, -limit);

            assert_eq!(
                minimal(vec![-1, start], |items| items.iter().any(|&n| n >= limit)).0,
                [limit]
            );
            assert_eq!(
                minimal(vec![-1, start, 0], |items| !items.is_sorted()).0,
                [1, 0]
            );

            let items: Vec<u32> = (0..rng.range(1..100)).collect();
            let needed: Vec<u32> = items.iter().copied().filter(|_| rng.chance(0.05)).collect();
            assert_eq!(
                minimal(items, |items| needed
                    .iter()
                    .all(|item| items.contains(item)))
                .0,
                needed
            );
        }
    }
}
