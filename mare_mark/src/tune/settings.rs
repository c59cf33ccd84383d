//! How to search, how much to spend, and what counts as best.

use super::{Holdout, TuneError};

/// Which candidates are tried at a scale, after the baseline and until the budget is spent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// All, in their declared order.
    #[default]
    Exhaustive,
    /// All, in an order drawn from the run's seed. With [`Budget::candidates`], a random sample.
    Random,
    /// A seeded few, then the neighbours of the best so far, until those have no new ones.
    Neighbourhood,
}

/// The most that a search may spend. It holds back a share for the finals and the holdout, and splits the rest among
/// the scales.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Budget {
    pub(super) candidates: usize,
    pub(super) measurements: u64,
    pub(super) seconds: Option<f64>,
    pub(super) exploration_samples: usize,
    pub(super) confirmation_samples: usize,
    pub(super) finalists: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            candidates: usize::MAX,
            measurements: u64::MAX,
            seconds: None,
            exploration_samples: 4,
            confirmation_samples: 24,
            finalists: 6,
        }
    }
}

impl Budget {
    /// The most candidates to try at each scale. By default, all.
    pub fn candidates(self, candidates: usize) -> Self {
        Self { candidates, ..self }
    }

    /// The most batches to time, over all scales. By default, any number.
    pub fn measurements(self, measurements: u64) -> Self {
        Self {
            measurements,
            ..self
        }
    }

    /// The most wall time, over all scales. No round starts that is expected to overrun it, and none is interrupted.
    pub fn seconds(self, seconds: f64) -> Self {
        Self {
            seconds: Some(seconds),
            ..self
        }
    }

    /// The batches per candidate in a heat. By default, 4.
    pub fn exploration_samples(self, exploration_samples: usize) -> Self {
        Self {
            exploration_samples,
            ..self
        }
    }

    /// The rounds in a final, and on each holdout. By default, 24; at least 2.
    pub fn confirmation_samples(self, confirmation_samples: usize) -> Self {
        Self {
            confirmation_samples,
            ..self
        }
    }

    /// The most candidates in a final. By default, 6.
    pub fn finalists(self, finalists: usize) -> Self {
        Self { finalists, ..self }
    }
}

/// What counts as best.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Objective {
    pub(super) threshold_pct: Option<f64>,
    pub(super) workspace_limit: Option<u64>,
    pub(super) pareto: bool,
}

impl Objective {
    /// Times within `percent` of the fastest are a tie, which the secondary metric breaks, and then the id. A gain
    /// must exceed it to be claimed.
    ///
    /// By default it is the case's threshold. A space with no secondary metric then counts only half of that as a
    /// tie, since the id is no reason to give up time.
    pub fn threshold(self, percent: f64) -> Self {
        Self {
            threshold_pct: Some(percent),
            ..self
        }
    }

    /// Leaves out, at each scale, the candidates whose [workspace](super::CandidateSpace::workspace) exceeds `bytes`.
    pub fn workspace_limit(self, bytes: u64) -> Self {
        Self {
            workspace_limit: Some(bytes),
            ..self
        }
    }

    /// Asks for a Pareto policy, which keeps the trade-offs between time and the secondary metric at each scale.
    pub fn pareto(self) -> Self {
        Self {
            pareto: true,
            ..self
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Settings {
    pub(super) strategy: Strategy,
    pub(super) budget: Budget,
    pub(super) objective: Objective,
    pub(super) holdout: Holdout,
}

impl Settings {
    pub(super) fn validate(
        &self,
        scales: &[String],
        has_secondary: bool,
        has_workspace: bool,
    ) -> Result<(), TuneError> {
        let Self {
            budget, objective, ..
        } = self;
        let rules = [
            (
                budget.candidates > 0,
                "the budget must allow at least 1 candidate",
            ),
            (
                budget.measurements > 0,
                "the budget must allow at least 1 measurement",
            ),
            (
                budget.seconds.is_none_or(|seconds| seconds > 0.0),
                "the budget's seconds must be above 0",
            ),
            (
                budget.exploration_samples > 0,
                "the budget must allow at least 1 exploration sample",
            ),
            (
                budget.confirmation_samples > 1,
                "the budget must allow at least 2 confirmation samples",
            ),
            (
                budget.finalists > 0,
                "the budget must allow at least 1 finalist",
            ),
            (
                objective
                    .threshold_pct
                    .is_none_or(|percent| percent.is_finite() && percent >= 0.0),
                "the objective's threshold must be a finite percentage, 0 or more",
            ),
            (
                objective.workspace_limit.is_none() || has_workspace,
                "a workspace limit needs the space's `workspace`",
            ),
            (
                !objective.pareto || has_secondary,
                "a Pareto policy needs the space's `secondary` or `workspace`",
            ),
        ];
        match rules.into_iter().find(|&(holds, _)| !holds) {
            Some((_, rule)) => Err(TuneError::Setting(rule)),
            None => self.holdout.validate(scales),
        }
    }
}
