//! The user's benchmarks, as a supervisor lists them and as a worker finds one.

use super::Origin;
use crate::model::{OutcomeKind, Problems};
use crate::runner::payload::Fault;
use crate::runner::spec::{BenchSpec, CaseSpec};
use crate::runner::wire::Manifest;
use crate::runner::worker::Catalog;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// What `main!` supplies.
pub(crate) struct Program<'p> {
    /// Describes the suite. Given a case's id, it may leave out the other cases.
    pub spec: &'p dyn Fn(Option<&str>) -> BenchSpec,
    /// Runs once in each process that runs a case, before the case is built.
    pub init: fn(),
}

/// A program, in the executable that it was compiled into.
pub(super) struct Offer<'o> {
    pub program: &'o Program<'o>,
    pub origin: &'o Origin,
}

impl Offer<'_> {
    pub fn describe(&self) -> Result<Manifest, Problems> {
        let compiled =
            panic::catch_unwind(AssertUnwindSafe(|| (self.program.spec)(None).compile()));
        let plan = compiled.unwrap_or_else(|payload| {
            let text = payload
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(payload.downcast_ref::<&str>().copied());
            let mut problems = Problems::default();
            problems.add(
                None,
                format!(
                    "describing the benchmarks panicked: {}",
                    text.unwrap_or("no message")
                ),
            );
            Err(problems)
        })?;
        Ok(Manifest {
            suite: self.origin.suite(),
            build: self.origin.build(),
            search_spaces: plan.search_spaces(),
            cases: plan.plans,
        })
    }
}

impl Catalog for Offer<'_> {
    fn manifest(&self) -> Manifest {
        self.describe().unwrap_or_else(|problems| {
            Fault::new(OutcomeKind::Aborted, problems.to_string()).raise()
        })
    }

    fn case(&self, id: &str) -> Option<(String, CaseSpec)> {
        static INIT: Once = Once::new();
        INIT.call_once_force(|_| (self.program.init)());
        let spec = (self.program.spec)(Some(id));
        Some((
            spec.suite.target,
            spec.cases.into_iter().find(|case| case.id == id)?,
        ))
    }
}
