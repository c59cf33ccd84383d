//! Draws a number from a range without bias, for each primitive number type.

use super::xoshiro::{self, State};
use std::fmt::Debug;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

/// A number that [`Rng::range`](super::Rng::range) can draw, which is any primitive integer or
/// float. This trait cannot be implemented outside this crate.
#[diagnostic::on_unimplemented(
    message = "`range` draws integers and floats, and `{Self}` is neither",
    label = "draw a number and convert it, as in `range(b'a'..=b'z') as char`, or use `choose`"
)]
pub trait Uniform: Draw {}

/// The method behind [`Uniform`]. This trait is not exported, which seals that one.
pub trait Draw: Copy + Debug {
    /// Draws a number between two bounds. Returns `None` if the range is empty, or if it is a range
    /// of floats that lacks two finite ends.
    fn draw(state: &mut State, start: Bound<Self>, end: Bound<Self>) -> Option<Self>;
}

/// Returns a number in `0..=max`.
///
/// The bits that it takes from the stream depend only on `max`, and not on the type that was asked
/// for. So a `usize` gets the same values on every platform.
#[inline]
fn up_to(state: &mut State, max: u128) -> u128 {
    if let Ok(max) = u64::try_from(max) {
        return xoshiro::up_to(state, max).into();
    }
    loop {
        let high = u128::from(xoshiro::next_u64(state));
        let low = u128::from(xoshiro::next_u64(state));
        let bits = ((high << 64) | low) >> max.leading_zeros();
        if bits <= max {
            return bits;
        }
    }
}

macro_rules! impl_for_integers {
    ($($integer:ty)*) => {$(
        impl Uniform for $integer {}

        impl Draw for $integer {
            #[inline]
            fn draw(state: &mut State, start: Bound<Self>, end: Bound<Self>) -> Option<Self> {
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
                let span = high.abs_diff(low) as u128;
                (low <= high).then(|| low.wrapping_add(up_to(state, span) as Self))
            }
        }
    )*};
}

impl_for_integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! impl_for_floats {
    ($($float:ty)*) => {$(
        impl Uniform for $float {}

        impl Draw for $float {
            #[inline]
            fn draw(state: &mut State, start: Bound<Self>, end: Bound<Self>) -> Option<Self> {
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
                    let weight = xoshiro::next_f64(state);
                    // This is a weighted sum of the ends, because `to - from` can overflow.
                    let value = f64::from(from) * (1.0 - weight) + f64::from(to) * weight;
                    // Rounding can land on an end that is excluded.
                    (value as Self).clamp(low, high)
                })
            }
        }
    )*};
}

impl_for_floats!(f32 f64);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::Rng;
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

    /// Reducing random bits with `%` would put half of the draws in the lowest third of these
    /// ranges, where a third of them belong.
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
    fn nothing_is_drawn_from_an_empty_or_infinite_range() {
        let state = &mut xoshiro::seeded(4);
        assert_eq!(u8::draw(state, Included(0), Excluded(0)), None);
        assert_eq!(i32::draw(state, Included(2), Included(1)), None);
        for end in [
            Excluded(0.0),
            Included(f64::NAN),
            Excluded(f64::INFINITY),
            Unbounded,
        ] {
            assert_eq!(f64::draw(state, Included(0.0), end), None);
        }
    }
}
