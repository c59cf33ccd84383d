//! Makes, resets and drops an implementation's states around its timed calls, as its fixture says.
//!
//! In the table, P is making a state, X is a call, and R is resetting or dropping a state. Brackets
//! enclose what is timed. The columns are the two values of the fixture's `timing`.
//!
//! | Lifetime of a state | Setup excluded | Setup included |
//! | --- | --- | --- |
//! | run, dataset | P once, then `[n·X]` | the same, and P is timed separately |
//! | batch | P `[n·X]` R | `[P n·X R]` |
//! | iteration | n·P `[n·X]` n·R, in chunks | `[n·(P X R)]` |
//!
//! A fixture with `reset` makes each state once, ahead of its first use, and has no other P. A
//! function without a fixture also has a state: its copy of the input, or else `()`.

use super::binding::{Binding, CallStyle};
use super::family::ResultFamily;
use super::meter::Meter;
use super::result::ResultSink;
use super::routine::{Batch, CheckableRoutine, Routine};
use super::tracker::PositionTracker;
use super::window::{CallArgs, LoopKind, StateSlot, Window};
use crate::fixture::{Access, Lifetime, SetupPolicy};
use crate::model::Role;
use std::mem::needs_drop;

/// The maximum number of live states or outputs that need dropping. Each might hold a file open, so
/// this is half of the smallest common limit on open files.
const MAX_LIVE_DROPPABLE: u64 = 128;
/// The maximum total size of live states that need no dropping, so that they fit in the L1 cache.
const MAX_PLAIN_STATE_BYTES: u64 = 16 * 1024;
/// The list of call arguments is repeated to at least this length, so that a timed loop seldom has
/// to wrap around, even for a pool of one.
const MIN_CALL_ARGS: usize = 256;

type ResetFn<'i, I, S> = Box<dyn Fn(&mut S, &'i I) + 'i>;
/// Runs one of the window's loops, and returns whether that loop keeps outputs.
type TimedLoopFn<'i, I, S> = Box<dyn Fn(Window<'_, 'i, I, S>) -> bool + 'i>;
/// Makes one call, and lends its result to the sink.
type CallOnceFn<'i, I, S, F> = Box<dyn Fn(StateSlot<'_, S>, &'i I, ResultSink<'_, F>) + 'i>;

/// One implementation bound to one pool, with its states. Its inputs have the type `I`, its states
/// the type `S`, and its results a type of the family `F`.
pub struct Lifecycle<'i, I, S, F: ResultFamily + ?Sized> {
    inputs: Vec<&'i I>,
    policy: SetupPolicy,
    style: CallStyle,
    tracker: &'i PositionTracker,
    make: Box<dyn Fn(&'i I) -> S + 'i>,
    reset: ResetFn<'i, I, S>,
    timed_loop: TimedLoopFn<'i, I, S>,
    call_once: CallOnceFn<'i, I, S, F>,
    /// The states that outlive a batch. State `k` belongs to dataset `k` modulo the pool's size.
    kept_states: Vec<S>,
    /// The states that are dropped after one batch, chunk or sequence.
    temporary_states: Vec<S>,
    /// The arguments for the next window.
    call_args: Vec<CallArgs<'i, I>>,
}

impl<'i, I: 'static, S: 'i, F: ResultFamily + ?Sized> Lifecycle<'i, I, S, F> {
    /// Binds a function to a pool. `make` and `reset` manage its states. The function itself comes
    /// in two forms: `timed_loop` to measure it, and `call_once` to validate it.
    pub fn bind(
        binding: Binding<'i>,
        make: impl Fn(&'i I) -> S + 'i,
        reset: impl Fn(&mut S, &'i I) + 'i,
        timed_loop: impl Fn(Window<'_, 'i, I, S>) -> bool + 'i,
        call_once: impl Fn(StateSlot<'_, S>, &'i I, ResultSink<'_, F>) + 'i,
    ) -> Box<dyn CheckableRoutine<F> + 'i> {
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
            timed_loop: Box::new(timed_loop),
            call_once: Box::new(call_once),
            kept_states: Vec::new(),
            temporary_states: Vec::new(),
            call_args: Vec::new(),
        })
    }

    /// Whether the states are in `kept_states`, as opposed to `temporary_states`.
    fn keeps_states(&self) -> bool {
        self.policy.is_long_lived() || self.policy.resets
    }

    /// Returns the index of a dataset's state in `kept_states`.
    fn kept_index(&self, dataset: usize) -> usize {
        if self.policy.lifetime() == Lifetime::Run {
            0
        } else {
            dataset
        }
    }

    /// Runs `work` under `meter`, and attributes any failure in it to the fixture.
    fn run_fixture(&mut self, meter: &dyn Meter, work: &mut dyn FnMut(&mut Self)) {
        self.tracker.set_role(Role::Fixture);
        meter.start();
        work(self);
        meter.stop(0);
    }

