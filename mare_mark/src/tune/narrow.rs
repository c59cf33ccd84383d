//! The part of a space that a run's filters leave.

use super::holdout::{Holdout, Part};
use super::space::{Metric, SearchSpace};
use std::rc::Rc;

impl SearchSpace {
    /// The field with only these candidates and scales, numbered anew. A holdout that lost a scale is dropped.
    pub(crate) fn narrowed(&self, candidates: &Rc<[usize]>, scales: &Rc<[usize]>) -> Self {
        let ids: Vec<String> = candidates.iter().map(|&at| self.ids[at].clone()).collect();
        let labels: Vec<String> = scales.iter().map(|&at| self.scales[at].clone()).collect();
        let mut settings = self.settings.clone();
        settings.holdout.0.retain(|part| match part {
            Part::Shape(scale) => labels.contains(scale),
            Part::Workload { mix, .. } => mix.iter().all(|(scale, _)| labels.contains(scale)),
            Part::Measurements | Part::Datasets(_) => true,
        });
        if settings.holdout.validate(&labels).is_err() {
            settings.holdout = Holdout::measurements();
        }
        let neighbours = self.neighbours.clone().map(|of| {
            let candidates = Rc::clone(candidates);
            Rc::new(move |at: usize| of(candidates[at])) as _
        });
        Self {
            indices: ids.iter().cloned().zip(0..).collect(),
            ids,
            scales: labels,
            neighbours,
            secondary: self
                .secondary
                .clone()
                .map(|(name, of)| (name, renumbered(of, candidates, scales))),
            workspace: self
                .workspace
                .clone()
                .map(|of| renumbered(of, candidates, scales)),
            settings,
        }
    }

    pub(crate) fn reserves_datasets(&self) -> bool {
        self.settings.holdout.first_free_dataset() > 0
    }
}

fn renumbered<T: 'static>(
    of: Metric<T>,
    candidates: &Rc<[usize]>,
    scales: &Rc<[usize]>,
) -> Metric<T> {
    let (candidates, scales) = (Rc::clone(candidates), Rc::clone(scales));
    Rc::new(move |candidate, scale| of(candidates[candidate], scales[scale]))
}
