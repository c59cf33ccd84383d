//! The reasons for which a candidate space is rejected before its search starts.

use std::fmt;

/// Why a search cannot start.
#[derive(Debug, Clone)]
pub(crate) enum TuneError {
    /// The space lists no candidates, or its constraints reject all of them.
    NoCandidates,
    /// The space lists more candidates than the limit.
    TooManyCandidates,
    /// Two candidates have this id.
    DuplicateId(String),
    /// The holdout names a scale that the case does not have.
    UnknownScale {
        /// The scale that the holdout names.
        scale: String,
        /// The scales of the case.
        scales: Vec<String>,
    },
    /// The budget, objective or holdout breaks this rule.
    Setting(&'static str),
}

impl fmt::Display for TuneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCandidates => f.write_str("there is no candidate that meets the constraints"),
            Self::TooManyCandidates => f.write_str(
                "a space may list at most 100,000 candidates, counted before its constraints",
            ),
            Self::DuplicateId(id) => write!(f, "two candidates have the id {id:?}"),
            Self::UnknownScale { scale, scales } => write!(
                f,
                "the holdout names the scale {scale:?}, but the case's scales are {scales:?}"
            ),
            Self::Setting(rule) => f.write_str(rule),
        }
    }
}

impl std::error::Error for TuneError {}