    /// Makes more kept states until there are at least `states` of them.
    fn grow_kept_states(&mut self, states: usize) {
        while self.kept_states.len() < states {
            self.kept_states.push((self.make)(
                self.inputs[self.kept_states.len() % self.inputs.len()],
            ));
        }
    }

    /// Fills `call_args` for `count` calls, starting at the dataset `start`. `state_index` maps the
    /// index of a call and that of its dataset to the index of its state.
    fn fill_call_args(
        &mut self,
        start: usize,
        pinned: bool,
        count: usize,
        state_index: &dyn Fn(usize, usize) -> usize,
    ) {
        self.call_args.clear();
        for call in 0..count {
            let dataset = if pinned { start } else { start + call } % self.inputs.len();
            self.call_args.push(CallArgs {
                state: state_index(call, dataset),
                input: self.inputs[dataset],
            });
        }
    }

    /// Runs the timed loop on `call_args`, and returns whether that loop keeps outputs.
    fn run_window(&mut self, kind: LoopKind, calls: u64, threads: u32, meter: &dyn Meter) -> bool {
        self.tracker.set_role(Role::Implementation);
        let states = if self.keeps_states() {
            &mut self.kept_states
        } else {
            &mut self.temporary_states
        };
        (self.timed_loop)(Window {
            kind,
            states,
            call_args: &self.call_args,
            calls,
            threads,
            meter,
        })
    }

    /// Returns the kind of loop that the setup policy calls for.
    fn loop_kind(&self) -> LoopKind {
        match (self.policy.lifetime(), self.policy.access) {
            (Lifetime::Iteration, _)
                if self.policy.is_included() && self.style == CallStyle::Direct =>
            {
                if self.policy.resets {
                    LoopKind::Reset
                } else {
                    LoopKind::Remade
                }
            }
            (Lifetime::Iteration, _) | (_, Access::Shared) => LoopKind::Plain,
            _ => LoopKind::Reused,
        }
    }

    /// Runs a batch, a chunk at a time, on states that already exist or that the loop itself makes.
    /// `state_index` maps the index of a dataset to that of its state.
    fn run_in_chunks(
        &mut self,
        batch: Batch,
        meter: &dyn Meter,
        state_index: &dyn Fn(usize) -> usize,
    ) {
        let pool_size = if batch.pinned { 1 } else { self.inputs.len() };
        let max_args = if self.style == CallStyle::Manual {
            pool_size
        } else {
            MIN_CALL_ARGS.next_multiple_of(pool_size)
        };
        let (mut start, mut left) = (batch.start, batch.calls);
        while left > 0 {
            let calls = left.min(batch.chunk);
            self.fill_call_args(
                start,
                batch.pinned,
                calls.min(max_args as u64) as usize,
                &|_, dataset| state_index(dataset),
            );
            self.run_window(self.loop_kind(), calls, batch.threads, meter);
            start += (calls % pool_size as u64) as usize;
            left -= calls;
        }
    }

    /// Runs a whole batch on one state, which is either made for it or was reset after its last
    /// use. The meter `setup` measures the fixture's work.
    fn run_on_one_state(&mut self, batch: Batch, meter: &dyn Meter, setup: &dyn Meter) {
        let dataset = batch.start % self.inputs.len();
        let input = self.inputs[dataset];
        let index = if self.policy.resets { dataset } else { 0 };
        if !self.policy.resets {
            self.run_fixture(setup, &mut |this| {
                this.temporary_states.push((this.make)(input))
            });
        }
        self.run_in_chunks(
            Batch {
                pinned: true,
                ..batch
            },
            meter,
            &|_| index,
        );
        self.run_fixture(setup, &mut |this| {
            if this.policy.resets {
                (this.reset)(&mut this.kept_states[index], input)
            } else {
                this.temporary_states.clear()
            }
        });
    }

    /// Runs a batch, a chunk at a time, with a separate state for each call. The states are either
    /// made before the chunk or were reset after their last use.
    fn run_on_fresh_states(&mut self, batch: Batch, meter: &dyn Meter, setup: &dyn Meter) {
        let pool_size = self.inputs.len();
        let (mut start, mut left) = (batch.start % pool_size, batch.calls);
        while left > 0 {
            let mut calls = left.min(batch.chunk) as usize;
            let mut first = 0;
            if self.policy.resets {
                // Consecutive kept states belong to consecutive datasets, so a chunk uses a
                // contiguous range of them.
                self.run_fixture(&(), &mut |this| {
                    this.grow_kept_states(calls.next_multiple_of(pool_size))
                });
                first = start;
                calls = if batch.pinned && pool_size > 1 {
                    1
                } else {
                    calls.min(self.kept_states.len() - first)
                };
            }
            self.fill_call_args(start, batch.pinned, calls, &|call, _| first + call);
            if !self.policy.resets {
                self.temporary_states.reserve(calls);
                self.run_fixture(setup, &mut |this| {
                    this.temporary_states
                        .extend(this.call_args.iter().map(|args| (this.make)(args.input)))
                });
            }
            self.run_window(LoopKind::Plain, calls as u64, batch.threads, meter);
            self.run_fixture(setup, &mut |this| {
                this.temporary_states.clear();
                if this.policy.resets {
                    this.call_args.iter().for_each(|args| {
                        (this.reset)(&mut this.kept_states[args.state], args.input)
                    });
                }
            });
            start = if batch.pinned {
                start
            } else {
                (start + calls) % pool_size
            };
            left -= calls as u64;
        }
    }

