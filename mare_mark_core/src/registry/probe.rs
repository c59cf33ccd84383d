//! Lets an expansion use a trait of the user's type if the type implements it, and do without if
//! not.
//!
//! [`Probe<T>`] has inherent methods that each require a trait of `T`, and the trait [`Fallback`]
//! has methods of the same names that require nothing. The compiler prefers an inherent method
//! whose bounds hold. It chooses where the call is written, so probes work only in expansions,
//! where types are concrete. In generic code they always fall back.

use crate::experiment::Shrink;
use crate::generator::{Context, Generator, canonical_fingerprint};
use crate::model::Fingerprint;
use crate::runner::payload::{ResultFamily, ResultType, block_on};
use serde::Serialize;
use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

/// A value whose methods depend on the traits that `T` implements.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    /// Probes the type of a value.
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }

    /// Probes the type that a `PhantomData` stands for.
    pub fn from(witness: PhantomData<T>) -> Self {
        Self(witness)
    }
}

impl<T: PartialEq + ?Sized> Probe<T> {
    /// Compares two values with `==`.
    pub fn equal(&self, a: &T, b: &T) -> Option<bool> {
        Some(a == b)
    }
}

impl<T: Serialize + ?Sized> Probe<T> {
    /// Returns the canonical fingerprint of a value.
    pub fn fingerprint(&self, value: &T) -> Option<Fingerprint> {
        canonical_fingerprint(value).ok()
    }
}

impl<T: Serialize + 'static> Probe<T> {
    /// Makes a generator whose inputs are fingerprinted by their content.
    pub fn generator<S>(
        &self,
        id: String,
        version: String,
        make: impl Fn(&mut Context<S>) -> T + 'static,
    ) -> Generator<S, T> {
        Generator::canonical(id, version, make)
    }
}

impl<T: Debug + ?Sized> Probe<T> {
    /// Writes the `Debug` text of a value.
    pub fn render(&self, value: &T, out: &mut dyn fmt::Write) -> Option<fmt::Result> {
        Some(write!(out, "{value:?}"))
    }

    /// Returns the `Debug` text of a value, to name a scale.
    pub fn debug(&self, value: &T) -> Option<String> {
        Some(format!("{value:?}"))
    }
}

impl<T: Display + ?Sized> Probe<T> {
    /// Returns the `Display` text of a value, to name a scale.
    pub fn display(&self, value: &T) -> Option<String> {
        Some(value.to_string())
    }
}

/// A path. It has no `Display`, and its `Debug` text has quotes that a scale's name should not.
pub trait PathLike: AsRef<Path> {}

impl PathLike for PathBuf {}
impl PathLike for &Path {}

impl<T: PathLike> Probe<T> {
    /// Returns the text of a path, to name a scale.
    pub fn path(&self, value: &T) -> Option<String> {
        Some(value.as_ref().display().to_string())
    }
}

impl<T: Shrink + 'static> Probe<T> {
    /// Adds the built-in shrinking to a generator.
    pub fn shrinking<S>(&self, generator: Generator<S, T>) -> Generator<S, T> {
        generator.shrink_nth(T::nth_smaller)
    }
}

impl<T, E> Probe<Result<T, E>> {
    /// Whether the value is `Err`.
    pub fn is_err(&self, value: &Result<T, E>) -> bool {
        value.is_err()
    }
}

/// Gets the final value from a function that returned a future.
pub struct BlockOn;

impl BlockOn {
    /// Runs the future to completion.
    pub fn finish<F: Future>(self, future: F) -> F::Output {
        block_on(future)
    }
}

/// Gets the final value from a function that returned anything but a future.
pub struct Ready;

impl Ready {
    /// Returns the value unchanged.
    #[inline(always)]
    pub fn finish<T>(self, value: T) -> T {
        value
    }
}

impl<T: Future> Probe<T> {
    /// Returns a value whose `finish` method runs the future.
    pub fn completion(&self) -> BlockOn {
        BlockOn
    }
}

/// Tells the compiler the type `T` that a `map` returns, where `parse()`, `collect()` or `into()`
/// leaves it open. `R` is the result type of the case.
///
/// Choosing an inherent `infer` method makes `T` equal to `R`, or to its owned form. If `T` is
/// already known to be another type, such as a `Box<R>`, the one of [`Fallback`] is chosen.
pub struct TypeHint<T, R: ?Sized>(PhantomData<(T, R)>);

impl<T> TypeHint<T, ()> {
    /// Pairs the type of a value with the result type of the family `F`.
    pub fn of<'a, F: ResultFamily>(_: &T) -> TypeHint<T, ResultType<'a, F>> {
        TypeHint(PhantomData)
    }
}

impl<R> TypeHint<R, R> {
    /// Infers the case's own type.
    pub fn infer(&self) {}
}

impl<E> TypeHint<Vec<E>, [E]> {
    /// Infers a vector where the case's result is a slice.
    pub fn infer(&self) {}
}

impl TypeHint<String, str> {
    /// Infers a `String` where the case's result is a `str`.
    pub fn infer(&self) {}
}

/// The methods of [`Probe`] and [`TypeHint`] for the types that their own methods do not cover.
#[allow(missing_docs)]
pub trait Fallback {
    fn equal<A: ?Sized, B: ?Sized>(&self, _: &A, _: &B) -> Option<bool> {
        None
    }

    fn fingerprint<T: ?Sized>(&self, _: &T) -> Option<Fingerprint> {
        None
    }

    fn generator<S, T>(
        &self,
        id: String,
        version: String,
        make: impl Fn(&mut Context<S>) -> T + 'static,
    ) -> Generator<S, T> {
        Generator::opaque(id, version, make)
    }

    fn render<T: ?Sized>(&self, _: &T, _: &mut dyn fmt::Write) -> Option<fmt::Result> {
        None
    }

    fn debug<T: ?Sized>(&self, _: &T) -> Option<String> {
        None
    }

    fn display<T: ?Sized>(&self, _: &T) -> Option<String> {
        None
    }

    fn path<T: ?Sized>(&self, _: &T) -> Option<String> {
        None
    }

    fn shrinking<S, T>(&self, generator: Generator<S, T>) -> Generator<S, T> {
        generator
    }

    fn is_err<T: ?Sized>(&self, _: &T) -> bool {
        false
    }

    #[inline(always)]
    fn completion(&self) -> Ready {
        Ready
    }

    fn infer(&self) {}
}

impl<T: ?Sized> Fallback for Probe<T> {}
impl<T, R: ?Sized> Fallback for TypeHint<T, R> {}
