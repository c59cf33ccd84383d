//! Calling user code: the timed loops, the states that they run on, and the results that they lend out.
//!
//! Only a [`Window`]'s loops are compiled for each function. [`Lifecycle`] is compiled for each type of state, and
//! everything above it reaches a payload through [`Routine`].

mod allocator;
mod asynchronous;
mod contention;
mod lifecycle;
mod meter;
mod position;
mod result;
mod window;

pub use allocator::CountingAllocator;
pub use asynchronous::{IntoRuntime, block_on};
pub use contention::{Solo, Threaded};
pub use lifecycle::{Binding, Held, Lifecycle};
pub use meter::Meter;
pub use result::{Dynamic, Families, Give, Nothing, Of, Owned, settle};
pub use window::Window;

pub(crate) use allocator::AllocationMeter;
pub(crate) use asynchronous::{RuntimeFactory, RuntimeHandle};
pub(crate) use lifecycle::Style;
pub(crate) use meter::{LapMeter, Stopwatch, Synchronized};
pub(crate) use position::{Fault, Host, NoHost, Position, PositionTracker};
pub(crate) use result::{Lent, Remark};
pub(crate) use window::empty_loop;

/// A run of calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Batch {
    /// Where in the pool the first call's input is.
    pub start: usize,
    /// Whether every call takes that input, instead of cycling through the pool.
    pub pinned: bool,
    /// How many calls.
    pub calls: u64,
    /// The most calls between two readings of the clock.
    pub chunk: u64,
    /// How many threads call at once.
    pub threads: u32,
}

/// One implementation on one pool, as far as timing it goes.
pub trait Routine {
    /// Makes the states that outlive a batch, on `meter` if their setup is included. Returns how many calls may hold
    /// their inputs or outputs at once, where they hold any.
    fn prepare(&mut self, meter: &dyn Meter) -> Option<u64>;

    /// Makes the calls, with `meter` running around exactly what is on the clock.
    fn run(&mut self, batch: Batch, meter: &dyn Meter);

    /// Drops its states.
    fn release(&mut self);
}

/// A routine whose results, of the family `F`, can be looked at.
pub trait Bound<F: Families + ?Sized>: Routine {
    /// Starts a sequence of calls on one state.
    fn begin(&mut self, dataset: usize);

    /// Makes the next call of the sequence, and lends out its result.
    fn step(&mut self, dataset: usize, give: Give<'_, F>);

    /// Ends the sequence.
    fn end(&mut self, dataset: usize);
}
