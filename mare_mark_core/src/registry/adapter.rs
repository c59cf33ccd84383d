//! Small helpers from which an expansion builds the adapter around a user's function.
//!
//! A macro cannot see types, so many of these exist to make the compiler infer one. A *witness* is
//! a `PhantomData<T>` that passes the type `T` to another expression without naming it.

use super::key::{ByRef, ByValue, NoInput};
use crate::generator::Context;
use crate::model::{ExecutionOutcome, Fingerprint, MAX_BENCHMARKS, SourceLocation};
use crate::runner::payload::{
    Binding, CheckableRoutine, Lifecycle, OwnedResult, ResultFamily, ResultOps, ResultSink,
    StateSlot, Window,
};
use std::borrow::Borrow;
use std::cell::Cell;
use std::fmt;
use std::hint::black_box;
use std::marker::PhantomData;

/// Makes a location from the values of `file!` and `line!`.
pub const fn location(file: &'static str, line: u32) -> SourceLocation {
    SourceLocation { file, line }
}

/// Calls `Lifecycle::bind`. The witness tells the closures the type of their input.
pub fn bind<'i, I: 'static, S: 'i, F: ResultFamily>(
    _input_type: PhantomData<I>,
    binding: Binding<'i>,
    make: impl Fn(&'i I) -> S + 'i,
    reset: impl Fn(&mut S, &'i I) + 'i,
    timed_loop: impl Fn(Window<'_, 'i, I, S>) -> bool + 'i,
    call_once: impl Fn(StateSlot<'_, S>, &'i I, ResultSink<'_, F>) + 'i,
) -> Box<dyn CheckableRoutine<F> + 'i> {
    Lifecycle::bind(binding, make, reset, timed_loop, call_once)
}

/// Calls a closure. Passing it here lets the compiler infer the type of its parameter.
#[inline(always)]
pub fn apply<A, B>(argument: A, function: impl FnOnce(A) -> B) -> B {
    function(argument)
}

/// Like [`apply`], for a closure with two parameters.
#[inline(always)]
pub fn apply_two<A, B, C>(first: A, second: B, function: impl FnOnce(A, B) -> C) -> C {
    function(first, second)
}

/// An input that can be copied for each call. This is `Clone` with a more helpful error message.
#[diagnostic::on_unimplemented(
    message = "each call gets a fresh copy of this input, and `{Self}` is not `Clone`",
    label = "derive `Clone` for it, take it by `&`, or make the value in a `fixture`"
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

/// Copies an input for one call.
pub fn fresh_copy<T: Fresh>(input: &T) -> T {
    input.copy()
}

/// Returns a generator function whose input is the scale itself, for a case without `input =`.
pub fn scale_as_input<S: Clone>(_scale_type: PhantomData<S>) -> fn(&mut Context<S>) -> S {
    |cx| cx.scale()
}

/// Collects the value of `threads =`. It stops after more counts than a plan may have benchmarks,
/// so that an endless iterator ends in an error about that limit.
pub fn thread_counts(counts: impl IntoIterator<Item: Borrow<usize>>) -> Vec<usize> {
    counts
        .into_iter()
        .take(MAX_BENCHMARKS + 1)
        .map(|count| *count.borrow())
        .collect()
}

/// Has the type of an outcome's value. It is for code that is type-checked but never run.
pub fn outcome_value<T>(_: ExecutionOutcome<T>) -> T {
    any_value()
}

/// Has any type. It is for code that is type-checked but never run.
pub fn any_value<T>() -> T {
    unreachable!("a witness is never called")
}

/// Returns a witness of the type that a closure would return, without calling the closure.
pub fn return_type_of<R>(_closure: impl FnOnce() -> R) -> PhantomData<R> {
    PhantomData
}

/// Calls [`ResultOps::new`] for a result type that is known only through a witness.
pub fn result_ops_for<R: 'static>(
    _result_type: PhantomData<R>,
    equal: impl Fn(&R, &R) -> Option<bool> + 'static,
    fingerprint: impl Fn(&R) -> Option<Fingerprint> + 'static,
    render: impl Fn(&R, &mut dyn fmt::Write) -> Option<fmt::Result> + 'static,
) -> ResultOps<OwnedResult<R>> {
    ResultOps::<OwnedResult<R>>::new(equal, fingerprint, render)
}

/// A function with one parameter or none. `Parameters` is the tuple of their types.
#[diagnostic::on_unimplemented(
    message = "expected a function that takes one argument or none, found `{Self}`"
)]
pub trait InputSignature<Parameters> {}

impl<F: Fn() -> S, S> InputSignature<()> for F {}
impl<F: Fn(A) -> S, A, S> InputSignature<(A,)> for F {}

