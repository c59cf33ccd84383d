//! What a call can end in, besides a plain value.

use serde::{Deserialize, Serialize};

/// How a call ended. An implementation that returns this in place of its result `T` can report more than a value.
///
/// ```
/// use mare_mark::ExecutionOutcome;
///
/// #[mare_mark::case(scales = [7, 1 << 40])]
/// fn narrow(n: u64) -> ExecutionOutcome<u32> {
///     match u32::try_from(n) {
///         Ok(n) => ExecutionOutcome::Value(n.count_ones()),
///         Err(_) => ExecutionOutcome::unsupported("needs more than 32 bits"),
///     }
/// }
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ExecutionOutcome<T> {
    /// An ordinary result.
    Value(T),
    /// A result, with flags such as `inexact`. It equals another only if the flags do too.
    RaisedFlags(T, Vec<String>),
    /// A refusal, such as `division by zero`. It equals only the same trap.
    Trapped(String),
    /// This implementation cannot run on this machine or this input, for this reason. It gets no time.
    Unsupported(String),
    /// A result that may differ from the others', for this reason. Where it does, it is timed but not ranked.
    ExpectedDifference(T, String),
    /// Output that could not be decoded, for this reason. The benchmark fails.
    ParseFailure(String),
    /// Something that the implementation relies on died, for this reason. The benchmark fails.
    Aborted(String),
    /// Something that the implementation relies on did not answer in time. The benchmark fails.
    Timeout,
}

impl<T> ExecutionOutcome<T> {
    /// [`Unsupported`](Self::Unsupported), from any text.
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported(reason.into())
    }

    /// [`Trapped`](Self::Trapped), from any text.
    pub fn trapped(trap: impl Into<String>) -> Self {
        Self::Trapped(trap.into())
    }

    /// [`ExpectedDifference`](Self::ExpectedDifference), from any text.
    pub fn expected_difference(value: T, reason: impl Into<String>) -> Self {
        Self::ExpectedDifference(value, reason.into())
    }

    /// [`RaisedFlags`](Self::RaisedFlags), from any texts.
    pub fn flagged(value: T, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::RaisedFlags(value, flags.into_iter().map(Into::into).collect())
    }
}

/// The kind of an [`ExecutionOutcome`], as a record names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutcomeKind {
    /// An ordinary result.
    Value,
    /// A result with flags.
    RaisedFlags,
    /// A trap.
    Trapped,
    /// No result on this machine or input.
    Unsupported,
    /// A result that may differ.
    ExpectedDifference,
    /// Output that could not be decoded.
    ParseFailure,
    /// A panic, a signal or an exit.
    Aborted,
    /// No answer in time.
    Timeout,
    /// A kind from another producer or a later version.
    #[serde(other)]
    Other,
}

/// The part that a piece of user code plays.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// What a worker does before it serves: `init`, and evaluating scales.
    Startup,
    /// The generator, or what describes its input: a fingerprint, a shrinker, `bytes` or `elements`.
    Generator,
    /// An implementation's fixture, or the copy of its input.
    Fixture,
    /// The reference oracle.
    Oracle,
    /// `compare`, `check` or a relation, at work on an implementation's result.
    Check,
    /// An implementation.
    #[default]
    #[serde(other)]
    Implementation,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Startup => "start-up",
            Self::Generator => "generator",
            Self::Fixture => "fixture",
            Self::Oracle => "oracle",
            Self::Check => "check",
            Self::Implementation => "implementation",
        })
    }
}
