//! The small pieces from which an expansion builds the adapter around a user's function.

use super::collect::declaration;
use super::{ByRef, ByValue, NoInput};
use crate::generator::Context;
use crate::model::{ExecutionOutcome, Fingerprint, MAX_BENCHMARKS, SourceLocation};
use crate::runner::payload::{Binding, Bound, Families, Give, Held, Lifecycle, Owned, Window};
use crate::runner::spec::{Judge, Member};
use std::borrow::Borrow;
use std::cell::Cell;
use std::fmt;
use std::hint::black_box;
use std::marker::PhantomData;

/// The place that `file!` and `line!` name.
pub const fn location(file: &'static str, line: u32) -> SourceLocation {
    SourceLocation { file, line }
}

/// `Lifecycle::bind`, with a witness that tells the closures their input's type.
pub fn bind<'i, I: 'static, S: 'i, F: Families>(
    _input: PhantomData<I>,
    binding: Binding<'i>,
    make: impl Fn(&'i I) -> S + 'i,
    reset: impl Fn(&mut S, &'i I) + 'i,
    timed: impl Fn(Window<'_, 'i, I, S>) -> bool + 'i,
    lend: impl Fn(Held<'_, S>, &'i I, Give<'_, F>) + 'i,
) -> Box<dyn Bound<F> + 'i> {
    Lifecycle::bind(binding, make, reset, timed, lend)
}

/// Gives a member the declaration of the fixture that it calls.
pub fn use_fixture<F: Families, Function>(member: &mut Member<F>, _fixture: &Function) {
    declaration(&mut member.info, std::any::type_name::<Function>());
}

/// Calls a closure, which thereby learns the type of its argument.
#[inline(always)]
pub fn apply<A, B>(argument: A, function: impl FnOnce(A) -> B) -> B {
    function(argument)
}

/// The same, with two arguments.
#[inline(always)]
pub fn apply_two<A, B, C>(first: A, second: B, function: impl FnOnce(A, B) -> C) -> C {
    function(first, second)
}

/// An input of which each call can have a copy.
#[diagnostic::on_unimplemented(
    message = "each call gets a fresh copy of this input, and `{Self}` is not `Clone`",
    label = "derive `Clone` for it, take it by `&`, or make the state in a `fixture`"
)]
pub trait Fresh {
    fn copy(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Fresh for T {
    fn copy(&self) -> Self {
        self.clone()
    }
}

/// A copy of an input, for one call.
pub fn fresh_copy<T: Fresh>(input: &T) -> T {
    input.copy()
}

/// The generator of a case that has none.
pub fn scale_of<S: Clone>(_scale: PhantomData<S>) -> fn(&mut Context<S>) -> S {
    |cx| cx.scale()
}

/// The thread counts of a case. An endless list ends up as more benchmarks than a plan may have.
pub fn counts(counts: impl IntoIterator<Item: Borrow<usize>>) -> Vec<usize> {
    counts
        .into_iter()
        .take(MAX_BENCHMARKS + 1)
        .map(|count| *count.borrow())
        .collect()
}

/// The value of an outcome, for code that is only there for its type.
pub fn value_of<T>(_: ExecutionOutcome<T>) -> T {
    absent()
}

/// A value of any type, for code that is only there for its type.
pub fn absent<T>() -> T {
    unreachable!("a witness is never called")
}

/// The type that `witness` would return.
pub fn type_of<R>(_witness: impl FnOnce() -> R) -> PhantomData<R> {
    PhantomData
}

/// [`Judge::new`], for a result type that is known only through a witness.
pub fn judge_of<R: 'static>(
    _result: PhantomData<R>,
    equal: impl Fn(&R, &R) -> Option<bool> + 'static,
    fingerprint: impl Fn(&R) -> Option<Fingerprint> + 'static,
    render: impl Fn(&R, &mut dyn fmt::Write) -> Option<fmt::Result> + 'static,
) -> Judge<Owned<R>> {
    Judge::<Owned<R>>::new(equal, fingerprint, render)
}

/// A function with the parameters `Parameters`.
#[diagnostic::on_unimplemented(
    message = "expected a function that takes one argument or none, found `{Self}`"
)]
pub trait Takes<Parameters> {}

