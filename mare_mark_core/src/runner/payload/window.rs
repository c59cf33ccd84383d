//! The timed loops.
//!
//! Each loop calls the payload directly between one start and one stop of the meter, and allocates
//! nothing in between. A loop that keeps its outputs reserves space for them before the start and
//! drops them after the stop. Every loop returns whether it keeps outputs, from which
//! [`Lifecycle`](super::Lifecycle) learns that it must limit the number of calls in a window.

use super::fault::Fault;
use super::meter::Meter;
use super::runtime::block_on;
use crate::model::OutcomeKind;
use std::hint::black_box;
use std::mem::needs_drop;
use std::time::Duration;

/// The arguments of one call.
pub(super) struct CallArgs<'i, I> {
    /// An index into the window's states.
    pub state: usize,
    pub input: &'i I,
}

impl<I> CallArgs<'_, I> {
    /// Returns the index of the state. Zero-sized states are all alike, so their index is the
    /// constant 0, which leaves no bounds check in the loop.
    #[inline(always)]
    pub(super) fn state_index<S>(&self) -> usize {
        if size_of::<S>() == 0 { 0 } else { self.state }
    }
}

/// The place of one call's state, for a function that is called outside the usual loops.
pub struct StateSlot<'s, S> {
    pub(super) states: &'s mut Vec<S>,
    pub(super) index: usize,
}

impl<'s, S> StateSlot<'s, S> {
    /// Borrows the state, for a function that takes it by `&` or `&mut`.
    pub fn into_mut(self) -> &'s mut S {
        &mut self.states[self.index]
    }

    /// Removes the state, for a function that takes it by value. Such a state is always the only
    /// one in its vector, so no other index changes.
    pub fn take(self) -> S {
        self.states.swap_remove(self.index)
    }
}

/// How the loop of a window treats its states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoopKind {
    /// The calls share states by `&`, or each call has its own. Outputs can therefore be kept.
    Plain,
    /// The calls take the same states by `&mut` repeatedly.
    Reused,
    /// The loop makes a state before each call and drops it afterwards, and both are timed.
    Remade,
    /// The loop resets the state after each call, and that is timed.
    Reset,
}

/// The calls to make between one start and one stop of the meter, on inputs of type `I` and states
/// of type `S`. The function's adapter picks one of the methods, each of which is a timed loop.
pub struct Window<'w, 'i, I, S> {
    pub(super) kind: LoopKind,
    pub(super) states: &'w mut Vec<S>,
    /// The loop cycles through these until it has made `calls` calls.
    pub(super) call_args: &'w [CallArgs<'i, I>],
    pub(super) calls: u64,
    pub(super) threads: u32,
    pub(super) meter: &'w dyn Meter,
}

/// Receives a loop's outputs, and hides them from the optimiser. Outputs that need dropping are
/// stored in space that was reserved beforehand, so that dropping them is not timed.
struct Outputs<O>(Vec<O>);

impl<O> Outputs<O> {
    fn with_capacity(calls: u64) -> Self {
        Self(Vec::with_capacity(if needs_drop::<O>() {
            calls as usize
        } else {
            0
        }))
    }

    #[inline(always)]
    fn keep(&mut self, output: O) {
        if !needs_drop::<O>() {
            black_box(output);
        } else if self.0.len() < self.0.capacity() {
            // The condition is always true. Testing it lets the compiler leave the code that grows
            // the vector out of the loop.
            self.0.push(black_box(output));
        }
    }
}

/// Runs `$body` `$calls` times, cycling through the slice `$call_args`. This is a macro so that the
/// body can `await`.
macro_rules! cycle {
    ($args:ident in $call_args:expr, $calls:expr, $body:expr) => {{
        let mut left = $calls;
        while left > 0 {
            let pass = &$call_args[..left.min($call_args.len() as u64) as usize];
            for $args in pass {
                $body;
            }
            left -= pass.len() as u64;
        }
    }};
}

