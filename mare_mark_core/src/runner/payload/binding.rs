//! The arguments from which a function's adapter makes a [`Routine`](super::Routine).

use super::tracker::PositionTracker;
use crate::fixture::SetupPolicy;
use std::any::Any;

/// A pool of inputs, and the settings with which one implementation is to run on it.
pub struct Binding<'i> {
    pub(crate) inputs: Vec<&'i dyn Any>,
    pub(crate) policy: SetupPolicy,
    pub(crate) style: CallStyle,
    pub(crate) tracker: &'i PositionTracker,
    /// In a tuned case, the data that identifies this implementation's candidate.
    pub(crate) candidate: Option<&'i dyn Any>,
}

/// How a function is called, which decides the timed loops that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CallStyle {
    /// An ordinary function. It can have every kind of loop.
    Direct,
    /// An `async fn`. It has no loop that makes or resets states. Those steps are synchronous, and
    /// so could not wait for an async fixture from inside the running future.
    Async,
    /// A `manual` function, which runs and times a loop of its own.
    Manual,
}

/// A candidate that can be borrowed as `P`, the type to which its function takes a reference.
pub(crate) trait BorrowCandidate<P: ?Sized> {
    fn borrow_candidate(&self) -> &P;
}

impl<'i> Binding<'i> {
    /// Returns the candidate's data, which must have the type `T`.
    pub(crate) fn candidate_data<T: 'static>(&self) -> &'i T {
        self.candidate
            .and_then(<dyn Any>::downcast_ref)
            .expect("only an entered candidate is bound")
    }

    /// Returns the candidate that a function with `#[case(candidates = …)]` is to be called with.
    pub fn candidate<P: ?Sized + 'static>(&self) -> &'i P {
        self.candidate_data::<Box<dyn BorrowCandidate<P>>>()
            .borrow_candidate()
    }
}
