//! `CandidateSpace`: the builder with which a user lists candidates and configures their search.

use super::{
    error::TuneError,
    holdout::Holdout,
    search_space::{Callbacks, Metric, Neighbours, SearchSpace},
    settings::{Budget, Objective, Settings, Strategy},
};
use crate::model::MAX_BENCHMARKS;
use std::{fmt::Display, rc::Rc};

const MAX_CANDIDATES: usize = MAX_BENCHMARKS;

type CandidateFn<C, T> = Box<dyn Fn(&C) -> T>;
/// Gives the id of a candidate.
type IdFn<C> = Rc<dyn Fn(&C) -> String>;
/// Validates a space, and returns the form of it that a search runs on.
type DeferredValidation = Box<dyn FnOnce() -> Result<SearchSpace, TuneError>>;
type MetricFn<C, S, T> = Rc<dyn Fn(&C, &S) -> T>;

/// The candidates of a tuned case, and how to search them. The first candidate is the baseline.
///
/// `C` is the type of a candidate, and `S` is the type of the case's scales.
pub struct CandidateSpace<C, S = usize> {
    candidates: Vec<C>,
    id: IdFn<C>,
    constraints: Vec<CandidateFn<C, bool>>,
    neighbours: Option<CandidateFn<C, Vec<C>>>,
    secondary: Option<(String, MetricFn<C, S, f64>)>,
    workspace: Option<MetricFn<C, S, u64>>,
    settings: Settings,
}

impl<C: 'static, S: 'static> CandidateSpace<C, S> {
    /// Makes a space of at most 100,000 candidates. The `Display` text of each is its id.
    pub fn new(candidates: impl IntoIterator<Item = C>) -> Self
    where
        C: Display,
    {
        Self::with_ids(candidates, C::to_string)
    }

    /// Makes a space of at most 100,000 candidates. `id` must give each a different id.
    pub fn with_ids(
        candidates: impl IntoIterator<Item = C>,
        id: impl Fn(&C) -> String + 'static,
    ) -> Self {
        Self {
            candidates: candidates.into_iter().take(MAX_CANDIDATES + 1).collect(),
            id: Rc::new(id),
            constraints: Vec::new(),
            neighbours: None,
            secondary: None,
            workspace: None,
            settings: Settings::default(),
        }
    }

    /// Keeps only the candidates for which `allows` is true. If there are several constraints, a
    /// candidate must meet all of them.
    pub fn constraint(mut self, allows: impl Fn(&C) -> bool + 'static) -> Self {
        self.constraints.push(Box::new(allows));
        self
    }

    /// Sets which candidates [`Strategy::Neighbourhood`] may try next after a given one. Those that
    /// are not in the space are skipped. By default, the neighbours of a candidate are the two
    /// listed before it and the two listed after it.
    pub fn neighbours<I: IntoIterator<Item = C>>(mut self, of: impl Fn(&C) -> I + 'static) -> Self {
        self.neighbours = Some(Box::new(move |candidate| {
            of(candidate).into_iter().take(MAX_CANDIDATES).collect()
        }));
        self
    }

    /// Sets the secondary metric, which breaks ties in time and is the other axis of the Pareto
    /// front. Lower is better. The default is the [workspace](Self::workspace).
    pub fn secondary(
        mut self,
        name: impl Into<String>,
        of: impl Fn(&C, &S) -> f64 + 'static,
    ) -> Self {
        self.secondary = Some((name.into(), Rc::new(of)));
        self
    }

    /// Says how many bytes of working memory a candidate needs at a scale.
    pub fn workspace(mut self, bytes: impl Fn(&C, &S) -> u64 + 'static) -> Self {
        self.workspace = Some(Rc::new(bytes));
        self
    }

    /// Sets which candidates are tried.
    pub fn strategy(mut self, strategy: Strategy) -> Self {
        self.settings.strategy = strategy;
        self
    }

