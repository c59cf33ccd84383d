//! `SearchSpace`: the validated form of a user's candidate space, which a search runs on.

use super::{
    error::TuneError,
    round::Datasets,
    settings::{Settings, Thresholds},
};
use crate::model::CompactSort;
use std::rc::Rc;

/// Gives the ids of a candidate's neighbours.
pub(super) type Neighbours = Rc<dyn Fn(usize) -> Vec<String>>;

/// Gives a value for a candidate and a scale, in that order.
pub(super) type Metric<T> = Rc<dyn Fn(usize, usize) -> T>;

/// The functions that the user gave a space, wrapped so that they take indices.
pub(super) struct Callbacks {
    pub(super) neighbours: Option<Neighbours>,
    /// The name of the secondary metric, and its function.
    pub(super) secondary: Option<(String, Metric<f64>)>,
    /// The bytes of working memory that a candidate needs.
    pub(super) workspace: Option<Metric<u64>>,
}

/// A validated space of candidates. It refers to candidates and scales by index, so it does not
/// depend on the user's types.
pub(crate) struct SearchSpace {
    /// The id of each candidate, in their declared order.
    pub(crate) ids: Vec<String>,
    /// The text of each scale.
    pub(super) scales: Vec<String>,
    pub(super) settings: Settings,
    callbacks: Callbacks,
    /// The indices of all candidates, sorted by id.
    sorted_by_id: Vec<usize>,
}

impl SearchSpace {
    /// Makes a space, if the ids are distinct and the settings suit the scales and the callbacks.
    pub(super) fn validated(
        ids: Vec<String>,
        scales: Vec<String>,
        callbacks: Callbacks,
        settings: Settings,
    ) -> Result<Self, TuneError> {
        let space = Self::new(ids, scales, callbacks, settings);
        if space.ids.is_empty() {
            return Err(TuneError::NoCandidates);
        }
        for (index, id) in space.ids.iter().enumerate() {
            if space.index_of(id) != Some(index) {
                return Err(TuneError::DuplicateId(id.clone()));
            }
        }
        space.settings.validate(
            &space.scales,
            space.callbacks.secondary.is_some(),
            space.callbacks.workspace.is_some(),
        )?;
        Ok(space)
    }

    #[inline(never)]
    fn new(
        ids: Vec<String>,
        scales: Vec<String>,
        callbacks: Callbacks,
        settings: Settings,
    ) -> Self {
        let mut sorted_by_id: Vec<usize> = (0..ids.len()).collect();
        sorted_by_id.compact_sort_by(|&a, &b| ids[a].cmp(&ids[b]));
        Self {
            ids,
            scales,
            settings,
            callbacks,
            sorted_by_id,
        }
    }

    /// The part of the space that a run's filters select: only these candidates and scales,
    /// numbered again from zero. The parts of the holdout that need another scale are dropped.
    pub(crate) fn narrowed(&self, candidates: &Rc<[usize]>, scales: &Rc<[usize]>) -> Self {
        let mut callbacks = Callbacks {
            neighbours: None,
            secondary: None,
            workspace: None,
        };
        if let Some(neighbours) = &self.callbacks.neighbours {
            let (neighbours, candidates) = (Rc::clone(neighbours), Rc::clone(candidates));
            callbacks.neighbours = Some(Rc::new(move |index| neighbours(candidates[index])));
        }
        if let Some((name, metric)) = &self.callbacks.secondary {
            callbacks.secondary = Some((name.clone(), renumbered(metric, candidates, scales)));
        }
        if let Some(metric) = &self.callbacks.workspace {
            callbacks.workspace = Some(renumbered(metric, candidates, scales));
        }
        let labels = clone_at(&self.scales, scales);
        let settings = Settings {
            holdout: self.settings.holdout.narrowed(&labels),
            ..self.settings
        };
        Self::new(self.ids_of(candidates), labels, callbacks, settings)
    }

