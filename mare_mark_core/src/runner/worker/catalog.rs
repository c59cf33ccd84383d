//! The interface through which a worker finds the cases of its executable.

use crate::runner::spec::CaseSpec;
use crate::runner::wire::Manifest;

/// The cases that a worker can run.
pub(crate) trait Catalog {
    /// Describes all the cases.
    fn manifest(&self) -> Manifest;

    /// Returns the id of the suite, and the case with the given id. This first does any setup that
    /// must happen once in each worker, such as the user's `init`.
    fn case(&self, id: &str) -> Option<(String, CaseSpec)>;
}