    /// Sets how much the search may spend.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.settings.budget = budget;
        self
    }

    /// Sets what counts as best.
    pub fn objective(mut self, objective: Objective) -> Self {
        self.settings.objective = objective;
        self
    }

    /// Sets what the winner is confirmed on.
    pub fn holdout(mut self, holdout: Holdout) -> Self {
        self.settings.holdout = holdout;
        self
    }

    /// Splits the space into three parts: the candidates that meet the constraints, the function
    /// that gives a candidate's id, and a closure that validates the space. `labels` holds the text
    /// of each of `scales`.
    ///
    /// Validation is deferred because it computes the id of every candidate, and a worker needs
    /// only a few of them.
    pub(crate) fn into_parts(
        self,
        scales: Rc<[S]>,
        labels: Vec<String>,
    ) -> (Rc<[C]>, IdFn<C>, DeferredValidation) {
        let Self {
            mut candidates,
            id,
            constraints,
            neighbours,
            secondary,
            workspace,
            settings,
        } = self;
        if candidates.len() > MAX_CANDIDATES {
            return (
                Rc::new([]),
                id,
                Box::new(|| Err(TuneError::TooManyCandidates)),
            );
        }
        candidates.retain(|candidate| constraints.iter().all(|allows| allows(candidate)));
        let candidates: Rc<[C]> = candidates.into();
        let neighbours = neighbours.map(|of| {
            let (candidates, id) = (candidates.clone(), id.clone());
            Rc::new(move |index: usize| of(&candidates[index]).iter().map(&*id).collect())
                as Neighbours
        });
        let secondary = secondary.or_else(|| {
            let bytes = workspace.clone()?;
            Some((
                "workspace bytes".to_owned(),
                Rc::new(move |candidate, scale| bytes(candidate, scale) as f64),
            ))
        });
        let secondary = secondary.map(|(name, of)| (name, by_index(of, &candidates, &scales)));
        let workspace = workspace.map(|of| by_index(of, &candidates, &scales));
        let callbacks = Callbacks {
            neighbours,
            secondary,
            workspace,
        };
        let (all, id_of) = (candidates.clone(), id.clone());
        let validate = move || {
            let ids = all.iter().map(&*id_of).collect();
            SearchSpace::validated(ids, labels, callbacks, settings)
        };
        (candidates, id, Box::new(validate))
    }

    /// Validates the space at once.
    #[cfg(test)]
    pub(super) fn into_search_space(
        self,
        scales: Rc<[S]>,
        labels: Vec<String>,
    ) -> Result<SearchSpace, TuneError> {
        let (_, _, validate) = self.into_parts(scales, labels);
        validate()
    }
}

/// Wraps `of` so that it takes the indices of a candidate and a scale.
fn by_index<C: 'static, S: 'static, T: 'static>(
    of: MetricFn<C, S, T>,
    all: &Rc<[C]>,
    scales: &Rc<[S]>,
) -> Metric<T> {
    let (all, scales) = (all.clone(), scales.clone());
    Rc::new(move |candidate, scale| of(&all[candidate], &scales[scale]))
}

/// What `candidates =` accepts: a [`CandidateSpace`], or anything that lists values with a
/// `Display`.
pub trait IntoCandidateSpace<S> {
    /// The type of a candidate.
    type Candidate;

    /// Converts the value to a space. A plain list of candidates gets the default settings.
    fn into_candidate_space(self) -> CandidateSpace<Self::Candidate, S>;
}

impl<C, S> IntoCandidateSpace<S> for CandidateSpace<C, S> {
    type Candidate = C;

    fn into_candidate_space(self) -> Self {
        self
    }
}

impl<I: IntoIterator<Item: Display + 'static>, S: 'static> IntoCandidateSpace<S> for I {
    type Candidate = I::Item;

    fn into_candidate_space(self) -> CandidateSpace<I::Item, S> {
        CandidateSpace::new(self)
    }
}
