//! A selection of one case's benchmarks, which become the rows of a table.

use crate::analysis::{BenchmarkResult, CaseResults, Checked};
use crate::model::CasePlan;

/// Some or all of the benchmarks of a case, with the case's plan.
pub(super) struct CaseRows<'r> {
    pub plan: &'r CasePlan,
    /// The benchmarks, scale by scale in declared order.
    pub rows: Vec<&'r BenchmarkResult>,
}

impl<'r> CaseRows<'r> {
    /// The benchmarks that a table shows. Only a tuned case hides any, such as the candidates that
    /// its search rejected.
    pub fn shown(case: &'r CaseResults) -> Self {
        let mut rows = Vec::new();
        for (index, row) in case.benchmarks.iter().enumerate() {
            if !case.is_row_hidden(index) {
                rows.push(row);
            }
        }
        Self {
            plan: &case.plan,
            rows,
        }
    }

    /// Whether `row` is timed against other implementations although its results were not checked.
    pub fn is_unchecked(&self, row: &BenchmarkResult) -> bool {
        self.plan.implementations.len() > 1
            && row.per_call().is_some()
            && row.validation == Checked::Unchecked
    }

    /// Pairs each row with whether its ranking depends on an unchecked result. That result is
    /// either its own or that of the first implementation at its scale, which it is compared with.
    pub fn with_unchecked_ranking(&self) -> Vec<(&'r BenchmarkResult, bool)> {
        let mut pairs = Vec::new();
        for at_scale in self.rows.chunk_by(|a, b| a.scale == b.scale) {
            let is_first_unchecked = self.is_unchecked(at_scale[0]);
            for &row in at_scale {
                let is_compared = row.vs_implementation.is_some();
                pairs.push((
                    row,
                    self.is_unchecked(row) || (is_compared && is_first_unchecked),
                ));
            }
        }
        pairs
    }
}

/// A benchmark's name without the id of its case.
pub(super) fn name_in_case(row: &BenchmarkResult) -> &str {
    row.name
        .strip_prefix(row.case.as_str())
        .and_then(|rest| rest.strip_prefix('/'))
        .unwrap_or(&row.name)
}
