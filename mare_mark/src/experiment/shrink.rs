//! The built-in ways to make an input smaller.
//!
//! A recorded failure is replayed by the indices of its candidates, so their order must never change.

use std::{any::Any, iter, ops::Range};

/// The longest vector whose values are made smaller. Nobody reads a longer one.
const MAX_RANKED: usize = 64;

/// An input that has smaller versions of itself.
pub trait Shrink: Sized {
    /// The `k`-th smaller candidate, the boldest first. `None` from the end of the list onwards.
    fn nth_smaller(&self, k: usize) -> Option<Self>;

    /// How many candidates there are.
    fn smaller_count(&self) -> usize {
        (0..).map_while(|k| self.nth_smaller(k)).count()
    }
}

/// Half of `length`, a quarter and so on down to 1, rounded up.
fn chunk_sizes(length: usize) -> impl Iterator<Item = usize> {
    iter::successors((length > 0).then(|| length.div_ceil(2)), |&size| {
        (size > 1).then(|| size.div_ceil(2))
    })
}

fn chunk_count(length: usize) -> usize {
    chunk_sizes(length).map(|size| length.div_ceil(size)).sum()
}

/// The positions that the `k`-th candidate leaves out.
fn chunk(length: usize, mut k: usize) -> Option<Range<usize>> {
    for size in chunk_sizes(length) {
        match k.checked_sub(length.div_ceil(size)) {
            Some(later) => k = later,
            None => return Some(k * size..length.min((k + 1) * size)),
        }
    }
    None
}

fn without_chunk<T: Clone>(items: &[T], k: usize) -> Option<Vec<T>> {
    chunk(items.len(), k).map(|gap| [&items[..gap.start], &items[gap.end..]].concat())
}

/// The `k`-th way to make integers smaller that keeps them as sorted and as distinct as a function may need them: a lone
/// one shrinks by itself, and several become their ranks.
fn lowered<T: Shrink + Ord + Copy + TryFrom<usize>>(items: &[T], k: usize) -> Option<Vec<T>> {
    if let [only] = items {
        return Some(vec![only.nth_smaller(k)?]);
    }
    if k > 0 || items.len() > MAX_RANKED {
        return None;
    }
    // Counting is slower than sorting, but every user compiles this for ten types.
    let firsts = || {
        items
            .iter()
            .enumerate()
            .filter(|(at, item)| !items[..*at].contains(item))
    };
    let ranks = items
        .iter()
        .map(|item| T::try_from(firsts().filter(|(_, other)| *other < item).count()).ok());
    ranks
        .collect::<Option<Vec<T>>>()
        .filter(|ranks| ranks != items)
}

/// [`lowered`], if `items` is a vector of integers.
fn lowered_any(items: &dyn Any, k: usize) -> Option<Box<dyn Any>> {
    macro_rules! first_of {
        ($($integer:ty)*) => {
            None$(.or_else(|| Some(Box::new(lowered(items.downcast_ref::<Vec<$integer>>()?, k)?) as Box<dyn Any>)))*
        };
    }
    first_of!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize)
}

/// Fewer elements, then smaller ones.
impl<T: Clone + 'static> Shrink for Vec<T> {
    fn nth_smaller(&self, k: usize) -> Option<Self> {
        match k.checked_sub(chunk_count(self.len())) {
            None => without_chunk(self, k),
            Some(k) => Some(*lowered_any(self, k)?.downcast().ok()?),
        }
    }

    fn smaller_count(&self) -> usize {
        chunk_count(self.len()) + (0..).map_while(|k| lowered_any(self, k)).count()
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
        let gap = chunk(self.chars().count(), k)?;
        let offset = |position| {
            self.char_indices()
                .nth(position)
                .map_or(self.len(), |(offset, _)| offset)
        };
        Some([&self[..offset(gap.start)], &self[offset(gap.end)..]].concat())
    }

    fn smaller_count(&self) -> usize {
        chunk_count(self.chars().count())
    }
}

/// Zero, then half of the way to it, a quarter of the way, and so on down to a step of 1.
macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Shrink for $integer {
            #[inline]
            fn nth_smaller(&self, k: usize) -> Option<Self> {
                let step = self.abs_diff(0).checked_shr(k.try_into().ok()?).filter(|&step| step > 0)? as Self;
                Some(if *self > 0 { self - step } else { self.wrapping_add(step) })
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// The candidates of the first part, then those of the second.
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

    fn candidates<T: Shrink>(value: T) -> Vec<T> {
        let all: Vec<T> = (0..).map_while(|k| value.nth_smaller(k)).collect();
        assert_eq!(all.len(), value.smaller_count());
        assert!(value.nth_smaller(usize::MAX).is_none());
        all
    }

    /// Keeps taking the first candidate that still fails. Also gives the number of candidates tried.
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
    fn the_order_of_sequence_candidates_is_frozen() {
        let expected = [
            "de", "abc", "cde", "abe", "abcd", "bcde", "acde", "abde", "abce", "abcd",
        ];
        assert_eq!(candidates("abcde".to_owned()), expected);
        assert_eq!(
            candidates(b"abcde".to_vec()),
            [&expected.map(str::as_bytes)[..], &[&[0, 1, 2, 3, 4]]].concat()
        );
        assert_eq!(
            candidates(Box::<[u8]>::from(*b"abcde")),
            expected.map(|text| Box::from(text.as_bytes()))
        );
        assert_eq!(candidates("é🦀".to_owned()), ["🦀", "é"]);
        assert_eq!(candidates(vec![7]), [&[][..], &[0], &[4], &[6]]);
        assert_eq!(candidates(vec![7.0]), [[0.0; 0]]);
        assert_eq!(
            candidates(vec![90, -4, 90, 5]).last().unwrap(),
            &[2, 0, 2, 1]
        );
        assert!(candidates(Vec::<u8>::new()).is_empty());
    }

    #[test]
    fn the_order_of_integer_and_pair_candidates_is_frozen() {
        assert_eq!(candidates(20u8), [0, 10, 15, 18, 19]);
        assert_eq!(candidates(-5i64), [0, -3, -4]);
        assert_eq!(
            candidates(i8::MIN),
            [0, -64, -96, -112, -120, -124, -126, -127]
        );
        assert_eq!(candidates(u128::MAX).len(), 128);
        assert!(candidates(0usize).is_empty());
        assert_eq!(
            candidates((vec![1, 0], 2)),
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
    fn descent_ends_at_the_smallest_failure() {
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
