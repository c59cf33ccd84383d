//! The timed loops. Each makes direct calls between one start and one stop of the meter, and allocates nothing there.
//!
//! A loop that keeps outputs has room for them before it starts and drops them after it stops. Each returns whether it
//! kept any, which is how the lifecycle learns to bound the calls in a window.

use super::{Fault, Meter};
use crate::model::OutcomeKind;
use std::hint::black_box;
use std::mem::needs_drop;
use std::time::Duration;

/// The arguments of one call: where its state is, and its input.
pub(super) struct Turn<'i, I> {
    pub state: usize,
    pub input: &'i I,
}

impl<I> Turn<'_, I> {
    /// The index of the state, as a constant where all states are alike, so that no bounds check is left in the loop.
    #[inline(always)]
    pub(super) fn state_of<S>(&self) -> usize {
        if size_of::<S>() == 0 { 0 } else { self.state }
    }
}

/// What a window does with its states.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Calls share them, or each has its own, so outputs can be kept.
    Plain,
    /// Calls take them by `&mut` again and again.
    Reused,
    /// Each call makes and drops its own on the clock.
    Remade,
    /// Each call resets its own on the clock.
    Reset,
}

/// The calls between two readings of the clock.
pub struct Window<'w, 'i, I, S> {
    pub(super) shape: Shape,
    pub(super) states: &'w mut Vec<S>,
    /// Gone through again and again until `calls` are made.
    pub(super) turns: &'w [Turn<'i, I>],
    pub(super) calls: u64,
    pub(super) threads: u32,
    pub(super) meter: &'w dyn Meter,
}

/// Where outputs go, out of the optimiser's sight: into room made beforehand if they have anything to drop.
pub(super) struct Outputs<O>(Vec<O>);

impl<O> Outputs<O> {
    pub(super) fn with_room(calls: u64) -> Self {
        Self(Vec::with_capacity(if needs_drop::<O>() {
            calls as usize
        } else {
            0
        }))
    }

    #[inline(always)]
    pub(super) fn keep(&mut self, output: O) {
        if !needs_drop::<O>() {
            black_box(output);
        } else if self.0.len() < self.0.capacity() {
            // Always true; saying so leaves the path that grows the vector out of the loop.
            self.0.push(black_box(output));
        }
    }
}

/// Runs `$body` for `$calls` turns, going round `$turns`. A macro, so that the body may `await`.
macro_rules! cycle {
    ($turn:ident in $turns:expr, $calls:expr, $body:expr) => {{
        let mut left = $calls;
        while left > 0 {
            let pass = &$turns[..left.min($turns.len() as u64) as usize];
            for $turn in pass {
                $body;
            }
            left -= pass.len() as u64;
        }
    }};
}
pub(super) use cycle;

