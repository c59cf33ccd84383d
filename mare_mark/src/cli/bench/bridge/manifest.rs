//! Makes the manifest of an executable that describes its cases itself.

use crate::cli::bench::origin::Origin;
use crate::model::CasePlan;
use crate::runner::wire::Manifest;

pub(super) fn manifest(origin: &Origin, cases: Vec<CasePlan>) -> Manifest {
    Manifest {
        suite: origin.suite(),
        build: origin.build(),
        cases,
        ..Manifest::default()
    }
}
