//! The candidates that a user lists, and the checked form of them that a search runs on.

use super::{Budget, Holdout, Objective, Strategy, settings::Settings};
use crate::model::MAX_BENCHMARKS;
use std::{collections::HashMap, fmt::Display, rc::Rc};

const MAX_CANDIDATES: usize = MAX_BENCHMARKS;

/// Why a search cannot start.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TuneError {
    /// The enumeration is empty, or the constraints reject all of it.
    #[error("there is no candidate that meets the constraints")]
    NoCandidates,
    /// The enumeration goes on past the limit.
    #[error("a space may list at most 100,000 candidates, counted before its constraints")]
    TooManyCandidates,
    /// Two candidates have this id.
    #[error("two candidates have the id {0:?}")]
    DuplicateId(String),
    /// The holdout names a scale that the case lacks.
    #[error("the holdout names the scale {scale:?}, but the case's scales are {scales:?}")]
    UnknownScale {
        /// The one named.
        scale: String,
        /// Those that exist.
        scales: Vec<String>,
    },
    /// The budget, objective or holdout breaks this rule.
    #[error("{0}")]
    Setting(&'static str),
}

type Of<C, T> = Box<dyn Fn(&C) -> T>;
type Id<C> = Rc<dyn Fn(&C) -> String>;
type Deferred = Box<dyn FnOnce() -> Result<SearchSpace, TuneError>>;
type AtScale<C, S, T> = Rc<dyn Fn(&C, &S) -> T>;

/// Candidates of type `C` for a case with scales of type `S`, and how to search them. The first is the baseline.
pub struct CandidateSpace<C, S = usize> {
    candidates: Vec<C>,
    id: Id<C>,
    constraints: Vec<Of<C, bool>>,
    neighbours: Option<Of<C, Vec<C>>>,
    secondary: Option<(String, AtScale<C, S, f64>)>,
    workspace: Option<AtScale<C, S, u64>>,
    settings: Settings,
}

impl<C: 'static, S: 'static> CandidateSpace<C, S> {
    /// At most 100,000 candidates, whose text is their id.
    pub fn new(candidates: impl IntoIterator<Item = C>) -> Self
    where
        C: Display,
    {
        Self::with_ids(candidates, C::to_string)
    }

    /// At most 100,000 candidates, each with a distinct id from `id`.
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

    /// Keeps only the candidates that meet this, and any other constraint.
    pub fn constraint(mut self, allows: impl Fn(&C) -> bool + 'static) -> Self {
        self.constraints.push(Box::new(allows));
        self
    }

    /// Says where [`Strategy::Neighbourhood`] may go from a candidate; those outside the space are skipped. By default,
    /// to the two listed before it and the two after.
    pub fn neighbours<I: IntoIterator<Item = C>>(mut self, of: impl Fn(&C) -> I + 'static) -> Self {
        self.neighbours = Some(Box::new(move |candidate| {
            of(candidate).into_iter().take(MAX_CANDIDATES).collect()
        }));
        self
    }

    /// Names the metric that breaks ties and spans the Pareto front. Lower is better. By default, the workspace.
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

    /// Sets the most to spend.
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

    /// The candidates that meet the constraints, what names one, and what checks the space against a case's scales and
    /// their text. That is put off because it names every candidate, and a worker needs only a few.
    pub(crate) fn into_parts(
        self,
        scales: Rc<[S]>,
        labels: Vec<String>,
    ) -> (Rc<[C]>, Id<C>, Deferred) {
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
        let (all, name) = (candidates.clone(), id.clone());
        let field = move || {
            let ids = all.iter().map(&*name).collect();
            SearchSpace {
                ids,
                indices: HashMap::new(),
                scales: labels,
                neighbours,
                secondary,
                workspace,
                settings,
            }
            .checked()
        };
        (candidates, id, Box::new(field))
    }

    #[cfg(test)]
    pub(super) fn compile(
        self,
        scales: Rc<[S]>,
        labels: Vec<String>,
    ) -> Result<(Rc<[C]>, SearchSpace), TuneError> {
        let (candidates, _, field) = self.into_parts(scales, labels);
        Ok((candidates, field()?))
    }
}

fn by_index<C: 'static, S: 'static, T: 'static>(
    of: AtScale<C, S, T>,
    all: &Rc<[C]>,
    scales: &Rc<[S]>,
) -> Metric<T> {
    let (all, scales) = (all.clone(), scales.clone());
    Rc::new(move |candidate, scale| of(&all[candidate], &scales[scale]))
}

/// What `candidates =` accepts: a [`CandidateSpace`], or anything that lists values with a `Display`.
pub trait IntoCandidateSpace<S> {
    /// The type of a candidate.
    type Candidate;

    /// The space. A plain list gets the default search.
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

type Neighbours = Rc<dyn Fn(usize) -> Vec<String>>;
pub(super) type Metric<T> = Rc<dyn Fn(usize, usize) -> T>;

/// A checked space without its types. It addresses both candidates and scales by index.
pub(crate) struct SearchSpace {
    pub(crate) ids: Vec<String>,
    pub(super) indices: HashMap<String, usize>,
    pub(super) scales: Vec<String>,
    pub(super) neighbours: Option<Neighbours>,
    pub(super) secondary: Option<(String, Metric<f64>)>,
    pub(super) workspace: Option<Metric<u64>>,
    pub(super) settings: Settings,
}

impl SearchSpace {
    fn checked(mut self) -> Result<Self, TuneError> {
        if self.ids.is_empty() {
            return Err(TuneError::NoCandidates);
        }
        for (index, id) in self.ids.iter().enumerate() {
            if self.indices.insert(id.clone(), index).is_some() {
                return Err(TuneError::DuplicateId(id.clone()));
            }
        }
        self.settings.validate(
            &self.scales,
            self.secondary.is_some(),
            self.workspace.is_some(),
        )?;
        Ok(self)
    }

    pub(super) fn neighbours(&self, candidate: usize) -> Vec<usize> {
        match &self.neighbours {
            Some(of) => of(candidate)
                .iter()
                .filter_map(|id| self.indices.get(id).copied())
                .collect(),
            None => (candidate.saturating_sub(2)..self.ids.len().min(candidate + 3)).collect(),
        }
    }

    pub(super) fn secondary_name(&self) -> Option<&String> {
        self.secondary.as_ref().map(|(name, _)| name)
    }

    /// A value that JSON cannot hold counts as missing.
    pub(super) fn secondary(&self, candidate: usize, scale: usize) -> Option<f64> {
        self.secondary
            .as_ref()
            .map(|(_, of)| of(candidate, scale))
            .filter(|value| value.is_finite())
    }

    pub(super) fn fits_workspace(&self, candidate: usize, scale: usize) -> bool {
        let limit = self.settings.objective.workspace_limit;
        limit
            .zip(self.workspace.as_ref())
            .is_none_or(|(limit, bytes)| bytes(candidate, scale) <= limit)
    }
}
