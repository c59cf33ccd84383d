//! The benchmarks of the latest runs in the order of the answer, and where each is on the page.

use crate::analysis::{Entry, MergedRuns, SourceRun};
use crate::model::Explanation;
use crate::report::answer::{Answer, Item};
use crate::report::append::put;
use crate::report::html::badges;
use crate::report::html::markup::Escaped;

/// The results that the overview is about. A comparison from an older run is left out, because it
/// is about an earlier change.
pub struct Latest<'m> {
    pub(super) merged: &'m MergedRuns<'m>,
    pub(super) answer: Answer<'m>,
    /// For each [`Item::index`], the position of the benchmark's case on the page, and its entry.
    places: Vec<(usize, &'m Entry<'m>)>,
}

impl<'m> Latest<'m> {
    pub fn new(merged: &'m MergedRuns<'m>) -> Self {
        let (mut benchmarks, mut places) = (Vec::new(), Vec::new());
        for (case_index, case) in merged.cases.iter().enumerate() {
            for row in &case.rows {
                let entry = &row.latest;
                if !entry.source.is_older {
                    benchmarks.push((entry.source.run, entry.case, entry.result));
                    places.push((case_index, entry));
                }
            }
        }
        Self {
            merged,
            answer: Answer::new(&benchmarks),
            places,
        }
    }

    /// Whether any benchmark was compared with a baseline build.
    pub(super) fn has_baseline(&self) -> bool {
        self.answer.items.iter().any(|it| it.row.vs_build.is_some())
    }

    /// Whether the explanation of `source` is shown under a change, and needs no other place.
    pub fn shows_explanation_of(&self, source: &SourceRun<'_>) -> bool {
        let mut changes = self.answer.changes().iter();
        changes.any(|item| std::ptr::eq(item.run, source.run) && explanation(item).is_some())
    }

    /// The markup of a benchmark's name as a link to its case, followed by the tag of its bench
    /// target and by what the gate concluded.
    #[inline(never)]
    pub(super) fn name(&self, item: &Item<'_>) -> String {
        let (case_index, entry) = self.places[item.index];
        let mut markup = format!(
            "<a href=#case-{case_index}>{}</a>{}",
            Escaped(&item.row.name),
            badges::suite_tag(self.merged, &entry.source)
        );
        put!(&mut markup, "{}", badges::gate(item));
        put!(&mut markup, "{}", badges::warnings(item.row, case_index));
        markup
    }
}

/// Returns what `mare-mark explain` found in the run that measured `item`, if it made that run.
pub(super) fn explanation<'r>(item: &Item<'r>) -> Option<&'r Explanation> {
    let explanation = item.run.explanation.as_ref()?;
    (explanation.name == item.row.name).then_some(explanation)
}
