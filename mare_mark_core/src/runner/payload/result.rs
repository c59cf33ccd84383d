//! Passes the result of a call to the code that validates it.
//!
//! A result may borrow from the call's input and state, so it is never stored. It is lent to a
//! callback instead.

use super::family::{ResultFamily, ResultType};
use super::fault::Fault;
use crate::model::{ExecutionOutcome, OutcomeKind};

/// What an [`ExecutionOutcome`] reports apart from its value. A failure is a [`Fault`] instead.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum OutcomeDetail {
    /// The call returned a plain value.
    None,
    /// The call returned a value and raised these flags, which are sorted and distinct.
    Flags(Vec<String>),
    /// The call ended in this trap, and has no value.
    Trap(String),
    /// The call does not support its input, for this reason, and has no value.
    Unsupported(String),
    /// The call returned a value that may differ from the others', for this reason.
    ExpectedDifference(String),
}

impl OutcomeDetail {
    pub fn kind(&self) -> OutcomeKind {
        match self {
            Self::None => OutcomeKind::Value,
            Self::Flags(_) => OutcomeKind::RaisedFlags,
            Self::Trap(_) => OutcomeKind::Trapped,
            Self::Unsupported(_) => OutcomeKind::Unsupported,
            Self::ExpectedDifference(_) => OutcomeKind::ExpectedDifference,
        }
    }

    /// Whether two calls raised the same flags or ended in the same trap, or neither did either.
    pub fn has_same_flags_and_trap(&self, other: &Self) -> bool {
        let is_compared = |detail: &Self| matches!(detail, Self::Flags(_) | Self::Trap(_));
        self == other || !(is_compared(self) || is_compared(other))
    }
}

/// The result of one call, borrowed for `'r`. The result itself borrows for `'a`.
pub(super) struct BorrowedResult<'r, 'a, F: ResultFamily + ?Sized> {
    /// `None` if the call has no value that the case can inspect.
    pub value: Option<&'r ResultType<'a, F>>,
    pub detail: OutcomeDetail,
    /// Whether the function returned `Result::Err`.
    pub is_err: bool,
}

/// The receiver of one call's result. The function's adapter records how the call ended, and then
/// calls [`lend`](Self::lend) exactly once.
pub struct ResultSink<'s, F: ResultFamily + ?Sized> {
    receive: &'s mut dyn FnMut(BorrowedResult<'_, '_, F>),
    detail: OutcomeDetail,
    is_err: bool,
}

impl<'s, F: ResultFamily + ?Sized> ResultSink<'s, F> {
    pub(super) fn new(receive: &'s mut dyn FnMut(BorrowedResult<'_, '_, F>)) -> Self {
        Self {
            receive,
            detail: OutcomeDetail::None,
            is_err: false,
        }
    }

    /// Records whether the function returned `Err`.
    pub fn set_is_err(&mut self, is_err: bool) {
        self.is_err = is_err;
    }

    /// Records what `outcome` reports, and returns its value if it has one.
    pub fn unpack<T>(&mut self, outcome: ExecutionOutcome<T>) -> Option<T> {
        let value;
        (value, self.detail) = split_outcome(outcome);
        value
    }

    /// Lends the result to the receiver.
    pub fn lend<'a>(self, value: Option<&ResultType<'a, F>>) {
        (self.receive)(BorrowedResult::<'_, 'a, F> {
            value,
            detail: self.detail,
            is_err: self.is_err,
        });
    }
}

/// Splits an outcome into its value and the rest. If it reports a failure, this raises a [`Fault`].
fn split_outcome<T>(outcome: ExecutionOutcome<T>) -> (Option<T>, OutcomeDetail) {
    match outcome {
        ExecutionOutcome::Value(value) => (Some(value), OutcomeDetail::None),
        ExecutionOutcome::RaisedFlags(value, flags) if flags.is_empty() => {
            (Some(value), OutcomeDetail::None)
        }
        ExecutionOutcome::RaisedFlags(value, mut flags) => {
            flags.sort_unstable();
            flags.dedup();
            (Some(value), OutcomeDetail::Flags(flags))
        }
        ExecutionOutcome::ExpectedDifference(value, reason) => {
            (Some(value), OutcomeDetail::ExpectedDifference(reason))
        }
        ExecutionOutcome::Trapped(trap) => (None, OutcomeDetail::Trap(trap)),
        ExecutionOutcome::Unsupported(reason) => (None, OutcomeDetail::Unsupported(reason)),
        ExecutionOutcome::ParseFailure(why) => raise(
            OutcomeKind::ParseFailure,
            "undecodable",
            format!("gave output that cannot be decoded: {why}"),
        ),
        ExecutionOutcome::Aborted(why) => {
            raise(OutcomeKind::Aborted, "aborted", format!("aborted: {why}"))
        }
        ExecutionOutcome::Timeout => raise(
            OutcomeKind::Timeout,
            "timeout",
            "reported a timeout".to_owned(),
        ),
    }
}

fn raise(kind: OutcomeKind, site: &str, cause: String) -> ! {
    let mut fault = Fault::new(kind, cause);
    fault.site = site.to_owned();
    fault.raise()
}

/// Returns `outcome` if its call did the work, and raises a fault if it did not.
///
/// The timed loops use this, so that a call that gave up is not mistaken for a fast one.
#[inline]
pub fn require_completed<T>(outcome: ExecutionOutcome<T>) -> ExecutionOutcome<T> {
    #[cold]
    fn raise_incomplete<T>(outcome: ExecutionOutcome<T>) -> ! {
        let reason = if let (_, OutcomeDetail::Unsupported(reason)) = split_outcome(outcome) {
            reason
        } else {
            String::new()
        };
        Fault::new(OutcomeKind::Unsupported, reason).raise()
    }
    use ExecutionOutcome::{ExpectedDifference, RaisedFlags, Trapped, Value};
    if matches!(
        outcome,
        Value(_) | RaisedFlags(..) | Trapped(_) | ExpectedDifference(..)
    ) {
        outcome
    } else {
        raise_incomplete(outcome)
    }
}
