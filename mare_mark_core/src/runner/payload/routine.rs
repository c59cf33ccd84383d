//! The traits through which the harness calls one implementation without knowing its types.

use super::family::ResultFamily;
use super::meter::Meter;
use super::result::ResultSink;

/// Consecutive calls that are timed together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Batch {
    /// The index in the pool of the first call's input.
    pub start: usize,
    /// Whether every call takes that same input, instead of cycling through the pool.
    pub pinned: bool,
    /// The number of calls.
    pub calls: u64,
    /// The maximum number of calls between one start and one stop of the meter.
    pub chunk: u64,
    /// The number of threads that call at once.
    pub threads: u32,
}

/// One implementation, bound to one pool of inputs and ready to be timed.
pub trait Routine {
    /// Makes the states that outlive a batch. If the fixture's setup is included in the timing,
    /// `meter` measures it.
    ///
    /// Returns the maximum number of calls whose inputs or outputs may be alive at once, or `None`
    /// if the timed loop holds on to neither.
    fn prepare(&mut self, meter: &dyn Meter) -> Option<u64>;

    /// Makes the calls of a batch. `meter` is started and stopped around exactly the timed work.
    fn run(&mut self, batch: Batch, meter: &dyn Meter);

    /// Drops the states that [`prepare`](Self::prepare) made.
    fn release(&mut self);
}

/// A routine that can also be called once at a time, so that its results can be validated.
///
/// A *sequence* is one or more calls on the same state, each of which is a *step*. `dataset` is an
/// index into the pool.
pub trait CheckableRoutine<F: ResultFamily + ?Sized>: Routine {
    /// Gets a state ready for a sequence.
    fn begin_sequence(&mut self, dataset: usize);

    /// Makes the next call of the sequence, and lends its result to `sink`.
    fn step(&mut self, dataset: usize, sink: ResultSink<'_, F>);

    /// Resets or drops the state of the sequence.
    fn end_sequence(&mut self, dataset: usize);
}