    /// Whether validation uses the kept state instead of a temporary one. It avoids a per-dataset
    /// state that calls change and nothing resets, because each sequence would then start from a
    /// different state.
    fn validates_on_kept_state(&self) -> bool {
        self.policy.resets
            || self.policy.lifetime() == Lifetime::Run
            || (self.policy.is_long_lived() && self.policy.access == Access::Shared)
    }
}

impl<'i, I: 'static, S: 'i, F: ResultFamily + ?Sized> Routine for Lifecycle<'i, I, S, F> {
    fn prepare(&mut self, meter: &dyn Meter) -> Option<u64> {
        if self.keeps_states() {
            let states = self.kept_index(self.inputs.len() - 1) + 1;
            let meter = if self.policy.is_long_lived() && self.policy.is_included() {
                meter
            } else {
                &()
            };
            self.tracker.set_role(Role::Fixture);
            self.kept_states.reserve(states);
            meter.start();
            self.grow_kept_states(states);
            meter.stop(states as u64);
        }
        // Run a window with no calls, only to learn whether the loop keeps outputs.
        self.call_args.clear();
        let keeps_outputs = self.run_window(self.loop_kind(), 0, 1, &());
        let holds_states = self.policy.lifetime() == Lifetime::Iteration
            && self.loop_kind() == LoopKind::Plain
            && self.style != CallStyle::Manual;
        if keeps_outputs || (holds_states && needs_drop::<S>()) {
            Some(MAX_LIVE_DROPPABLE)
        } else {
            holds_states.then(|| (MAX_PLAIN_STATE_BYTES / size_of::<S>().max(16) as u64).max(1))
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
                self.run_in_chunks(batch, meter, &|dataset| if one_state { 0 } else { dataset });
                if self.policy.resets {
                    self.run_fixture(&(), &mut |this| {
                        this.kept_states
                            .iter_mut()
                            .zip(&this.inputs)
                            .for_each(|(state, input)| (this.reset)(state, input));
                    });
                }
            }
            Lifetime::Batch => self.run_on_one_state(batch, meter, setup),
            // A `manual` function is called once for all the iterations of a chunk, so they share a
            // state.
            Lifetime::Iteration if self.style == CallStyle::Manual => {
                for done in (0..batch.calls).step_by(batch.chunk.try_into().unwrap_or(usize::MAX)) {
                    self.run_on_one_state(
                        Batch {
                            calls: batch.chunk.min(batch.calls - done),
                            ..batch
                        },
                        meter,
                        setup,
                    );
                }
            }
            Lifetime::Iteration if self.loop_kind() == LoopKind::Plain => {
                self.run_on_fresh_states(batch, meter, setup)
            }
            Lifetime::Iteration => self.run_in_chunks(batch, meter, &|dataset| dataset),
        }
    }

    fn release(&mut self) {
        self.run_fixture(&(), &mut |this| this.kept_states.clear());
    }
}

impl<'i, I: 'static, S: 'i, F: ResultFamily + ?Sized> CheckableRoutine<F>
    for Lifecycle<'i, I, S, F>
{
    fn begin_sequence(&mut self, dataset: usize) {
        if !self.validates_on_kept_state() {
            self.run_fixture(&(), &mut |this| {
                this.temporary_states
                    .push((this.make)(this.inputs[dataset]))
            });
        }
    }

    fn step(&mut self, dataset: usize, sink: ResultSink<'_, F>) {
        if self.temporary_states.is_empty() {
            // The previous step may have consumed the state.
            self.begin_sequence(dataset);
        }
        self.tracker.set_role(Role::Implementation);
        let slot = if self.validates_on_kept_state() {
            StateSlot {
                index: self.kept_index(dataset),
                states: &mut self.kept_states,
            }
        } else {
            StateSlot {
                index: 0,
                states: &mut self.temporary_states,
            }
        };
        (self.call_once)(slot, self.inputs[dataset], sink);
    }

    fn end_sequence(&mut self, dataset: usize) {
        let index = self.kept_index(dataset);
        self.run_fixture(&(), &mut |this| {
            if this.policy.resets {
                (this.reset)(&mut this.kept_states[index], this.inputs[dataset])
            } else {
                this.temporary_states.clear()
            }
        });
    }
}
