//! The builder's implementations.

use super::Member;
use crate::fixture::{Access, Fixture};
use crate::model::{ExecutionOutcome, SourceLocation};
use crate::runner::payload::{Give, Lifecycle, Owned, settle};
use std::any::TypeId;
use std::hint::black_box;
use std::marker::PhantomData;
use std::rc::Rc;

/// One way to answer a [`Case`](super::Case): a function from inputs of type `I` to results of type `R`.
pub struct Implementation<I, R: 'static> {
    pub(super) member: Member<Owned<R>>,
    input: PhantomData<fn(&I)>,
}

impl<I, R> std::fmt::Debug for Implementation<I, R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Implementation")
            .field(&self.member.info.plan.name)
            .finish()
    }
}

/// Builds an implementation around `$call`, a closure. `$bind` sees two handles to it, and a binding.
macro_rules! implementation {
    ($name:expr, $access:ident, $call:expr, |$timed:ident, $lent:ident, $binding:ident| $bind:expr) => {{
        let call = Rc::new($call);
        let member = Member::new(
            $name,
            SourceLocation::caller(),
            PhantomData::<I>,
            Access::$access,
            move |$binding| {
                let ($timed, $lent) = (Rc::clone(&call), Rc::clone(&call));
                $bind
            },
        );
        Implementation::from_member(member)
    }};
}

/// Builds an implementation around `$call`, which takes the state of `$fixture` by `$access` in the loop `$calls`.
macro_rules! stateful {
    ($name:expr, $access:ident, $calls:ident, $fixture:ident, $call:expr) => {{
        let declaration = $fixture.declaration.clone();
        let mut built: Self = implementation!($name, $access, $call, |timed, lent, binding| {
            let (make, reset) = (maker(&$fixture), resetter(&$fixture));
            Lifecycle::bind(
                binding,
                maker(&$fixture),
                resetter(&$fixture),
                move |window| {
                    if window.is_plain() {
                        window.$calls(|state, input| timed(black_box(state), black_box(input)))
                    } else {
                        window.discarding(&make, &reset, |state, input| {
                            drop(black_box(timed(black_box(state), input)))
                        })
                    }
                },
                move |held, input, give| lend(give, &lent(held.borrow(), input)),
            )
        });
        built.member.info.fixture = Some(declaration);
        built
    }};
}

fn lend<R: 'static>(give: Give<'_, Owned<R>>, result: &R) {
    give.lend(Some(result));
}

impl<I: 'static, R: 'static> Implementation<I, R> {
    fn from_member(mut member: Member<Owned<R>>) -> Self {
        if TypeId::of::<R>() == TypeId::of::<()>() {
            member.unchecked("it has no result");
        }
        Self {
            member,
            input: PhantomData,
        }
    }

    /// A function that reads the input.
    #[track_caller]
    pub fn new(name: impl Into<String>, call: impl Fn(&I) -> R + 'static) -> Self {
        implementation!(name, Shared, call, |timed, lent, binding| Lifecycle::bind(
            binding,
            |_: &I| (),
            |(), _| (),
            move |window| window.shared(|(), input| timed(black_box(input))),
            move |_, input, give| lend(give, &lent(input)),
        ))
    }

    /// A function that reads the input, and can report more than a value.
    #[track_caller]
    pub fn reporting(
        name: impl Into<String>,
        call: impl Fn(&I) -> ExecutionOutcome<R> + 'static,
    ) -> Self {
        implementation!(name, Shared, call, |timed, lent, binding| Lifecycle::bind(
            binding,
            |_: &I| (),
            |(), _| (),
            move |window| window.shared(|(), input| settle(timed(black_box(input)))),
            move |_, input, mut give: Give<'_, Owned<R>>| {
                let result = give.unwrap(lent(input));
                give.lend(result.as_ref());
            },
        ))
    }

    /// A function that consumes a copy of the input, made off the clock for each call.
    #[track_caller]
    pub fn consuming(name: impl Into<String>, call: impl Fn(I) -> R + 'static) -> Self
    where
        I: Clone,
    {
        implementation!(name, Owned, call, |timed, lent, binding| Lifecycle::bind(
            binding,
            I::clone,
            |_, _| (),
            move |window| window.owned(|copy, _| timed(black_box(copy))),
            move |held, _, give| lend(give, &lent(held.take())),
        ))
    }

    /// A function that reads a fixture's state and the input. By default the state is made once per dataset.
    #[track_caller]
    pub fn with_state<S: 'static>(
        name: impl Into<String>,
        fixture: Fixture<I, S>,
        call: impl Fn(&S, &I) -> R + 'static,
    ) -> Self {
        stateful!(name, Shared, shared, fixture, call)
    }

    /// A function that changes a fixture's state. By default every call has a fresh one.
    #[track_caller]
    pub fn with_state_mut<S: 'static>(
        name: impl Into<String>,
        fixture: Fixture<I, S>,
        call: impl Fn(&mut S, &I) -> R + 'static,
    ) -> Self {
        stateful!(name, Exclusive, exclusive, fixture, call)
    }

    /// Sets the version under which it is recorded.
    #[must_use]
    pub fn version(mut self, version: impl ToString) -> Self {
        self.member.version(version);
        self
    }

    /// Runs it only under `--ignored` or `--include-ignored`.
    #[must_use]
    pub fn ignore(mut self) -> Self {
        self.member.ignore();
        self
    }

    /// Leaves its results unchecked, visibly.
    #[must_use]
    pub fn unchecked(mut self) -> Self {
        self.member.unchecked("it is marked `unchecked`");
        self
    }

    /// Also times its calls one by one, for percentiles.
    #[must_use]
    pub fn latency(mut self) -> Self {
        self.member.latency(true);
        self
    }

    /// Calls `hook` just before the clock starts and just before it stops, to wait for a device or a queue.
    #[must_use]
    pub fn synchronize(mut self, hook: impl Fn() + 'static) -> Self {
        self.member.synchronize(hook);
        self
    }
}

impl<I: Clone + 'static> Implementation<I, I> {
    /// A function that changes a copy of the input, made off the clock for each call. The copy is its result.
    #[track_caller]
    pub fn in_place(name: impl Into<String>, call: impl Fn(&mut I) + 'static) -> Self {
        implementation!(name, Exclusive, call, |timed, lent, binding| {
            Lifecycle::bind(
                binding,
                I::clone,
                |_, _| (),
                move |window| window.exclusive(|copy, _| timed(black_box(copy))),
                move |held, _, give| {
                    let copy = held.borrow();
                    lent(copy);
                    lend(give, copy);
                },
            )
        })
    }
}

fn maker<I, S>(fixture: &Fixture<I, S>) -> impl Fn(&I) -> S + use<I, S> {
    let make = Rc::clone(&fixture.make);
    move |input| make(input)
}

fn resetter<I, S>(fixture: &Fixture<I, S>) -> impl Fn(&mut S, &I) + use<I, S> {
    let reset = fixture.reset.clone();
    move |state, input| reset.iter().for_each(|reset| reset(state, input))
}
