//! The public builder of one implementation, which wraps a closure in the timed loops.

use super::function::FunctionSpec;
use crate::fixture::{Access, Fixture};
use crate::model::{ExecutionOutcome, SourceLocation};
use crate::runner::payload::{Lifecycle, OwnedResult, ResultSink, require_completed};
use std::any::TypeId;
use std::hint::black_box;
use std::marker::PhantomData;
use std::rc::Rc;

/// One of the functions that a [`Case`](super::Case) compares. It takes inputs of type `I`, and
/// returns results of type `R`.
pub struct Implementation<I, R: 'static> {
    pub(super) function: FunctionSpec<OwnedResult<R>>,
    input: PhantomData<fn(&I)>,
}

impl<I, R> std::fmt::Debug for Implementation<I, R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Implementation")
            .field(&self.function.info.plan.name)
            .finish()
    }
}

/// Builds an implementation around the closure `$call`.
///
/// `$bind` is the expression that binds it to a pool. It can use the `$binding`, and two handles to
/// the closure: `$timed` for the timed loop, and `$checked` for the calls that are validated.
macro_rules! implementation {
    (
        $name:expr, $access:ident, $call:expr,
        |$timed:ident, $checked:ident, $binding:ident| $bind:expr
    ) => {{
        let call = Rc::new($call);
        let function = FunctionSpec::new(
            $name,
            SourceLocation::caller(),
            PhantomData::<I>,
            Access::$access,
            move |$binding| {
                let ($timed, $checked) = (Rc::clone(&call), Rc::clone(&call));
                $bind
            },
        );
        Implementation::from_function(function)
    }};
}

/// Builds an implementation around the closure `$call`, which takes the state of `$fixture` by
/// `$access`. `$timed_loop` is the method of the window that times it when outputs can be kept.
macro_rules! implementation_with_state {
    ($name:expr, $access:ident, $timed_loop:ident, $fixture:ident, $call:expr) => {{
        let declaration = $fixture.declaration.clone();
        let mut built: Self = implementation!($name, $access, $call, |timed, checked, binding| {
            let (make, reset) = (make_fn(&$fixture), reset_fn(&$fixture));
            Lifecycle::bind(
                binding,
                make_fn(&$fixture),
                reset_fn(&$fixture),
                move |window| {
                    if window.is_plain() {
                        window.$timed_loop(|state, input| timed(black_box(state), black_box(input)))
                    } else {
                        window.discarding(&make, &reset, |state, input| {
                            drop(black_box(timed(black_box(state), input)))
                        })
                    }
                },
                move |slot, input, sink| lend(sink, &checked(slot.into_mut(), input)),
            )
        });
        built.function.info.fixture = Some(declaration);
        built
    }};
}

/// Lends a result. Calling this tells the compiler the type of a closure's `sink`.
fn lend<R: 'static>(sink: ResultSink<'_, OwnedResult<R>>, result: &R) {
    sink.lend(Some(result));
}

impl<I: 'static, R: 'static> Implementation<I, R> {
    fn from_function(mut function: FunctionSpec<OwnedResult<R>>) -> Self {
        if TypeId::of::<R>() == TypeId::of::<()>() {
            function.unchecked("it has no result");
        }
        Self {
            function,
            input: PhantomData,
        }
    }

    /// Wraps a function that takes the input by `&`.
    #[track_caller]
    pub fn new(name: impl Into<String>, call: impl Fn(&I) -> R + 'static) -> Self {
        implementation!(name, Shared, call, |timed, checked, binding| {
            Lifecycle::bind(
                binding,
                |_: &I| (),
                |(), _| (),
                move |window| window.shared(|(), input| timed(black_box(input))),
                move |_, input, sink| lend(sink, &checked(input)),
            )
        })
    }

