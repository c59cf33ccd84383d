//! A suite that has passed its checks, and so can be run.

use super::case_spec::CaseSpec;
use super::search_spaces::SearchSpaces;
use crate::model::{CasePlan, Suite};
use std::fmt;
use std::rc::Rc;

/// A suite that [`BenchSpec::compile`](super::BenchSpec::compile) accepted. Only such a suite can
/// be run.
pub struct ValidatedBenchPlan {
    pub(crate) suite: Suite,
    /// The code of each case.
    pub(crate) cases: Vec<CaseSpec>,
    /// The description of each case, in the same order.
    pub(crate) plans: Vec<CasePlan>,
}

impl fmt::Debug for ValidatedBenchPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.benchmarks()).finish()
    }
}

impl ValidatedBenchPlan {
    /// Returns the search spaces of the tuned cases.
    pub(crate) fn search_spaces(&self) -> SearchSpaces {
        let mut spaces = Vec::new();
        for case in &self.cases {
            if let Some(Ok(space)) = case.search_space() {
                spaces.push((case.id.clone(), Rc::clone(space)));
            }
        }
        SearchSpaces(spaces)
    }

    /// Returns the name of every benchmark, in the order in which they run.
    pub fn benchmarks(&self) -> impl Iterator<Item = &str> {
        self.plans
            .iter()
            .flat_map(|case| &case.benchmarks)
            .map(|benchmark| benchmark.name.as_str())
    }
}
