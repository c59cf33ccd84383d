//! Lending out a call's result, which may borrow from its input and its state.

use super::Fault;
use crate::model::{ExecutionOutcome, OutcomeKind};
use std::any::Any;
use std::marker::PhantomData;

/// A result type for the lifetime `'a`.
///
/// A family is spelled `fn(&()) -> PhantomData<R>`: the compiler then ties every elided lifetime of `R` to the
/// argument, even one that the user's signature does not show.
pub trait Family<'a> {
    /// The result type.
    type Result: ?Sized;
}

// Going through `F::Output`, and not `R`, lets the compiler work the type out under a `for<'a>`.
impl<'a, F: FnOnce(&'a ()) -> R, R: Phantom> Family<'a> for F {
    type Result = <F::Output as Phantom>::Of;
}

/// What a `PhantomData` stands for.
pub trait Phantom {
    type Of: ?Sized;
}

impl<R: ?Sized> Phantom for PhantomData<R> {
    type Of = R;
}

/// A result type for every lifetime.
pub trait Families: for<'a> Family<'a> + 'static {}

impl<F: for<'a> Family<'a> + 'static> Families for F {}

/// The result type of the family `F` that borrows for `'a`.
pub type Of<'a, F> = <F as Family<'a>>::Result;

/// The family of a result that borrows nothing.
pub type Owned<R> = fn(&()) -> PhantomData<R>;

/// The family of a result whose type is inferred, so that joining functions cannot name it.
pub type Dynamic = Owned<dyn Any>;

/// The result type of a case that has no result.
pub enum Nothing {}

/// What a call said besides its value.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Remark {
    #[default]
    None,
    Flags(Vec<String>),
    Trap(String),
    Unsupported(String),
    MayDiffer(String),
}

impl Remark {
    pub fn kind(&self) -> OutcomeKind {
        match self {
            Self::None => OutcomeKind::Value,
            Self::Flags(_) => OutcomeKind::RaisedFlags,
            Self::Trap(_) => OutcomeKind::Trapped,
            Self::Unsupported(_) => OutcomeKind::Unsupported,
            Self::MayDiffer(_) => OutcomeKind::ExpectedDifference,
        }
    }
}

/// A result on loan.
pub(crate) struct Lent<'r, 'a, F: Families + ?Sized> {
    /// Absent where the call has no result that the case can look at.
    pub value: Option<&'r Of<'a, F>>,
    pub remark: Remark,
    pub is_err: bool,
}

/// Where a call lends its result.
pub struct Give<'g, F: Families + ?Sized> {
    take: &'g mut dyn FnMut(Lent<'_, '_, F>),
    remark: Remark,
    is_err: bool,
}

impl<'g, F: Families + ?Sized> Give<'g, F> {
    pub(crate) fn new(take: &'g mut dyn FnMut(Lent<'_, '_, F>)) -> Self {
        Self {
            take,
            remark: Remark::None,
            is_err: false,
        }
    }

    /// Notes whether the call returned `Err`.
    pub fn note_err(&mut self, is_err: bool) {
        self.is_err = is_err;
    }

    /// Notes what an outcome says, and returns its value if it has one.
    pub fn unwrap<T>(&mut self, outcome: ExecutionOutcome<T>) -> Option<T> {
        let value;
        (value, self.remark) = open(outcome);
        value
    }

    /// Lends the result.
    pub fn lend<'a>(self, value: Option<&Of<'a, F>>) {
        (self.take)(Lent::<'_, 'a, F> {
            value,
            remark: self.remark,
            is_err: self.is_err,
        });
    }
}

/// An outcome's value and remark. One that reports a failure raises it.
fn open<T>(outcome: ExecutionOutcome<T>) -> (Option<T>, Remark) {
    let fail = |kind, site: &str, cause: String| {
        Fault {
            site: site.to_owned(),
            ..Fault::new(kind, cause)
        }
        .raise()
    };
    match outcome {
        ExecutionOutcome::Value(value) => (Some(value), Remark::None),
        ExecutionOutcome::RaisedFlags(value, flags) if flags.is_empty() => {
            (Some(value), Remark::None)
        }
        ExecutionOutcome::RaisedFlags(value, mut flags) => {
            flags.sort_unstable();
            flags.dedup();
            (Some(value), Remark::Flags(flags))
        }
        ExecutionOutcome::ExpectedDifference(value, reason) => {
            (Some(value), Remark::MayDiffer(reason))
        }
        ExecutionOutcome::Trapped(trap) => (None, Remark::Trap(trap)),
        ExecutionOutcome::Unsupported(reason) => (None, Remark::Unsupported(reason)),
        ExecutionOutcome::ParseFailure(why) => fail(
            OutcomeKind::ParseFailure,
            "undecodable",
            format!("gave undecodable output: {why}"),
        ),
        ExecutionOutcome::Aborted(why) => {
            fail(OutcomeKind::Aborted, "aborted", format!("aborted: {why}"))
        }
        ExecutionOutcome::Timeout => fail(
            OutcomeKind::Timeout,
            "timeout",
            "reported a timeout".to_owned(),
        ),
    }
}

/// An outcome in a timed loop, where one that did not do the work must not pass for a fast call.
#[inline]
pub fn settle<T>(outcome: ExecutionOutcome<T>) -> ExecutionOutcome<T> {
    #[cold]
    fn refuse<T>(outcome: ExecutionOutcome<T>) -> ! {
        let reason = if let (_, Remark::Unsupported(reason)) = open(outcome) {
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
        refuse(outcome)
    }
}
