//! The interface through which a worker calls a job's participants, whatever their result type.
//!
//! A participant is identified by its index in the job. The oracle, if it takes part, comes last.

use super::position::Position;
use super::result::OutcomeDetail;
use super::routine::Routine;
use super::runtime::RuntimeHandle;
use super::tracker::PositionTracker;
use crate::model::{Fingerprint, Role};
use crate::runner::clock::Clock;
use std::any::Any;
use std::cell::Cell;

/// An implementation or an oracle that takes part in a job.
#[derive(Clone, Copy)]
pub(crate) struct Participant<'s> {
    pub name: &'s str,
    pub is_oracle: bool,
    /// The reason why its results are not checked, if they are not.
    pub unchecked_reason: Option<&'static str>,
    /// Its own async runtime, if it does not share the case's.
    pub runtime: Option<&'s RuntimeHandle>,
}

/// What validation observed of one call.
pub(crate) struct ObservedCall {
    pub participant: usize,
    pub detail: OutcomeDetail,
    /// Whether the function returned `Result::Err`.
    pub is_err: bool,
    /// The equivalence class of the result: calls of one step have the same class if their results
    /// are equal. The first class is 0. It is `None` if the call has nothing to compare.
    pub class: Option<usize>,
    /// Whether the result passed the case's `check`, if that was applied.
    pub passed_check: Option<bool>,
    pub fingerprint: Option<Fingerprint>,
    /// The `Debug` text of the result. It is kept only if the result failed the `check`, or if it
    /// is the first of its class in a step that has several classes.
    pub text: Option<String>,
    /// The duration of the call in nanoseconds.
    pub call_ns: u64,
}

/// The context of one validation step, in which some participants each make a call on one dataset.
pub(crate) struct StepContext<'c> {
    /// The index of the dataset in the pool.
    pub dataset: usize,
    /// The index of the step in its sequence.
    pub step: u32,
    pub input: &'c dyn Any,
    /// The index of one of the case's relations, to test that in place of equality.
    pub relation: Option<usize>,
    pub fingerprint_results: bool,
    pub tracker: &'c PositionTracker,
    pub clock: &'c dyn Clock,
    /// This is set once the type of the results turns out to offer no way to compare them.
    pub incomparable: Cell<bool>,
}

impl StepContext<'_> {
    /// Tells the tracker whose code is about to run.
    pub(super) fn set_position(&self, role: Role, participant: usize) {
        self.tracker.set(Position {
            step: self.step,
            ..Position::new(role, participant, self.dataset)
        });
    }
}

/// The participants of a job, bound to one pool, with the type of their results erased.
pub(crate) trait ParticipantSet<'s> {
    fn participants(&self) -> &[Participant<'s>];

    /// Calls `work` with a participant's routine, inside that participant's runtime.
    fn with_routine(&mut self, participant: usize, work: &mut dyn FnMut(&mut dyn Routine));

    /// Gets a state ready for a sequence of calls, for each of `participants`.
    fn begin_sequences(&mut self, participants: &[usize], context: &StepContext<'_>);

    /// Makes the next call of each of `participants`, in that order, and compares their results.
    fn step(&mut self, participants: &[usize], context: &StepContext<'_>) -> Vec<ObservedCall>;

    /// Resets or drops the states that [`begin_sequences`](Self::begin_sequences) got ready.
    fn end_sequences(&mut self, participants: &[usize], context: &StepContext<'_>);
}