impl<F: Fn() -> S, S> Takes<()> for F {}
impl<F: Fn(A) -> S, A, S> Takes<(A,)> for F {}

/// Calls a function that takes a value by reference, by value or not at all, given a reference to that value.
pub struct Maker<F, Parameters>(F, PhantomData<Parameters>);

impl<F: Takes<Parameters>, Parameters> Maker<F, Parameters> {
    /// Learns the function's parameters.
    #[inline(always)]
    pub fn of(function: F) -> Self {
        Self(function, PhantomData)
    }
}

impl<F: Fn() -> S, S> Maker<F, ()> {
    /// Calls it.
    #[inline(always)]
    pub fn call<I: ?Sized>(&self, _: &I) -> S {
        self.0()
    }

    /// Its parameter.
    pub fn hint(&self) -> NoInput {
        NoInput
    }
}

impl<'a, F: Fn(&'a A) -> S, A: ?Sized, S> Maker<F, (&'a A,)> {
    /// Calls it.
    #[inline(always)]
    pub fn call(&self, argument: &'a A) -> S {
        self.0(argument)
    }

    /// Its parameter.
    pub fn hint(&self) -> ByRef<A> {
        ByRef(PhantomData)
    }
}

/// The methods of a [`Maker`] whose function takes no reference. As a trait's, they yield to the inherent ones.
pub trait TakesValue<A, S> {
    /// Calls it with a copy.
    fn call(&self, argument: &A) -> S
    where
        A: Clone;

    /// Its parameter.
    fn hint(&self) -> ByValue<A> {
        ByValue(PhantomData)
    }
}

impl<F: Fn(A) -> S, A, S> TakesValue<A, S> for Maker<F, (A,)> {
    #[inline(always)]
    fn call(&self, argument: &A) -> S
    where
        A: Clone,
    {
        self.0(argument.clone())
    }
}

/// A function with the parameters `Parameters`, of which the first is a state.
#[diagnostic::on_unimplemented(
    message = "`reset` takes a function of `&mut` the state and, if it needs it, `&` the input"
)]
pub trait Restores<Parameters> {}

impl<F: Fn(S) -> R, S, R> Restores<(S,)> for F {}
impl<F: Fn(S, A) -> R, S, A, R> Restores<(S, A)> for F {}

/// Calls a `reset` function, which may or may not take the input.
pub struct Restorer<F, Parameters>(F, PhantomData<Parameters>);

impl<F: Restores<Parameters>, Parameters> Restorer<F, Parameters> {
    /// Learns the function's parameters.
    pub fn of(function: F) -> Self {
        Self(function, PhantomData)
    }
}

impl<F: Fn(S) -> R, S, R> Restorer<F, (S,)> {
    /// Calls it.
    pub fn call<I: ?Sized>(&self, state: S, _: &I) -> R {
        self.0(state)
    }
}

impl<F: Fn(S, A) -> R, S, A, R> Restorer<F, (S, A)> {
    /// Calls it.
    pub fn call(&self, state: S, input: A) -> R {
        self.0(state, input)
    }
}

/// The accumulator of a `fold`.
pub struct Fold<A>(Cell<Option<A>>);

impl<A> Fold<A> {
    /// Starts from `initial`.
    pub fn new(initial: A) -> Self {
        Self(Cell::new(Some(initial)))
    }

    /// Folds in an output.
    #[inline(always)]
    pub fn add<O>(&self, output: O, step: impl FnOnce(A, O) -> A) {
        self.0.set(self.0.take().map(|so_far| step(so_far, output)));
    }

    /// Ends it, out of the optimiser's sight.
    pub fn finish<T>(self, finish: impl FnOnce(A) -> T) {
        black_box(self.0.into_inner().map(finish));
    }
}

/// A number of any type.
#[diagnostic::on_unimplemented(message = "expected a number, found `{Self}`")]
pub trait Amount {
    /// The number.
    fn amount(&self) -> f64;
}

impl<T: Amount> Amount for &T {
    fn amount(&self) -> f64 {
        T::amount(self)
    }
}

macro_rules! amounts {
    ($($number:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Amount for $number {
            fn amount(&self) -> f64 {
                *self as f64
            }
        }
    )*};
}

amounts!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