    /// The index of the first candidate that has this id.
    #[inline(never)]
    pub(super) fn index_of(&self, id: &str) -> Option<usize> {
        let sorted = &self.sorted_by_id;
        let position = sorted.partition_point(|&index| self.ids[index].as_str() < id);
        let index = *sorted.get(position)?;
        (self.ids[index] == id).then_some(index)
    }

    pub(super) fn ids_of(&self, candidates: &[usize]) -> Vec<String> {
        clone_at(&self.ids, candidates)
    }

    /// The scales that the holdout does not keep out of the search.
    pub(super) fn searched_scales(&self) -> Vec<usize> {
        let held_out = self.settings.holdout.scales();
        let mut searched = Vec::new();
        for (scale, label) in self.scales.iter().enumerate() {
            if !held_out.contains(&label.as_str()) {
                searched.push(scale);
            }
        }
        searched
    }

    /// Whether the holdout keeps any datasets out of the search.
    pub(crate) fn reserves_datasets(&self) -> bool {
        self.settings.holdout.first_free_dataset() > 0
    }

    /// A request for a new pool of datasets that are not reserved for the holdout.
    pub(super) fn fresh_datasets(&self) -> Datasets {
        Datasets::Fresh {
            first: self.settings.holdout.first_free_dataset(),
        }
    }

    /// The candidates that a neighbourhood search may try next. The list can include `candidate`
    /// itself, and duplicates.
    pub(super) fn neighbours(&self, candidate: usize) -> Vec<usize> {
        let Some(neighbour_ids) = &self.callbacks.neighbours else {
            return (candidate.saturating_sub(2)..self.ids.len().min(candidate + 3)).collect();
        };
        let mut neighbours = Vec::new();
        for id in &neighbour_ids(candidate) {
            if let Some(index) = self.index_of(id) {
                neighbours.push(index);
            }
        }
        neighbours
    }

    pub(super) fn secondary_name(&self) -> Option<&String> {
        self.callbacks.secondary.as_ref().map(|(name, _)| name)
    }

    /// The secondary metric of `candidate` at `scale`. A value that is not finite counts as
    /// missing, because JSON cannot hold it.
    pub(super) fn secondary(&self, candidate: usize, scale: usize) -> Option<f64> {
        let (_, metric) = self.callbacks.secondary.as_ref()?;
        Some(metric(candidate, scale)).filter(|value| value.is_finite())
    }

    /// Whether `candidate` stays within the objective's workspace limit at `scale`.
    pub(super) fn fits_workspace(&self, candidate: usize, scale: usize) -> bool {
        let limit = self.settings.objective.workspace_limit;
        limit
            .zip(self.callbacks.workspace.as_ref())
            .is_none_or(|(limit, bytes)| bytes(candidate, scale) <= limit)
    }

    /// The thresholds of a search, given that of the case. [`Objective::threshold`] has the rules.
    ///
    /// [`Objective::threshold`]: crate::tune::Objective::threshold
    pub(super) fn thresholds(&self, case_threshold_pct: f64) -> Thresholds {
        let explicit_pct = self.settings.objective.threshold_pct;
        let tie_share = match self.callbacks.secondary {
            Some(_) => 1.0,
            None => 0.5,
        };
        Thresholds {
            tie_pct: explicit_pct.unwrap_or(case_threshold_pct * tie_share),
            gain_pct: explicit_pct.unwrap_or(case_threshold_pct),
        }
    }
}

/// Copies of the elements of `texts` at `indices`.
#[inline(never)]
fn clone_at(texts: &[String], indices: &[usize]) -> Vec<String> {
    let mut picked = Vec::new();
    for &index in indices {
        picked.push(texts[index].clone());
    }
    picked
}

/// Wraps `metric` so that it takes positions in `candidates` and `scales`.
fn renumbered<T: 'static>(
    metric: &Metric<T>,
    candidates: &Rc<[usize]>,
    scales: &Rc<[usize]>,
) -> Metric<T> {
    let (metric, candidates, scales) = (metric.clone(), candidates.clone(), scales.clone());
    Rc::new(move |candidate, scale| metric(candidates[candidate], scales[scale]))
}
