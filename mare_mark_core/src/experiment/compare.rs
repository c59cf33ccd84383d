//! Ready-made comparisons for results that can be right without being identical, such as floats
//! and unordered collections.

use std::collections::VecDeque;

/// Accepts floats that differ by at most `relative` times the larger of their magnitudes. Use it as
/// `compare = close(1e-9)`.
///
/// NaN matches NaN, and an infinity matches only itself. Only zero is close to zero, so use
/// [`within`] for results that may be zero.
///
/// ```
/// use mare_mark::experiment::close;
///
/// assert!(close(1e-9)(&vec![0.1 + 0.2, f64::NAN], &vec![0.3, f64::NAN]));
/// assert!(!close(1e-9)(&1.0, &1.001));
/// ```
///
/// # Panics
///
/// If `relative` is negative or not finite.
#[track_caller]
pub fn close<T: Floats + ?Sized>(relative: f64) -> impl Fn(&T, &T) -> bool + Copy {
    check_tolerance(relative);
    move |a, b| {
        a.all_pairs(b, &|a, b| {
            differ_by_at_most(a, b, relative * a.abs().max(b.abs()))
        })
    }
}

/// Accepts floats that differ by at most `absolute`. Use it as `compare = within(1e-6)`.
///
/// NaN matches NaN, and an infinity matches only itself.
///
/// # Panics
///
/// If `absolute` is negative or not finite.
#[track_caller]
pub fn within<T: Floats + ?Sized>(absolute: f64) -> impl Fn(&T, &T) -> bool + Copy {
    check_tolerance(absolute);
    move |a, b| a.all_pairs(b, &|a, b| differ_by_at_most(a, b, absolute))
}

/// Accepts sequences that hold the same elements, each the same number of times, in any order. Use
/// it as `compare = unordered`.
///
/// ```
/// use mare_mark::experiment::unordered;
///
/// assert!(unordered(&[1, 2, 2], &[2, 1, 2]));
/// assert!(!unordered(&[1, 2, 2], &[2, 1, 1]));
/// ```
pub fn unordered<C: Elements<Element: Ord> + ?Sized>(a: &C, b: &C) -> bool {
    let [a, b] = [a, b].map(|collection| {
        let mut elements: Vec<_> = collection.elements().collect();
        elements.sort_unstable();
        elements
    });
    a == b
}

#[track_caller]
fn check_tolerance(tolerance: f64) {
    assert!(
        tolerance >= 0.0 && tolerance.is_finite(),
        "a tolerance must be finite and not negative, not {tolerance}"
    );
}

#[inline]
fn differ_by_at_most(a: f64, b: f64, tolerance: f64) -> bool {
    if a.is_finite() && b.is_finite() {
        (a - b).abs() <= tolerance
    } else {
        a == b || (a.is_nan() && b.is_nan())
    }
}

/// A result made of floats, which [`close`] and [`within`] can compare.
///
/// ```
/// use mare_mark::experiment::{Floats, within};
///
/// struct Point { x: f32, y: f32 }
///
/// impl Floats for Point {
///     fn all_pairs(&self, other: &Self, accept: &impl Fn(f64, f64) -> bool) -> bool {
///         [self.x, self.y].all_pairs(&[other.x, other.y], accept)
///     }
/// }
///
/// assert!(within(0.1)(&Point { x: 1.0, y: 2.0 }, &Point { x: 1.05, y: 2.0 }));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not made of floats, so `close` and `within` cannot compare it",
    note = "implement `mare_mark::experiment::Floats` for it, or give `compare` a function of your own"
)]
pub trait Floats {
    /// Whether `self` and `other` have the same shape, and `accept` holds for each pair of
    /// corresponding floats.
    fn all_pairs(&self, other: &Self, accept: &impl Fn(f64, f64) -> bool) -> bool;
}

impl Floats for f64 {
    fn all_pairs(&self, other: &Self, accept: &impl Fn(f64, f64) -> bool) -> bool {
        accept(*self, *other)
    }
}

impl Floats for f32 {
    fn all_pairs(&self, other: &Self, accept: &impl Fn(f64, f64) -> bool) -> bool {
        accept((*self).into(), (*other).into())
    }
}

impl<T: Floats> Floats for Option<T> {
    fn all_pairs(&self, other: &Self, accept: &impl Fn(f64, f64) -> bool) -> bool {
        self.as_slice().all_pairs(other.as_slice(), accept)
    }
}