/// The first of the consecutive states that `turns` use once each.
pub(super) fn first_state<I>(turns: &[Turn<'_, I>]) -> usize {
    turns.first().map_or(0, |turn| turn.state)
}

impl<'w, 'i, I, S> Window<'w, 'i, I, S> {
    /// Whether outputs can be kept. Otherwise the window is for [`discarding`](Self::discarding).
    pub fn is_plain(&self) -> bool {
        self.shape == Shape::Plain
    }

    /// On the clock: the calls, on states taken by `&`.
    #[inline(never)]
    pub fn shared<O>(self, mut call: impl FnMut(&'w S, &'i I) -> O) -> bool {
        let Self {
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        let (states, mut outputs): (&'w [S], _) = (states, Outputs::with_room(calls));
        meter.start();
        if const { size_of::<I>() > 0 || size_of::<S>() > 0 } {
            cycle!(turn in turns, calls, outputs.keep(call(&states[turn.state_of::<S>()], turn.input)));
        } else if let (Some(state), Some(&Turn { input, .. })) = (states.first(), turns.first()) {
            // All turns are alike, and going round them would cost a mispredicted branch on each pass.
            (0..calls).for_each(|_| outputs.keep(call(state, input)));
        }
        meter.stop(calls);
        needs_drop::<O>()
    }

    /// On the clock: the calls, each on a state of its own taken by `&mut`.
    #[inline(never)]
    pub fn exclusive<O>(self, mut call: impl FnMut(&'w mut S, &'i I) -> O) -> bool {
        let Self {
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        let (states, mut outputs) = (&mut states[first_state(turns)..], Outputs::with_room(calls));
        meter.start();
        for (state, turn) in states.iter_mut().zip(turns) {
            outputs.keep(call(state, turn.input));
        }
        meter.stop(calls);
        needs_drop::<O>()
    }

    /// On the clock: the calls, each consuming a state of its own, and so dropping it unless they return it.
    #[inline(never)]
    pub fn owned<O>(self, mut call: impl FnMut(S, &'i I) -> O) -> bool {
        let Self {
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        let (mut states, mut outputs) = (states.drain(..), Outputs::with_room(calls));
        meter.start();
        for (turn, state) in turns.iter().zip(&mut states) {
            outputs.keep(call(state, turn.input));
        }
        meter.stop(calls);
        needs_drop::<O>()
    }

    /// On the clock: making each state, and the call that consumes it.
    #[inline(never)]
    pub fn remade<O>(self, make: impl Fn(&'i I) -> S, mut call: impl FnMut(S, &'i I) -> O) -> bool {
        let Self {
            turns,
            calls,
            meter,
            ..
        } = self;
        let mut outputs = Outputs::with_room(calls);
        meter.start();
        cycle!(turn in turns, calls, outputs.keep(call(make(black_box(turn.input)), turn.input)));
        meter.stop(calls);
        needs_drop::<O>()
    }

    /// On the clock: calls whose outputs cannot outlive them, as the state is about to be used again, reset or
    /// dropped; and making, dropping or resetting each state, where that is included.
    #[inline(never)]
    pub fn discarding(
        self,
        make: impl Fn(&'i I) -> S,
        reset: impl Fn(&mut S, &'i I),
        mut call: impl FnMut(&mut S, &'i I),
    ) -> bool {
        let Self {
            shape,
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        let states = states.as_mut_slice();
        meter.start();
        match shape {
            Shape::Plain | Shape::Reused => {
                cycle!(turn in turns, calls, call(&mut states[turn.state_of::<S>()], turn.input));
            }
            Shape::Remade => {
                cycle!(turn in turns, calls, call(&mut make(black_box(turn.input)), turn.input))
            }
            Shape::Reset => cycle!(turn in turns, calls, {
                let state = &mut states[turn.state_of::<S>()];
                call(state, turn.input);
                reset(state, turn.input);
            }),
        }
        meter.stop(calls);
        false
    }

    /// On the clock: whatever the function says. It is called once for each turn's share of the calls.
    pub fn manual(self, mut call: impl FnMut(u64, super::Held<'_, S>, &'i I) -> Duration) -> bool {
        let Self {
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        let turns = &turns[..calls.min(turns.len() as u64) as usize];
        for (at, turn) in turns.iter().enumerate() {
            let share =
                calls / turns.len() as u64 + u64::from((at as u64) < calls % turns.len() as u64);
            meter.start();
            let elapsed = call(
                share,
                super::Held {
                    states,
                    at: turn.state,
                },
                turn.input,
            );
            meter.stop_with(share, credible(elapsed));
        }
        false
    }
}

/// A time that a `manual` function returned. One that results would set aside as unreal fails the function instead.
fn credible(elapsed: Duration) -> Duration {
    if elapsed.as_secs() >= 1_000_000_000 {
        Fault::new(
            OutcomeKind::Aborted,
            format!("it returned {elapsed:?}, which is no measured time"),
        )
        .raise();
    }
    elapsed
}

/// The loop of a function that takes an input and returns a word, with no work between.
pub(crate) fn empty_loop(calls: u64, meter: &dyn Meter) {
    let turns: Vec<Turn<'_, u64>> = (0..256)
        .map(|_| Turn {
            state: 0,
            input: &0,
        })
        .collect();
    let window = Window {
        shape: Shape::Plain,
        states: &mut vec![()],
        turns: &turns,
        calls,
        threads: 1,
        meter,
    };
    window.shared(|(), input| *black_box(input));
}
