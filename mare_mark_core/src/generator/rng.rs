//! The random number generator from which inputs, measuring orders and bootstrap samples are drawn.

use super::uniform::Uniform;
use super::xoshiro::{self, State};
use std::ops::RangeBounds;

/// A small, fast random number generator: xoshiro256++, seeded by SplitMix64. It is not
/// cryptographic.
///
/// For the same seed, every method gives the same values on every platform and in every version of
/// this crate.
///
/// ```
/// let mut rng = mare_mark::generator::Rng::new(7);
/// let mut keys: Vec<i32> = (0..100).map(|_| rng.range(-5..5)).collect();
/// rng.shuffle(&mut keys);
/// assert!(keys.iter().all(|key| (-5..5).contains(key)));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rng {
    state: State,
}

impl Rng {
    /// Starts the random stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self {
            state: xoshiro::seeded(seed),
        }
    }

    /// Returns a random `u64`.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        xoshiro::next_u64(&mut self.state)
    }

    /// Returns a random `u32`.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    /// Returns a number in `0.0..1.0`, with 53 random bits.
    #[inline]
    pub fn next_f64(&mut self) -> f64 {
        xoshiro::next_f64(&mut self.state)
    }

    /// Returns `true` half of the time.
    #[inline]
    pub fn next_bool(&mut self) -> bool {
        self.next_u64() >> 63 == 1
    }

    /// Returns `true` with the given probability. That is never at 0 or less, and always at 1 or
    /// more.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.next_f64() < probability
    }

    /// Returns an integer or a float from `a..b` or `a..=b`, without bias. An integer range may
    /// leave out either end.
    ///
    /// # Panics
    ///
    /// If the range is empty, or if a float range lacks two finite ends.
    #[inline]
    #[track_caller]
    pub fn range<T: Uniform>(&mut self, range: impl RangeBounds<T>) -> T {
        let (start, end) = (range.start_bound().cloned(), range.end_bound().cloned());
        match T::draw(&mut self.state, start, end) {
            Some(value) => value,
            None => {
                panic!("cannot draw from a range that is empty or not finite: {start:?} to {end:?}")
            }
        }
    }

    /// Puts `items` in a random order. Every order is equally likely.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, xoshiro::up_to(&mut self.state, last as u64) as usize);
        }
    }

    /// Picks one of `items` at random, or returns `None` if there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let last = items.len().checked_sub(1)?;
        items.get(xoshiro::up_to(&mut self.state, last as u64) as usize)
    }

    /// Overwrites `bytes` with random bytes.
    pub fn fill_bytes(&mut self, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut::<8>();
        words.fill_with(|| self.next_u64().to_le_bytes());
        if !rest.is_empty() {
            rest.copy_from_slice(&self.next_u64().to_le_bytes()[..rest.len()]);
        }
    }

    /// Returns `count` random bytes.
    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.fill_bytes(&mut bytes);
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    /// The expected values come from a separate implementation of the published algorithms.
    #[test]
    fn the_stream_never_changes() {
        let mut rng = Rng::new(42);
        assert_eq!(
            [rng.next_u64(), rng.next_u64(), rng.next_u64()],
            [
                15021278609987233951,
                5881210131331364753,
                18149643915985481100
            ]
        );
        assert_eq!(rng.next_u32(), 3011354464);
        assert_eq!(rng.next_f64(), 0.793504489691729);
        assert_eq!(
            [(); 4].map(|()| rng.next_bool()),
            [true, false, true, false]
        );
        assert_eq!(
            [(); 4].map(|()| rng.chance(0.4)),
            [false, false, false, false]
        );
        assert_eq!([(); 4].map(|()| rng.range(-50..50i8)), [-44, -10, 4, -29]);
        assert_eq!(rng.range(1..=1_000_000usize), 50329);
        assert_eq!(rng.range(0..3u128 << 100), 2923896723894624939075142083192);
        assert_eq!(rng.range(-1.0..3.0), -0.3531860848305448);
        assert_eq!(
            rng.bytes(11),
            [227, 101, 151, 130, 148, 91, 218, 220, 53, 36, 224]
        );
        let mut items = [0, 1, 2, 3, 4, 5, 6, 7];
        rng.shuffle(&mut items);
        assert_eq!(items, [6, 7, 1, 3, 2, 0, 5, 4]);
        assert_eq!(rng.choose(&items), Some(&6));
    }

    #[test]
    fn every_order_is_equally_likely() {
        let mut rng = Rng::new(1);
        let mut counts = HashMap::new();
        for _ in 0..12_000 {
            let mut items = [0, 1, 2];
            rng.shuffle(&mut items);
            *counts.entry(items).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 6);
        assert!(
            counts.values().all(|count| (1_850..2_150).contains(count)),
            "{counts:?}"
        );
    }

    #[test]
    fn empty_requests_do_not_advance_the_stream() {
        let mut rng = Rng::new(1);
        rng.shuffle::<u8>(&mut []);
        assert_eq!(rng.choose::<u8>(&[]), None);
        assert!(rng.bytes(0).is_empty());
        assert_eq!(rng, Rng::new(1));
    }

    #[test]
    #[should_panic(expected = "empty or not finite: Included(3) to Excluded(3)")]
    fn an_empty_range_panics_with_its_bounds() {
        Rng::new(1).range(3..3);
    }
}
