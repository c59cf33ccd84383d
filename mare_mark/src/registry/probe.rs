//! Using a trait of a user's type if it has it.
//!
//! An inherent method whose bounds hold wins over [`Fallback`]'s of the same name. That is decided where the call is
//! written, so probes work only in expansions, whose types are concrete: in generic code they always fall back.

use crate::experiment::Shrink;
use crate::generator::{Context, Generator, canonical_fingerprint};
use crate::model::Fingerprint;
use crate::runner::payload::block_on;
use serde::Serialize;
use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

/// A question about the type `T`.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    /// About the type of a value.
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }

    /// About the type of a witness.
    pub fn from(witness: PhantomData<T>) -> Self {
        Self(witness)
    }
}

impl<T: PartialEq + ?Sized> Probe<T> {
    /// `==`.
    pub fn equal(&self, a: &T, b: &T) -> Option<bool> {
        Some(a == b)
    }
}

impl<T: Serialize + ?Sized> Probe<T> {
    /// The canonical fingerprint.
    pub fn fingerprint(&self, value: &T) -> Option<Fingerprint> {
        canonical_fingerprint(value).ok()
    }
}

impl<T: Serialize + 'static> Probe<T> {
    /// A generator whose inputs are content-hashed.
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
    /// The `Debug` text.
    pub fn render(&self, value: &T, out: &mut dyn fmt::Write) -> Option<fmt::Result> {
        Some(write!(out, "{value:?}"))
    }

    /// The same, as a scale's name.
    pub fn debug(&self, value: &T) -> Option<String> {
        Some(format!("{value:?}"))
    }
}

impl<T: Display + ?Sized> Probe<T> {
    /// The `Display` text.
    pub fn display(&self, value: &T) -> Option<String> {
        Some(value.to_string())
    }
}

/// A path, whose `Debug` text has quotes that a name should not.
pub trait Shown: AsRef<Path> {}

impl Shown for PathBuf {}
impl Shown for &Path {}

impl<T: Shown> Probe<T> {
    /// A path's text.
    pub fn path(&self, value: &T) -> Option<String> {
        Some(value.as_ref().display().to_string())
    }
}

impl<T: Shrink + 'static> Probe<T> {
    /// The generator, with built-in shrinking.
    pub fn shrinking<S>(&self, generator: Generator<S, T>) -> Generator<S, T> {
        generator.shrink_nth(T::nth_smaller)
    }
}

impl<T, E> Probe<Result<T, E>> {
    /// Whether it is `Err`.
    pub fn is_err(&self, value: &Result<T, E>) -> bool {
        value.is_err()
    }
}

/// What a future comes to.
pub struct Awaited;

impl Awaited {
    /// Runs it.
    pub fn finish<F: Future>(self, future: F) -> F::Output {
        block_on(future)
    }
}

/// What any other value comes to.
pub struct Ready;

impl Ready {
    /// Itself.
    #[inline(always)]
    pub fn finish<T>(self, value: T) -> T {
        value
    }
}

impl<T: Future> Probe<T> {
    /// The way to a value from what a function returned.
    pub fn completion(&self) -> Awaited {
        Awaited
    }
}

/// The answers for a type that lacks the trait. Each mirrors a method of [`Probe`].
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
}

impl<T: ?Sized> Fallback for Probe<T> {}
