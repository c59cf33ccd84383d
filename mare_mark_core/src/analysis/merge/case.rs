//! Merges the results of one case from several runs.

use super::entry::{Entry, Row};
use super::source_run::SourceRun;
use crate::analysis::name_index::NameIndex;
use crate::analysis::results::CaseResults;
use crate::model::{CompactSort, Role, Validation, ValidationFailure};

/// The results of one case in all runs.
pub(crate) struct MergedCase<'r> {
    /// The latest run that measured any part of the case.
    pub source: SourceRun<'r>,
    /// The results of the case in that run.
    pub latest: &'r CaseResults,
    /// The benchmarks, scale by scale, in declared order.
    pub rows: Vec<Row<'r>>,
    /// The failures whose benchmarks no later run has tried again.
    pub failures: Vec<(SourceRun<'r>, &'r ValidationFailure)>,
}

/// Builds a [`MergedCase`] from runs that are added newest first.
pub(super) struct CaseMerger<'r> {
    merged: MergedCase<'r>,
    /// The position of each benchmark in `merged.rows`.
    row_index: NameIndex,
}

impl<'r> CaseMerger<'r> {
    /// Begins with the latest run of the case. That run must still be added with `add_run`.
    pub fn new(source: SourceRun<'r>, latest: &'r CaseResults) -> Self {
        Self {
            merged: MergedCase {
                source,
                latest,
                rows: Vec::new(),
                failures: Vec::new(),
            },
            row_index: NameIndex::default(),
        }
    }

    /// Adds the results of the case in one run.
    ///
    /// `first_position` is the position of the case's first benchmark in the run's `benchmarks()`.
    /// `removed` names the benchmarks that a later run reported as removed. They are left out,
    /// unless an even later run has them again.
    pub fn add_run(
        &mut self,
        source: SourceRun<'r>,
        case: &'r CaseResults,
        first_position: usize,
        removed: &NameIndex,
    ) {
        // Each search of the tuner ends with different candidates, so only the latest is shown.
        let latest = self.merged.latest;
        if (case.plan.tuned || latest.plan.tuned) && !std::ptr::eq(latest, case) {
            return;
        }
        for failure in &case.failures {
            let name = failure.name.as_deref();
            let is_removed = name.is_some_and(|name| removed.contains(name));
            if !is_removed && !self.is_superseded(source, &failure.validation) {
                self.merged.failures.push((source, failure));
            }
        }
        let mut index = 0;
        for at_scale in case.benchmarks.chunk_by(|a, b| a.scale == b.scale) {
            for result in at_scale {
                if !case.is_row_hidden(index) {
                    let entry = Entry {
                        source,
                        case,
                        result,
                        at_scale,
                        position: first_position + index,
                    };
                    self.add_entry(entry, removed);
                }
                index += 1;
            }
        }
    }

    fn add_entry(&mut self, entry: Entry<'r>, removed: &NameIndex) {
        let name = &entry.result.name;
        if let Some(index) = self.row_index.get(name) {
            self.merged.rows[index].earlier.push(entry);
        } else if !removed.contains(name) {
            self.row_index.add(name);
            self.merged.rows.push(Row {
                latest: entry,
                earlier: Vec::new(),
            });
        }
    }

    /// Whether a later run than `source` tried again what failed, or had the same failure.
    fn is_superseded(&self, source: SourceRun<'r>, failed: &Validation) -> bool {
        let affects_all_implementations = matches!(
            failed.culprit,
            Role::Generator | Role::Startup | Role::Oracle
        );
        let was_tried_again = self.merged.rows.iter().any(|row| {
            let later = row.latest.result;
            (later.scale.is_none() || failed.scale.is_none() || later.scale == failed.scale)
                && (affects_all_implementations || later.implementation == failed.implementation)
        });
        let failed_again = self.merged.failures.iter().any(|(later_run, later)| {
            let later = &later.validation;
            later_run.index != source.index
                && later.culprit == failed.culprit
                && later.implementation == failed.implementation
                && later.scale == failed.scale
        });
        was_tried_again || failed_again
    }

    /// Sorts the rows by scale and then by implementation, in the order of the latest plan. Scales
    /// and implementations that the latest plan lacks come last.
    pub fn finish(mut self) -> MergedCase<'r> {
        let plan = &self.merged.latest.plan;
        let (mut scales, mut implementations) = (NameIndex::default(), NameIndex::default());
        for (index, scale) in plan.scales.iter().enumerate() {
            scales.set(scale, index);
        }
        for (index, implementation) in plan.implementations.iter().enumerate() {
            implementations.set(&implementation.name, index);
        }
        self.merged.rows.compact_sort_by_key(|row| {
            let result = row.latest.result;
            let scale = result.scale.as_deref().unwrap_or_default();
            let implementation = implementations.get(&result.implementation);
            (
                scales.get(scale).unwrap_or(usize::MAX),
                scale,
                implementation.unwrap_or(usize::MAX),
            )
        });
        self.merged
    }
}
