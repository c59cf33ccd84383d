//! Making, using, resetting and dropping an implementation's states as its setup policy says.
//!
//! With P for making a state, X for a call, R for resetting or dropping it, and `[ ]` on the clock:
//!
//! | Lifetime | Excluded | Included |
//! | --- | --- | --- |
//! | run, dataset | P once, then `[n·X]` | the same, with P timed on its own |
//! | batch | P `[n·X]` R | `[P n·X R]` |
//! | iteration | n·P `[n·X]` n·R, in chunks | `[n·(P X R)]` |
//!
//! A fixture with `reset` makes each state once, beforehand, and has no other P.

use super::window::{Shape, Turn, Window};
use super::{Batch, Bound, Families, Give, Meter, PositionTracker, Routine};
use crate::fixture::{Access, Lifetime, SetupPolicy};
use crate::model::Role;
use std::any::Any;
use std::mem::needs_drop;

/// How many values that own something, such as a file, may be live at once: half of the smallest usual limit on files.
const MAX_OWNERS: u64 = 128;
/// How many bytes of plain states may be: they should stay in the nearest cache.
const MAX_PLAIN_BYTES: u64 = 16 * 1024;
/// Turns are repeated up to about this many, so that going round them again is rare even for a pool of one.
const MIN_TURNS: usize = 256;

/// A pool, and how an implementation is to run on it.
pub struct Binding<'i> {
    pub(crate) inputs: Vec<&'i dyn Any>,
    pub(crate) policy: SetupPolicy,
    pub(crate) style: Style,
    pub(crate) tracker: &'i PositionTracker,
    /// In a tuned case, what tells this implementation from the others.
    pub(crate) candidate: Option<&'i dyn Any>,
}

/// Which loops a function has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// All of them.
    Direct,
    /// None that makes or resets states, as an async fixture cannot be awaited from a loop that is not.
    Async,
    /// Its own.
    Manual,
}

/// The state of one call.
pub struct Held<'h, S> {
    pub(super) states: &'h mut Vec<S>,
    pub(super) at: usize,
}

impl<'h, S> Held<'h, S> {
    /// For a function that takes it by `&` or `&mut`.
    pub fn borrow(self) -> &'h mut S {
        &mut self.states[self.at]
    }

    /// For one that takes it by value, which is always the only one held.
    pub fn take(self) -> S {
        self.states.swap_remove(self.at)
    }
}

type Reset<'i, I, S> = Box<dyn Fn(&mut S, &'i I) + 'i>;
type Timed<'i, I, S> = Box<dyn Fn(Window<'_, 'i, I, S>) -> bool + 'i>;
type Lend<'i, I, S, F> = Box<dyn Fn(Held<'_, S>, &'i I, Give<'_, F>) + 'i>;

/// One implementation on one pool.
pub struct Lifecycle<'i, I, S, F: Families + ?Sized> {
    inputs: Vec<&'i I>,
    policy: SetupPolicy,
    style: Style,
    tracker: &'i PositionTracker,
    make: Box<dyn Fn(&'i I) -> S + 'i>,
    reset: Reset<'i, I, S>,
    timed: Timed<'i, I, S>,
    lend: Lend<'i, I, S, F>,
    /// States that outlive a batch. The one at `k` belongs to dataset `k` modulo the pool's size.
    kept: Vec<S>,
    /// States that do not.
    brief: Vec<S>,
    turns: Vec<Turn<'i, I>>,
}

