//! Drawing a number from a range without bias.

use super::Rng;
use std::fmt::Debug;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

/// The numbers that [`Rng::range`] can draw: every primitive integer and float. It cannot be implemented elsewhere.
pub trait Uniform: Draw {}

pub trait Draw: Copy + Debug {
    /// `None` if there is nothing to draw from.
    fn draw(rng: &mut Rng, start: Bound<Self>, end: Bound<Self>) -> Option<Self>;
}

/// A number in `0..=most`. What is drawn depends on `most` alone, so `usize` behaves alike on every platform.
#[inline]
fn up_to(rng: &mut Rng, most: u128) -> u128 {
    if let Ok(most) = u64::try_from(most) {
        return rng.up_to(most).into();
    }
    loop {
        let bits = ((u128::from(rng.next_u64()) << 64) | u128::from(rng.next_u64()))
            >> most.leading_zeros();
        if bits <= most {
            return bits;
        }
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Uniform for $integer {}

        impl Draw for $integer {
            #[inline]
            fn draw(rng: &mut Rng, start: Bound<Self>, end: Bound<Self>) -> Option<Self> {
                let low = match start {
                    Included(low) => low,
                    Excluded(low) => low.checked_add(1)?,
                    Unbounded => Self::MIN,
                };
                let high = match end {
                    Included(high) => high,
                    Excluded(high) => high.checked_sub(1)?,
                    Unbounded => Self::MAX,
                };
                (low <= high).then(|| low.wrapping_add(up_to(rng, high.abs_diff(low) as u128) as Self))
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Uniform for $float {}

        impl Draw for $float {
            #[inline]
            fn draw(rng: &mut Rng, start: Bound<Self>, end: Bound<Self>) -> Option<Self> {
                let (from, low) = match start {
                    Included(from) => (from, from),
                    Excluded(from) => (from, from.next_up()),
                    Unbounded => return None,
                };
                let (to, high) = match end {
                    Included(to) => (to, to),
                    Excluded(to) => (to, to.next_down()),
                    Unbounded => return None,
                };
                (from.is_finite() && to.is_finite() && low <= high).then(|| {
                    let share = rng.next_f64();
                    // A weighted sum, as `to - from` can overflow. Rounding can land on an excluded end.
                    ((f64::from(from) * (1.0 - share) + f64::from(to) * share) as Self).clamp(low, high)
                })
            }
        }
    )*};
}

floats!(f32 f64);

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn integer_ranges_reach_both_ends_and_no_further() {
        let mut rng = Rng::new(1);
        assert!(
            (0..200)
                .map(|_| rng.range(-2..3i64))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .eq(-2..3)
        );
        assert!(
            (0..5_000)
                .map(|_| rng.range::<i8>(..))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .eq(i8::MIN..=i8::MAX)
        );
        assert_eq!(rng.range(u128::MAX..), u128::MAX);
        assert_eq!(rng.range(..=i128::MIN), i128::MIN);
    }

    /// Taking a remainder would put half of the draws, not a third, in the lowest third of these ranges.
    #[test]
    fn wide_ranges_are_unbiased() {
        let mut rng = Rng::new(2);
        let counts = [
            (0..6_000)
                .filter(|_| rng.range(0..3u64 << 62) < 1 << 62)
                .count(),
            (0..6_000)
                .filter(|_| rng.range(0..3u64 << 62).is_multiple_of(3))
                .count(),
            (0..6_000)
                .filter(|_| rng.range(0..3u128 << 126) < 1 << 126)
                .count(),
            (0..6_000)
                .filter(|_| rng.range(f64::MIN..f64::MAX) < f64::MIN / 3.0)
                .count(),
        ];
        assert!(
            counts.iter().all(|count| (1_870..2_130).contains(count)),
            "{counts:?}"
        );
    }

    #[test]
    fn an_excluded_float_is_never_drawn() {
        let mut rng = Rng::new(3);
        assert!((0..100).all(|_| rng.range(1.0..1f32.next_up()) == 1.0));
        assert_eq!(rng.range(0.1..=0.1), 0.1);
    }

    #[test]
    fn there_is_nothing_in_an_empty_or_endless_range() {
        let rng = &mut Rng::new(4);
        assert_eq!(u8::draw(rng, Included(0), Excluded(0)), None);
        assert_eq!(i32::draw(rng, Included(2), Included(1)), None);
        for end in [
            Excluded(0.0),
            Included(f64::NAN),
            Excluded(f64::INFINITY),
            Unbounded,
        ] {
            assert_eq!(f64::draw(rng, Included(0.0), end), None);
        }
    }
}
