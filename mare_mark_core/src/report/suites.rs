//! Tells apart the benchmarks of different bench targets that have the same name.

use crate::analysis::RunResults;
use crate::model::{CompactSort, Suite};

/// The benchmark names that more than one suite uses, in sorted order.
#[derive(Default)]
pub(super) struct AmbiguousNames(Vec<String>);

impl AmbiguousNames {
    pub fn among(runs: &[RunResults]) -> Self {
        let mut ambiguous = Vec::new();
        if runs.len() > 1 {
            let mut uses = Vec::new();
            for run in runs {
                for row in run.benchmarks() {
                    uses.push((&row.name, suite(run)));
                }
            }
            uses.compact_sort_by_key(|&(name, _)| name);
            for same_name in uses.chunk_by(|a, b| a.0 == b.0) {
                let (name, first_suite) = same_name[0];
                if same_name.iter().any(|&(_, suite)| suite != first_suite) {
                    ambiguous.push(name.clone());
                }
            }
        }
        Self(ambiguous)
    }

    /// Returns `name`, preceded by the package and target of `suite` if the name is ambiguous.
    #[inline(never)]
    pub fn qualify(&self, suite: Option<&Suite>, name: &str) -> String {
        let found = self.0.binary_search_by(|other| other.as_str().cmp(name));
        match suite {
            Some(suite) if found.is_ok() => format!("{suite}/{name}"),
            _ => name.to_owned(),
        }
    }
}

/// The bench target of the run, if its record names one.
pub(super) fn suite(run: &RunResults) -> Option<&Suite> {
    run.start.as_ref().map(|start| &start.suite)
}
