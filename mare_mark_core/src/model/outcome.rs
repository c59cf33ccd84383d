//! The ways in which a call can end, and the roles of the user code that can fail.

use serde::{Deserialize, Serialize};

/// How a call ended. An implementation can return this in place of its result `T`, to report more
/// than a value.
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
    /// A result with flags, such as `inexact`. It equals another result only if the flags are equal
    /// too.
    RaisedFlags(T, Vec<String>),
    /// A refusal to give a result, such as `division by zero`. It equals only the same trap.
    Trapped(String),
    /// The implementation cannot run on this machine or this input, for the given reason. It is not
    /// timed.
    Unsupported(String),
    /// A result that may differ from those of the other implementations, for the given reason. If
    /// it does differ, the implementation is timed but not ranked.
    ExpectedDifference(T, String),
    /// The output could not be decoded, for the given reason. The benchmark fails.
    ParseFailure(String),
    /// Something that the implementation relies on died, for the given reason. The benchmark fails.
    Aborted(String),
    /// Something that the implementation relies on did not answer in time. The benchmark fails.
    Timeout,
}

impl<T> ExecutionOutcome<T> {
    /// Creates [`Unsupported`](Self::Unsupported) from any kind of string.
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported(reason.into())
    }

    /// Creates [`Trapped`](Self::Trapped) from any kind of string.
    pub fn trapped(trap: impl Into<String>) -> Self {
        Self::Trapped(trap.into())
    }

    /// Creates [`ExpectedDifference`](Self::ExpectedDifference) from a value and any kind of
    /// string.
    pub fn expected_difference(value: T, reason: impl Into<String>) -> Self {
        Self::ExpectedDifference(value, reason.into())
    }

    /// Creates [`RaisedFlags`](Self::RaisedFlags) from a value and any kind of strings.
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
    /// A refusal to give a result.
    Trapped,
    /// No result on this machine or input.
    Unsupported,
    /// A result that may differ from those of the other implementations.
    ExpectedDifference,
    /// Output that could not be decoded.
    ParseFailure,
    /// A panic, a signal or an exit.
    Aborted,
    /// No answer in time.
    Timeout,
    /// A kind that was written by another producer, or by a later version of this crate.
    #[serde(other)]
    Other,
}

/// The role of a piece of user code. A failure is attributed to one of these.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// The code that a worker runs before it takes requests: `init`, and the expressions for
    /// scales.
    Startup,
    /// The generator, or code that describes its input: a fingerprint, a shrinker, `bytes` or
    /// `elements`.
    Generator,
    /// An implementation's fixture, or the copying of its input.
    Fixture,
    /// The reference oracle.
    Oracle,
    /// `compare`, `check` or a relation, while it examines an implementation's result.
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
