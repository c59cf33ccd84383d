//! Builds the user's cases: all of them for the supervisor's manifest, or one for a worker.

use super::origin::Origin;
use crate::model::{CompactSort, OutcomeKind, Problems};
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
    /// The cases, sorted by id, that were built by the process that this one was forked from.
    pub prebuilt: Option<BenchSpec>,
}

impl Program<'_> {
    /// Builds the suite. Given some sorted ids in `only`, it may leave out the other cases.
    fn spec(&self, only: Option<&[String]>) -> BenchSpec {
        (self.extend)(registered(self.origin.crate_name, self.main_file, only))
    }

    /// Builds the cases with these sorted ids, so that a fork of this process only has to look one up.
    pub fn prebuild(&mut self, ids: &[String]) {
        let mut spec = self.spec(Some(ids));
        spec.cases.compact_sort_by(|a, b| a.id.cmp(&b.id));
        self.prebuilt = Some(spec);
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
                format!(
                    "the code that declares the benchmarks, such as `scales` or `spec`, \
                     panicked: {message}"
                ),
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
        if let Some(spec) = &self.prebuilt {
            let index = spec.cases.binary_search_by(|case| case.id.as_str().cmp(id));
            return Some((spec.suite.target.clone(), spec.cases[index.ok()?].clone()));
        }
        let spec = self.spec(Some(&[id.to_owned()]));
        Some((
            spec.suite.target,
            spec.cases.into_iter().find(|case| case.id == id)?,
        ))
    }
}