    /// Wraps a function that takes the input by `&`, and returns an [`ExecutionOutcome`] so that it
    /// can report more than a value.
    #[track_caller]
    pub fn reporting(
        name: impl Into<String>,
        call: impl Fn(&I) -> ExecutionOutcome<R> + 'static,
    ) -> Self {
        implementation!(name, Shared, call, |timed, checked, binding| {
            Lifecycle::bind(
                binding,
                |_: &I| (),
                |(), _| (),
                move |window| window.shared(|(), input| require_completed(timed(black_box(input)))),
                move |_, input, mut sink: ResultSink<'_, OwnedResult<R>>| {
                    let result = sink.unpack(checked(input));
                    sink.lend(result.as_ref());
                },
            )
        })
    }

    /// Wraps a function that consumes its input. Each call gets a copy, and copying is not timed.
    #[track_caller]
    pub fn consuming(name: impl Into<String>, call: impl Fn(I) -> R + 'static) -> Self
    where
        I: Clone,
    {
        implementation!(
            name,
            Owned,
            call,
            |timed, checked, binding| Lifecycle::bind(
                binding,
                I::clone,
                |_, _| (),
                move |window| window.owned(|copy, _| timed(black_box(copy))),
                move |slot, _, sink| lend(sink, &checked(slot.take())),
            )
        )
    }

    /// Wraps a function that reads a fixture's state and the input. By default, the state is made
    /// once for each dataset.
    #[track_caller]
    pub fn with_state<S: 'static>(
        name: impl Into<String>,
        fixture: Fixture<I, S>,
        call: impl Fn(&S, &I) -> R + 'static,
    ) -> Self {
        implementation_with_state!(name, Shared, shared, fixture, call)
    }

    /// Wraps a function that changes a fixture's state. By default, each call gets a fresh state.
    #[track_caller]
    pub fn with_state_mut<S: 'static>(
        name: impl Into<String>,
        fixture: Fixture<I, S>,
        call: impl Fn(&mut S, &I) -> R + 'static,
    ) -> Self {
        implementation_with_state!(name, Exclusive, exclusive, fixture, call)
    }

    /// Sets the version under which the implementation is recorded.
    #[must_use]
    pub fn version(mut self, version: impl ToString) -> Self {
        self.function.version(version);
        self
    }

    /// Runs the implementation only under `--ignored` or `--include-ignored`.
    #[must_use]
    pub fn ignore(mut self) -> Self {
        self.function.ignore();
        self
    }

    /// Leaves the implementation's results unchecked. The report says so.
    #[must_use]
    pub fn unchecked(mut self) -> Self {
        self.function.unchecked("it is marked `unchecked`");
        self
    }

    /// Also times the calls one by one, so that latency percentiles are reported.
    #[must_use]
    pub fn latency(mut self) -> Self {
        self.function.latency(true);
        self
    }

    /// Calls `hook` just before the clock starts and just before it stops. Use it to wait for a
    /// device or a queue.
    #[must_use]
    pub fn synchronize(mut self, hook: impl Fn() + 'static) -> Self {
        self.function.synchronize(hook);
        self
    }
}

impl<I: Clone + 'static> Implementation<I, I> {
    /// Wraps a function that changes its input in place. Each call gets a copy, and copying is not
    /// timed. The changed copy is the result.
    #[track_caller]
    pub fn in_place(name: impl Into<String>, call: impl Fn(&mut I) + 'static) -> Self {
        implementation!(name, Exclusive, call, |timed, checked, binding| {
            Lifecycle::bind(
                binding,
                I::clone,
                |_, _| (),
                move |window| window.exclusive(|copy, _| timed(black_box(copy))),
                move |slot, _, sink| {
                    let copy = slot.into_mut();
                    checked(copy);
                    lend(sink, copy);
                },
            )
        })
    }
}

/// Returns a closure that makes a state with the fixture.
fn make_fn<I, S>(fixture: &Fixture<I, S>) -> impl Fn(&I) -> S + use<I, S> {
    let make = Rc::clone(&fixture.make);
    move |input| make(input)
}

/// Returns a closure that resets a state, or does nothing if the fixture has no `reset`.
fn reset_fn<I, S>(fixture: &Fixture<I, S>) -> impl Fn(&mut S, &I) + use<I, S> {
    let reset = fixture.reset.clone();
    move |state, input| reset.iter().for_each(|reset| reset(state, input))
}
