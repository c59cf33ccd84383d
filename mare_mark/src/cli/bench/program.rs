//! Builds the user's cases: all of them for the supervisor's manifest, or one for a worker.

use super::origin::Origin;
use crate::model::{OutcomeKind, Problems};
use crate::registry::registered;
use crate::runner::payload::Fault;
use crate::runner::spec::{BenchSpec, CaseSpec};
use crate::runner::wire::Manifest;
use crate::runner::worker::Catalog;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// The bench crate, as `main!` describes it.
pub(super) struct Program<'p> {
    pub origin: &'p Origin,
    /// The path of the crate's root file.
    pub main_file: &'p str,
    /// Runs once in each process that runs a case, before the case is built.
    pub init: fn(),
    /// Adds cases to those that attributes registered.
    pub extend: fn(BenchSpec) -> BenchSpec,
}

impl Program<'_> {
    /// Builds the suite. Given the id of a case in `only`, it may leave out the other cases.
    fn spec(&self, only: Option<&str>) -> BenchSpec {
        (self.extend)(registered(self.origin.crate_name, self.main_file, only))
    }

    /// Lists and validates every case. A panic in the user's code is returned as a problem.
    pub fn describe(&self) -> Result<Manifest, Problems> {
        let compiled = panic::catch_unwind(AssertUnwindSafe(|| self.spec(None).compile()));
        let plan = compiled.unwrap_or_else(|panic| {
            let message = (panic.downcast_ref::<String>().map(String::as_str))
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or("no message");
            let mut problems = Problems::default();
            problems.add(
                None,
                format!("describing the benchmarks panicked: {message}"),
            );
            Err(problems)
        })?;
        Ok(Manifest {
            suite: self.origin.suite(),
            build: self.origin.build(),
            search_spaces: plan.search_spaces(),
            cases: plan.plans,
            main: None,
        })
    }
}

impl Catalog for Program<'_> {
    fn manifest(&self) -> Manifest {
        self.describe().unwrap_or_else(|problems| {
            Fault::new(OutcomeKind::Aborted, problems.to_string()).raise()
        })
    }

    fn case(&self, id: &str) -> Option<(String, CaseSpec)> {
        static INIT: Once = Once::new();
        INIT.call_once_force(|_| (self.init)());
        let spec = self.spec(Some(id));
        Some((
            spec.suite.target,
            spec.cases.into_iter().find(|case| case.id == id)?,
        ))
    }
}
