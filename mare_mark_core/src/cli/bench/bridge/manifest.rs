//! Makes the manifest of an executable that describes its cases itself.

use crate::cli::bench::origin::Origin;
use crate::model::CasePlan;
use crate::runner::wire::{MainProfile, Manifest};

/// What an executable's `main` declares, and what it takes to run it.
#[derive(Debug, Default)]
pub struct Description {
    /// The cases, all of them isolated.
    pub cases: Vec<CasePlan>,
    /// The costs and needs of `main`.
    pub main: MainProfile,
}

impl Description {
    pub(super) fn into_manifest(self, origin: &Origin) -> Manifest {
        Manifest {
            suite: origin.suite(),
            build: origin.build(),
            cases: self.cases,
            main: Some(self.main),
            ..Manifest::default()
        }
    }
}