/// Wraps a function of an input or a scale, such as a fixture, so that it can always be called with
/// a reference. The function itself may take a reference, a value, or nothing.
pub struct InputFn<F, Parameters>(F, PhantomData<Parameters>);

impl<F: InputSignature<Parameters>, Parameters> InputFn<F, Parameters> {
    /// Wraps `function`, which makes the compiler infer its parameters.
    #[inline(always)]
    pub fn of(function: F) -> Self {
        Self(function, PhantomData)
    }
}

impl<F: Fn() -> S, S> InputFn<F, ()> {
    /// Calls the function without the argument.
    #[inline(always)]
    pub fn call<I: ?Sized>(&self, _: &I) -> S {
        self.0()
    }

    /// Describes the function's parameter, for [`case_types`](super::case_types).
    pub fn parameter(&self) -> NoInput {
        NoInput
    }
}

impl<'a, F: Fn(&'a A) -> S, A: ?Sized, S> InputFn<F, (&'a A,)> {
    /// Calls the function with the reference.
    #[inline(always)]
    pub fn call(&self, argument: &'a A) -> S {
        self.0(argument)
    }

    /// Describes the function's parameter, for [`case_types`](super::case_types).
    pub fn parameter(&self) -> ByRef<A> {
        ByRef(PhantomData)
    }
}

/// The methods of an [`InputFn`] whose function takes its argument by value. They are in a trait so
/// that the inherent methods take priority when the parameter is a reference.
pub trait InputFnByValue<A, S> {
    /// Calls the function with a clone of the argument.
    fn call(&self, argument: &A) -> S
    where
        A: Clone;

    /// Describes the function's parameter, for [`case_types`](super::case_types).
    fn parameter(&self) -> ByValue<A> {
        ByValue(PhantomData)
    }
}

impl<F: Fn(A) -> S, A, S> InputFnByValue<A, S> for InputFn<F, (A,)> {
    #[inline(always)]
    fn call(&self, argument: &A) -> S
    where
        A: Clone,
    {
        self.0(argument.clone())
    }
}

/// A function that takes a state, and perhaps an input. `Parameters` is the tuple of their types.
#[diagnostic::on_unimplemented(
    message = "`reset` takes a function of `&mut` the state and, if it needs it, `&` the input"
)]
pub trait ResetSignature<Parameters> {}

impl<F: Fn(S) -> R, S, R> ResetSignature<(S,)> for F {}
impl<F: Fn(S, A) -> R, S, A, R> ResetSignature<(S, A)> for F {}

/// Wraps a `reset` function so that it can always be called with the state and the input.
pub struct ResetFn<F, Parameters>(F, PhantomData<Parameters>);

impl<F: ResetSignature<Parameters>, Parameters> ResetFn<F, Parameters> {
    /// Wraps `function`, which makes the compiler infer its parameters.
    pub fn of(function: F) -> Self {
        Self(function, PhantomData)
    }
}

impl<F: Fn(S) -> R, S, R> ResetFn<F, (S,)> {
    /// Calls the function without the input.
    pub fn call<I: ?Sized>(&self, state: S, _: &I) -> R {
        self.0(state)
    }
}

impl<F: Fn(S, A) -> R, S, A, R> ResetFn<F, (S, A)> {
    /// Calls the function with the input.
    pub fn call(&self, state: S, input: A) -> R {
        self.0(state, input)
    }
}

/// The accumulator of the `fold` option.
pub struct Fold<A>(Cell<Option<A>>);

impl<A> Fold<A> {
    /// Starts the accumulator at `initial`.
    pub fn new(initial: A) -> Self {
        Self(Cell::new(Some(initial)))
    }

    /// Folds one output into the accumulator.
    #[inline(always)]
    pub fn add<O>(&self, output: O, step: impl FnOnce(A, O) -> A) {
        self.0.set(self.0.take().map(|so_far| step(so_far, output)));
    }

    /// Passes the final value to `finish`, and keeps the optimiser from discarding the result.
    pub fn finish<T>(self, finish: impl FnOnce(A) -> T) {
        black_box(self.0.into_inner().map(finish));
    }
}

/// A number of any primitive type, as options such as `bytes` and `budget` accept.
#[diagnostic::on_unimplemented(message = "expected a number, found `{Self}`")]
pub trait Number {
    /// Converts the number to `f64`.
    fn to_f64(&self) -> f64;
}

impl<T: Number> Number for &T {
    fn to_f64(&self) -> f64 {
        T::to_f64(self)
    }
}

macro_rules! impl_number {
    ($($number:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Number for $number {
            fn to_f64(&self) -> f64 {
                *self as f64
            }
        }
    )*};
}

impl_number!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
