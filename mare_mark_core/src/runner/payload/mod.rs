//! Calls the user's code: in timed loops to measure it, and one call at a time to check it.
//!
//! The layers keep the code that a bench crate must compile small. Only the loops of a [`Window`]
//! are compiled for each benchmarked function. [`Lifecycle`] is compiled once for each type of
//! state, and the code that compares results once for each type of result. The rest of the harness
//! reaches a payload through the trait objects [`Routine`] and [`ParticipantSet`].

mod allocator;
mod binding;
mod erased;
mod family;
mod fault;
mod lifecycle;
mod meter;
mod participants;
mod position;
mod result;
mod result_ops;
mod routine;
mod runtime;
mod stalls;
mod threads;
mod tracker;
mod typed_participants;
mod window;

pub use allocator::CountingAllocator;
pub use binding::Binding;
pub use erased::Render;
pub use family::{DynamicResult, NoResult, OwnedResult, ResultFamily, ResultType};
pub use lifecycle::Lifecycle;
pub use meter::Meter;
pub use result::{ResultSink, require_completed};
pub use result_ops::ResultOps;
pub use routine::{Batch, CheckableRoutine, Routine};
pub use runtime::{AsyncRuntime, Entered, block_on, set_default_runtime};
pub use threads::{MultiThreaded, SingleThreaded};
pub use window::{StateSlot, Window};

pub(crate) use allocator::AllocationMeter;
pub(crate) use binding::{BorrowCandidate, CallStyle};
pub(crate) use erased::{downcast, render_bounded};
pub(crate) use fault::Fault;
pub(crate) use meter::{LapMeter, Sampler, Stacks, Stopwatch, Synchronized};
pub(crate) use participants::{ObservedCall, Participant, ParticipantSet, StepContext};
pub(crate) use position::Position;
pub(crate) use result::OutcomeDetail;
pub(crate) use runtime::{RuntimeFactory, RuntimeHandle};
pub(crate) use stalls::{StallDetector, StallMeter};
pub(crate) use tracker::{Activity, Host, NoHost, PositionTracker};
pub(crate) use typed_participants::TypedParticipants;
pub(crate) use window::empty_loop;
