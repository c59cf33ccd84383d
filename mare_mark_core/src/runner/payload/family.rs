//! Names the result type of a function even when that type borrows from the function's arguments.
//!
//! A result such as `&str` is a different type for each lifetime, so one type parameter cannot
//! stand for it. A *family* is a type that maps every lifetime to the result type with that
//! lifetime. The family of `R` is written `fn(&()) -> PhantomData<R>`. The compiler ties every
//! elided lifetime in `R` to the argument, even one that the user's signature does not show.

use std::any::Any;
use std::marker::PhantomData;

/// Maps the lifetime `'a` to a result type.
pub trait ResultForLifetime<'a> {
    /// The result type that borrows for `'a`.
    type Result: ?Sized;
}

// Naming `F::Output` instead of `R` lets the compiler work out the type under a `for<'a>`.
impl<'a, F: FnOnce(&'a ()) -> R, R: Phantom> ResultForLifetime<'a> for F {
    type Result = <F::Output as Phantom>::Inner;
}

/// Extracts `R` from `PhantomData<R>`.
pub trait Phantom {
    type Inner: ?Sized;
}

impl<R: ?Sized> Phantom for PhantomData<R> {
    type Inner = R;
}

/// A family: a type that maps every lifetime to a result type.
pub trait ResultFamily: for<'a> ResultForLifetime<'a> + 'static {}

impl<F: for<'a> ResultForLifetime<'a> + 'static> ResultFamily for F {}

/// The result type of the family `F` that borrows for `'a`.
pub type ResultType<'a, F> = <F as ResultForLifetime<'a>>::Result;

/// The family of a result type that borrows nothing.
pub type OwnedResult<R> = fn(&()) -> PhantomData<R>;

/// The family of a case whose result type is inferred. The functions that join such a case cannot
/// name the type, so they lend their results as `dyn Any`.
pub type DynamicResult = OwnedResult<dyn Any>;

/// The result type of a case that has no result.
pub enum NoResult {}
