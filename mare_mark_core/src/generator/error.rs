//! The error for a value that cannot be fingerprinted.

use std::fmt::{self, Display};

/// A value has no canonical fingerprint, because its own `Serialize` implementation failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FingerprintError(Box<str>);

impl Display for FingerprintError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = &self.0;
        write!(
            f,
            "the value cannot be serialised for its fingerprint: {cause}"
        )
    }
}

impl std::error::Error for FingerprintError {}

impl serde::ser::Error for FingerprintError {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string().into())
    }
}