/// Returns the index of the first state, for calls that use consecutive states once each.
fn first_state_index<I>(call_args: &[CallArgs<'_, I>]) -> usize {
    call_args.first().map_or(0, |args| args.state)
}

impl<'w, 'i, I, S> Window<'w, 'i, I, S> {
    /// Whether outputs can be kept. If not, use [`discarding`](Self::discarding) or
    /// [`remade`](Self::remade).
    pub fn is_plain(&self) -> bool {
        self.kind == LoopKind::Plain
    }

    /// Times calls that take their states by `&`.
    #[inline(never)]
    pub fn shared<O>(self, mut call: impl FnMut(&'w S, &'i I) -> O) -> bool {
        let Self {
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        let (states, mut outputs): (&'w [S], _) = (states, Outputs::with_capacity(calls));
        meter.start();
        if const { size_of::<I>() > 0 || size_of::<S>() > 0 } {
            cycle!(args in call_args, calls, {
                outputs.keep(call(&states[args.state_index::<S>()], args.input))
            });
        } else if let (Some(state), Some(&CallArgs { input, .. })) =
            (states.first(), call_args.first())
        {
            // Zero-sized arguments are all alike, and cycling through them would cost a
            // mispredicted branch on each pass.
            (0..calls).for_each(|_| outputs.keep(call(state, input)));
        }
        meter.stop(calls);
        needs_drop::<O>()
    }

    /// Times calls that each take a state of their own by `&mut`.
    #[inline(never)]
    pub fn exclusive<O>(self, mut call: impl FnMut(&'w mut S, &'i I) -> O) -> bool {
        let Self {
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        let (states, mut outputs) = (
            &mut states[first_state_index(call_args)..],
            Outputs::with_capacity(calls),
        );
        meter.start();
        for (state, args) in states.iter_mut().zip(call_args) {
            outputs.keep(call(state, args.input));
        }
        meter.stop(calls);
        needs_drop::<O>()
    }

    /// Times calls that each consume a state of their own. Dropping the state is therefore timed
    /// too, unless the call returns it.
    #[inline(never)]
    pub fn owned<O>(self, mut call: impl FnMut(S, &'i I) -> O) -> bool {
        let Self {
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        let (mut states, mut outputs) = (states.drain(..), Outputs::with_capacity(calls));
        meter.start();
        for (args, state) in call_args.iter().zip(&mut states) {
            outputs.keep(call(state, args.input));
        }
        meter.stop(calls);
        needs_drop::<O>()
    }

    /// Times the making of each state together with the call that consumes it.
    #[inline(never)]
    pub fn remade<O>(self, make: impl Fn(&'i I) -> S, mut call: impl FnMut(S, &'i I) -> O) -> bool {
        let Self {
            call_args,
            calls,
            meter,
            ..
        } = self;
        let mut outputs = Outputs::with_capacity(calls);
        meter.start();
        cycle!(args in call_args, calls, {
            outputs.keep(call(make(black_box(args.input)), args.input))
        });
        meter.stop(calls);
        needs_drop::<O>()
    }

    /// Times calls whose outputs are dropped at once, because an output may borrow from a state
    /// that is about to be reused, reset or dropped. If the fixture's setup is included, this also
    /// times the making and dropping, or the resetting, of each state.
    #[inline(never)]
    pub fn discarding(
        self,
        make: impl Fn(&'i I) -> S,
        reset: impl Fn(&mut S, &'i I),
        mut call: impl FnMut(&mut S, &'i I),
    ) -> bool {
        let Self {
            kind,
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        let states = states.as_mut_slice();
        meter.start();
        match kind {
            LoopKind::Plain | LoopKind::Reused => {
                cycle!(args in call_args, calls, {
                    call(&mut states[args.state_index::<S>()], args.input)
                });
            }
            LoopKind::Remade => {
                cycle!(args in call_args, calls, call(&mut make(black_box(args.input)), args.input))
            }
            LoopKind::Reset => cycle!(args in call_args, calls, {
                let state = &mut states[args.state_index::<S>()];
                call(state, args.input);
                reset(state, args.input);
            }),
        }
        meter.stop(calls);
        false
    }

    /// Like [`shared`](Self::shared), but awaits each call. Entering the runtime is untimed.
    #[inline(never)]
    pub fn shared_async<F: Future>(self, mut call: impl FnMut(&'w S, &'i I) -> F) -> bool {
        let Self {
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        let (states, mut outputs): (&'w [S], _) = (states, Outputs::with_capacity(calls));
        block_on(async {
            meter.start();
            cycle!(args in call_args, calls, {
                outputs.keep(call(&states[args.state_index::<S>()], args.input).await)
            });
            meter.stop(calls);
        });
        needs_drop::<F::Output>()
    }

    /// Like [`exclusive`](Self::exclusive), but awaits each call. Entering the runtime is untimed.
    #[inline(never)]
    pub fn exclusive_async<F: Future>(self, mut call: impl FnMut(&'w mut S, &'i I) -> F) -> bool {
        let Self {
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        let (states, mut outputs) = (
            states[first_state_index(call_args)..].iter_mut(),
            Outputs::with_capacity(calls),
        );
        block_on(async {
            meter.start();
            for (state, args) in states.zip(call_args) {
                outputs.keep(call(state, args.input).await);
            }
            meter.stop(calls);
        });
        needs_drop::<F::Output>()
    }

    /// Like [`owned`](Self::owned), but awaits each call. Entering the runtime is untimed.
    #[inline(never)]
    pub fn owned_async<F: Future>(self, mut call: impl FnMut(S, &'i I) -> F) -> bool {
        let Self {
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        let (mut states, mut outputs) = (states.drain(..), Outputs::with_capacity(calls));
        block_on(async {
            meter.start();
            for (args, state) in call_args.iter().zip(&mut states) {
                outputs.keep(call(state, args.input).await);
            }
            meter.stop(calls);
        });
        needs_drop::<F::Output>()
    }

    /// Times async calls that reuse their states by `&mut`. Their outputs are dropped in the loop.
    #[inline(never)]
    pub fn discarding_async(self, mut call: impl AsyncFnMut(&mut S, &'i I)) -> bool {
        let Self {
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        block_on(async {
            meter.start();
            cycle!(args in call_args, calls, {
                call(&mut states[args.state_index::<S>()], args.input).await
            });
            meter.stop(calls);
        });
        false
    }

    /// Runs a `manual` function, and records the time that it returns. The iterations are divided
    /// evenly among the arguments, and the function is called once for each share.
    pub fn manual(self, mut call: impl FnMut(u64, StateSlot<'_, S>, &'i I) -> Duration) -> bool {
        let Self {
            states,
            call_args,
            calls,
            meter,
            ..
        } = self;
        let call_args = &call_args[..calls.min(call_args.len() as u64) as usize];
        for (index, args) in call_args.iter().enumerate() {
            let share = calls / call_args.len() as u64
                + u64::from((index as u64) < calls % call_args.len() as u64);
            meter.start();
            let elapsed = call(
                share,
                StateSlot {
                    states,
                    index: args.state,
                },
                args.input,
            );
            meter.stop_with(share, require_plausible(elapsed));
        }
        false
    }
}

/// Returns the time that a `manual` function reported, or raises a fault if the time is so long
/// that the analysis would discard it as impossible.
fn require_plausible(elapsed: Duration) -> Duration {
    if elapsed.as_secs() >= 1_000_000_000 {
        Fault::new(
            OutcomeKind::Aborted,
            format!("it returned {elapsed:?}, which is too long to be a time that it measured"),
        )
        .raise();
    }
    elapsed
}

/// Runs the timed loop of a function that only returns its input, to measure the loop's overhead.
pub(crate) fn empty_loop(calls: u64, meter: &dyn Meter) {
    let call_args: Vec<CallArgs<'_, u64>> = (0..256)
        .map(|_| CallArgs {
            state: 0,
            input: &0,
        })
        .collect();
    let window = Window {
        kind: LoopKind::Plain,
        states: &mut vec![()],
        call_args: &call_args,
        calls,
        threads: 1,
        meter,
    };
    window.shared(|(), input| *black_box(input));
}
