//! The random stream that inputs, orders and resamples are drawn from.

use super::Uniform;
use super::seed::{GOLDEN_GAMMA, mix};
use std::ops::RangeBounds;

/// A small, fast random number generator (xoshiro256++, seeded by SplitMix64). It is not cryptographic.
///
/// Every method gives the same values for the same seed on every platform and in every version of this crate.
///
/// ```
/// let mut rng = mare_mark::generator::Rng::new(7);
/// let mut keys: Vec<i32> = (0..100).map(|_| rng.range(-5..5)).collect();
/// rng.shuffle(&mut keys);
/// assert!(keys.iter().all(|key| (-5..5).contains(key)));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rng {
    state: [u64; 4],
}

impl Rng {
    /// The start of the stream that `seed` names.
    pub fn new(seed: u64) -> Self {
        Self {
            state: [1, 2, 3, 4].map(|step| mix(seed.wrapping_add(GOLDEN_GAMMA.wrapping_mul(step)))),
        }
    }

    /// Any `u64`.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        let [a, b, c, d] = self.state;
        self.state = [
            a ^ d ^ b,
            b ^ c ^ a,
            c ^ a ^ (b << 17),
            (d ^ b).rotate_left(45),
        ];
        a.wrapping_add(d).rotate_left(23).wrapping_add(a)
    }

    /// Any `u32`.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    /// A number in `0.0..1.0`, with 53 random bits.
    #[inline]
    pub fn next_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// `true` half of the time.
    #[inline]
    pub fn next_bool(&mut self) -> bool {
        self.next_u64() >> 63 == 1
    }

    /// `true` with the given probability: never at 0 or less, always at 1 or more.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.next_f64() < probability
    }

    /// An integer or a float from `a..b` or `a..=b`, without bias. An integer range may leave out either end.
    ///
    /// # Panics
    ///
    /// If the range is empty, or if a float range lacks two finite ends.
    #[inline]
    #[track_caller]
    pub fn range<T: Uniform>(&mut self, range: impl RangeBounds<T>) -> T {
        let (start, end) = (range.start_bound().cloned(), range.end_bound().cloned());
        match T::draw(self, start, end) {
            Some(value) => value,
            None => {
                panic!("cannot draw from a range that is empty or not finite: {start:?} to {end:?}")
            }
        }
    }

    /// Puts `items` in a random order, each order as likely as any other.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.up_to(last as u64) as usize);
        }
    }

    /// One of `items`, or `None` if there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let last = items.len().checked_sub(1)?;
        items.get(self.up_to(last as u64) as usize)
    }

    /// Overwrites `bytes` with random ones.
    pub fn fill_bytes(&mut self, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut::<8>();
        words.fill_with(|| self.next_u64().to_le_bytes());
        if !rest.is_empty() {
            rest.copy_from_slice(&self.next_u64().to_le_bytes()[..rest.len()]);
        }
    }

    /// `count` random bytes.
    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.fill_bytes(&mut bytes);
        bytes
    }

    /// A number in `0..=most`, by Lemire's multiplication with rejection.
    #[inline]
    pub(super) fn up_to(&mut self, most: u64) -> u64 {
        let Some(count) = most.checked_add(1) else {
            return self.next_u64();
        };
        loop {
            let product = u128::from(self.next_u64()) * u128::from(count);
            let fraction = product as u64;
            // The first test nearly always passes, and saves the division.
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return (product >> 64) as u64;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    /// The values come from a separate implementation of the published algorithms.
    #[test]
    fn the_stream_is_frozen() {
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
    fn asking_for_nothing_draws_nothing() {
        let mut rng = Rng::new(1);
        rng.shuffle::<u8>(&mut []);
        assert_eq!(rng.choose::<u8>(&[]), None);
        assert!(rng.bytes(0).is_empty());
        assert_eq!(rng, Rng::new(1));
    }

    #[test]
    #[should_panic(expected = "empty or not finite: Included(3) to Excluded(3)")]
    fn an_empty_range_is_named() {
        Rng::new(1).range(3..3);
    }
}