/// A sequence whose elements [`unordered`] can compare.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sequence, so `unordered` cannot compare it",
    note = "implement `mare_mark::experiment::Elements` for it, or give `compare` a function of your own"
)]
pub trait Elements {
    /// The type of the sequence's elements.
    type Element;

    /// Iterates over every element, in any order.
    fn elements(&self) -> impl Iterator<Item = &Self::Element>;
}

/// Implements [`Floats`] and [`Elements`] for sequences.
macro_rules! impl_for_sequences {
    ($($sequence:ty $(where const $length:ident)?),*) => {$(
        impl<T: Floats $(, const $length: usize)?> Floats for $sequence {
            fn all_pairs(&self, other: &Self, accept: &impl Fn(f64, f64) -> bool) -> bool {
                self.len() == other.len()
                    && self.iter().zip(other).all(|(a, b)| a.all_pairs(b, accept))
            }
        }

        impl<T $(, const $length: usize)?> Elements for $sequence {
            type Element = T;

            fn elements(&self) -> impl Iterator<Item = &T> {
                self.iter()
            }
        }
    )*};
}

impl_for_sequences!([T], Vec<T>, VecDeque<T>, [T; N] where const N);

/// Implements [`Floats`] and [`Elements`] for pointers, by forwarding to what they point at.
macro_rules! impl_for_pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Floats + ?Sized> Floats for $pointer {
            fn all_pairs(&self, other: &Self, accept: &impl Fn(f64, f64) -> bool) -> bool {
                T::all_pairs(self, other, accept)
            }
        }

        impl<T: Elements + ?Sized> Elements for $pointer {
            type Element = T::Element;

            fn elements(&self) -> impl Iterator<Item = &T::Element> {
                T::elements(self)
            }
        }
    )*};
}

impl_for_pointers!(&T, &mut T, Box<T>);

/// Implements [`Floats`] for tuples. Each part is given as its index and its type parameter.
macro_rules! impl_for_tuples {
    ($(($($index:tt $part:ident),*))*) => {$(
        impl<$($part: Floats),*> Floats for ($($part,)*) {
            fn all_pairs(&self, other: &Self, accept: &impl Fn(f64, f64) -> bool) -> bool {
                $(self.$index.all_pairs(&other.$index, accept))&&*
            }
        }
    )*};
}

impl_for_tuples! {
    (0 A)
    (0 A, 1 B)
    (0 A, 1 B, 2 C)
    (0 A, 1 B, 2 C, 3 D)
    (0 A, 1 B, 2 C, 3 D, 4 E)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn close_is_relative_and_within_is_absolute() {
        assert!(close(0.01)(&1_000.0, &1_009.0) && !close(0.01)(&1_000.0, &1_011.0));
        assert!(!close(0.01)(&0.0, &1e-300) && close(0.0)(&0.0, &-0.0));
        assert!(within(0.5)(&0.0f32, &-0.5) && !within(0.5)(&1_000.0f32, &1_001.0));
    }

    #[test]
    fn values_that_are_not_finite_match_only_themselves() {
        let values = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX];
        for (i, a) in values.iter().enumerate() {
            for (j, b) in values.iter().enumerate() {
                assert_eq!(
                    (close(10.0)(a, b), within(f64::MAX)(a, b)),
                    (i == j, i == j),
                    "{a} {b}"
                );
            }
        }
    }

    #[test]
    fn shapes_must_match_and_every_float_counts() {
        assert!(!close(0.1)(&[1.0, 2.0][..], &[1.0][..]));
        assert!(!close(0.1)(&Some(1.0), &None));
        let nested = |last: f32| (vec![[1.0, 2.0]], Some(Box::new(3.0)), &[4.0][..], last);
        assert!(close(0.1)(&nested(5.0), &nested(5.1)));
        assert!(!close(0.1)(&nested(5.0), &nested(6.0)));
    }

    #[test]
    #[should_panic(expected = "a tolerance must be finite and not negative, not NaN")]
    fn a_meaningless_tolerance_is_refused() {
        let _ = within::<f64>(f64::NAN);
    }

    #[test]
    fn unordered_counts_repeats() {
        let compare: fn(&Vec<&str>, &Vec<&str>) -> bool = |a, b| unordered(a, b);
        assert!(compare(&vec!["b", "a", "b"], &vec!["b", "b", "a"]));
        assert!(!compare(&vec!["b", "a", "b"], &vec!["b", "a"]));
        assert!(unordered(&VecDeque::from([1, 2]), &VecDeque::from([2, 1])));
        assert!(!unordered(&&[1, 1, 2][..], &&[1, 2, 2][..]));
    }
}