impl<'i, I: 'static, S: 'i, F: Families + ?Sized> Lifecycle<'i, I, S, F> {
    /// Binds a function, given as its timed loops and as one call that lends its result, to a pool.
    pub fn bind(
        binding: Binding<'i>,
        make: impl Fn(&'i I) -> S + 'i,
        reset: impl Fn(&mut S, &'i I) + 'i,
        timed: impl Fn(Window<'_, 'i, I, S>) -> bool + 'i,
        lend: impl Fn(Held<'_, S>, &'i I, Give<'_, F>) + 'i,
    ) -> Box<dyn Bound<F> + 'i> {
        let Binding {
            inputs,
            policy,
            style,
            tracker,
            ..
        } = binding;
        Box::new(Self {
            inputs: inputs
                .into_iter()
                .map(|input| {
                    input
                        .downcast_ref()
                        .expect("the plan checked the input's type")
                })
                .collect(),
            policy,
            style,
            tracker,
            make: Box::new(make),
            reset: Box::new(reset),
            timed: Box::new(timed),
            lend: Box::new(lend),
            kept: Vec::new(),
            brief: Vec::new(),
            turns: Vec::new(),
        })
    }

    fn keeps_states(&self) -> bool {
        self.policy.is_long_lived() || self.policy.resets
    }

    /// Where the kept state of a dataset is.
    fn kept_at(&self, dataset: usize) -> usize {
        if self.policy.lifetime() == Lifetime::Run {
            0
        } else {
            dataset
        }
    }

    /// Does `work`, which is a fixture's, on `meter`.
    fn fixture_work(&mut self, meter: &dyn Meter, work: &mut dyn FnMut(&mut Self)) {
        self.tracker.set_role(Role::Fixture);
        meter.start();
        work(self);
        meter.stop(0);
    }

    fn keep_at_least(&mut self, states: usize) {
        while self.kept.len() < states {
            self.kept.push((self.make)(
                self.inputs[self.kept.len() % self.inputs.len()],
            ));
        }
    }

    /// Lays out `count` turns from the dataset at `start`. `state` maps a turn and its dataset to its state.
    fn lay_turns(
        &mut self,
        start: usize,
        pinned: bool,
        count: usize,
        state: &dyn Fn(usize, usize) -> usize,
    ) {
        self.turns.clear();
        for turn in 0..count {
            let dataset = if pinned { start } else { start + turn } % self.inputs.len();
            self.turns.push(Turn {
                state: state(turn, dataset),
                input: self.inputs[dataset],
            });
        }
    }

    fn window(&mut self, shape: Shape, calls: u64, threads: u32, meter: &dyn Meter) -> bool {
        self.tracker.set_role(Role::Implementation);
        let states = if self.keeps_states() {
            &mut self.kept
        } else {
            &mut self.brief
        };
        (self.timed)(Window {
            shape,
            states,
            turns: &self.turns,
            calls,
            threads,
            meter,
        })
    }

    /// The shape of this policy's windows.
    fn shape(&self) -> Shape {
        match (self.policy.lifetime(), self.policy.access) {
            (Lifetime::Iteration, _)
                if self.policy.is_included() && self.style == Style::Direct =>
            {
                if self.policy.resets {
                    Shape::Reset
                } else {
                    Shape::Remade
                }
            }
            (Lifetime::Iteration, _) | (_, Access::Shared) => Shape::Plain,
            _ => Shape::Reused,
        }
    }

    /// Makes a batch's calls on states that are already there, or that the loop itself makes.
    fn cycle(&mut self, batch: Batch, meter: &dyn Meter, state: &dyn Fn(usize) -> usize) {
        let pool = if batch.pinned { 1 } else { self.inputs.len() };
        let repeated = if self.style == Style::Manual {
            pool
        } else {
            MIN_TURNS.next_multiple_of(pool)
        };
        let (mut start, mut left) = (batch.start, batch.calls);
        while left > 0 {
            let calls = left.min(batch.chunk);
            self.lay_turns(
                start,
                batch.pinned,
                calls.min(repeated as u64) as usize,
                &|_, dataset| state(dataset),
            );
            self.window(self.shape(), calls, batch.threads, meter);
            start += (calls % pool as u64) as usize;
            left -= calls;
        }
    }

    /// Makes a batch's calls on the one state that is made, or was reset, for it.
    fn run_on_one(&mut self, batch: Batch, meter: &dyn Meter, setup: &dyn Meter) {
        let dataset = batch.start % self.inputs.len();
        let input = self.inputs[dataset];
        let at = if self.policy.resets { dataset } else { 0 };
        if !self.policy.resets {
            self.fixture_work(setup, &mut |this| this.brief.push((this.make)(input)));
        }
        self.cycle(
            Batch {
                pinned: true,
                ..batch
            },
            meter,
            &|_| at,
        );
        self.fixture_work(setup, &mut |this| {
            if this.policy.resets {
                (this.reset)(&mut this.kept[at], input)
            } else {
                this.brief.clear()
            }
        });
    }

    /// Makes a batch's calls a chunk at a time, each on a state that is made, or was reset, for it alone.
    fn run_on_fresh(&mut self, batch: Batch, meter: &dyn Meter, setup: &dyn Meter) {
        let pool = self.inputs.len();
        let (mut start, mut left) = (batch.start % pool, batch.calls);
        while left > 0 {
            let mut calls = left.min(batch.chunk) as usize;
            let mut first = 0;
            if self.policy.resets {
                // Consecutive kept states belong to consecutive datasets, so a chunk takes a run of them.
                self.fixture_work(&(), &mut |this| {
                    this.keep_at_least(calls.next_multiple_of(pool))
                });
                first = start;
                calls = if batch.pinned && pool > 1 {
                    1
                } else {
                    calls.min(self.kept.len() - first)
                };
            }
            self.lay_turns(start, batch.pinned, calls, &|turn, _| first + turn);
            if !self.policy.resets {
                self.brief.reserve(calls);
                self.fixture_work(setup, &mut |this| {
                    this.brief
                        .extend(this.turns.iter().map(|turn| (this.make)(turn.input)))
                });
            }
            self.window(Shape::Plain, calls as u64, batch.threads, meter);
            self.fixture_work(setup, &mut |this| {
                this.brief.clear();
                if this.policy.resets {
                    this.turns
                        .iter()
                        .for_each(|turn| (this.reset)(&mut this.kept[turn.state], turn.input));
                }
            });
            start = if batch.pinned {
                start
            } else {
                (start + calls) % pool
            };
            left -= calls as u64;
        }
    }

    /// Whether a sequence runs on the kept state. One that calls change for good would differ from the next sequence's.
    fn checks_on_kept(&self) -> bool {
        self.policy.resets
            || self.policy.lifetime() == Lifetime::Run
            || (self.policy.is_long_lived() && self.policy.access == Access::Shared)
    }
}

impl<'i, I: 'static, S: 'i, F: Families + ?Sized> Routine for Lifecycle<'i, I, S, F> {
    fn prepare(&mut self, meter: &dyn Meter) -> Option<u64> {
        if self.keeps_states() {
            let states = self.kept_at(self.inputs.len() - 1) + 1;
            let meter = if self.policy.is_long_lived() && self.policy.is_included() {
                meter
            } else {
                &()
            };
            self.tracker.set_role(Role::Fixture);
            self.kept.reserve(states);
            meter.start();
            self.keep_at_least(states);
            meter.stop(states as u64);
        }
        // A window with no calls says whether its loop would keep outputs.
        self.turns.clear();
        let keeps_outputs = self.window(self.shape(), 0, 1, &());
        let holds_states = self.policy.lifetime() == Lifetime::Iteration
            && self.shape() == Shape::Plain
            && self.style != Style::Manual;
        if keeps_outputs || (holds_states && needs_drop::<S>()) {
            Some(MAX_OWNERS)
        } else {
            holds_states.then(|| (MAX_PLAIN_BYTES / size_of::<S>().max(16) as u64).max(1))
        }
    }

    fn run(&mut self, batch: Batch, meter: &dyn Meter) {
        let setup = if self.policy.is_included() {
            meter
        } else {
            &()
        };
        match self.policy.lifetime() {
            Lifetime::Run | Lifetime::Dataset => {
                let one_state = self.policy.lifetime() == Lifetime::Run;
                self.cycle(batch, meter, &|dataset| if one_state { 0 } else { dataset });
                if self.policy.resets {
                    self.fixture_work(&(), &mut |this| {
                        this.kept
                            .iter_mut()
                            .zip(&this.inputs)
                            .for_each(|(state, input)| (this.reset)(state, input));
                    });
                }
            }
            Lifetime::Batch => self.run_on_one(batch, meter, setup),
            // A manual function is called once for all of a chunk's iterations.
            Lifetime::Iteration if self.style == Style::Manual => {
                for done in (0..batch.calls).step_by(batch.chunk.try_into().unwrap_or(usize::MAX)) {
                    self.run_on_one(
                        Batch {
                            calls: batch.chunk.min(batch.calls - done),
                            ..batch
                        },
                        meter,
                        setup,
                    );
                }
            }
            Lifetime::Iteration if self.shape() == Shape::Plain => {
                self.run_on_fresh(batch, meter, setup)
            }
            Lifetime::Iteration => self.cycle(batch, meter, &|dataset| dataset),
        }
    }

    fn release(&mut self) {
        self.fixture_work(&(), &mut |this| this.kept.clear());
    }
}

impl<'i, I: 'static, S: 'i, F: Families + ?Sized> Bound<F> for Lifecycle<'i, I, S, F> {
    fn begin(&mut self, dataset: usize) {
        if !self.checks_on_kept() {
            self.fixture_work(&(), &mut |this| {
                this.brief.push((this.make)(this.inputs[dataset]))
            });
        }
    }

    fn step(&mut self, dataset: usize, give: Give<'_, F>) {
        if self.brief.is_empty() {
            // The previous step consumed it.
            self.begin(dataset);
        }
        self.tracker.set_role(Role::Implementation);
        let held = if self.checks_on_kept() {
            Held {
                at: self.kept_at(dataset),
                states: &mut self.kept,
            }
        } else {
            Held {
                at: 0,
                states: &mut self.brief,
            }
        };
        (self.lend)(held, self.inputs[dataset], give);
    }

    fn end(&mut self, dataset: usize) {
        let at = self.kept_at(dataset);
        self.fixture_work(&(), &mut |this| {
            if this.policy.resets {
                (this.reset)(&mut this.kept[at], this.inputs[dataset])
            } else {
                this.brief.clear()
            }
        });
    }
}
