//! The settings of a search: which candidates it tries, how much it may spend, and what counts as
//! best.

use super::{error::TuneError, holdout::Holdout};

/// Which candidates are tried at each scale, and in what order. The baseline always runs first, and
/// the search stops trying candidates when its budget is spent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Tries all candidates in their declared order.
    #[default]
    Exhaustive,
    /// Tries all candidates in an order drawn from the run's seed. With [`Budget::candidates`],
    /// this tries a random sample.
    Random,
    /// Tries a few candidates drawn from the run's seed, and then the neighbours of the best ones
    /// so far, until those have no untried neighbours.
    Neighbourhood,
}

/// Limits on what a search may spend. The search sets aside a share for the finals and the holdout,
/// and divides the rest among the scales.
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
    /// Limits how many candidates are tried at each scale. By default there is no limit.
    pub fn candidates(self, candidates: usize) -> Self {
        Self { candidates, ..self }
    }

    /// Limits how many batches are timed, over all scales. By default there is no limit.
    pub fn measurements(self, measurements: u64) -> Self {
        Self {
            measurements,
            ..self
        }
    }

    /// Limits the wall time, over all scales. A round does not start if it is expected to exceed
    /// the limit, but a round that has started is never interrupted.
    pub fn seconds(self, seconds: f64) -> Self {
        Self {
            seconds: Some(seconds),
            ..self
        }
    }

    /// Sets how many batches of each candidate are timed in a round of screening or racing. The
    /// default is 4.
    pub fn exploration_samples(self, exploration_samples: usize) -> Self {
        Self {
            exploration_samples,
            ..self
        }
    }

    /// Sets the number of rounds in a final, and on each part of the holdout. It must be at least
    /// 2, and the default is 24.
    pub fn confirmation_samples(self, confirmation_samples: usize) -> Self {
        Self {
            confirmation_samples,
            ..self
        }
    }

    /// Limits how many candidates reach a final. The default is 6.
    pub fn finalists(self, finalists: usize) -> Self {
        Self { finalists, ..self }
    }
}

/// What makes one candidate better than another, and which candidates are acceptable.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Objective {
    pub(super) threshold_pct: Option<f64>,
    pub(super) workspace_limit: Option<u64>,
    pub(super) pareto: bool,
}

impl Objective {
    /// Sets the smallest difference in time that matters. Times within `percent` of the fastest are
    /// a tie, which is broken by the secondary metric and then by the id. A gain over the baseline
    /// must exceed `percent` to be claimed.
    ///
    /// The default is the case's threshold. With that default, a space that has no secondary metric
    /// counts only half the threshold as a tie, because a candidate's id is no reason to accept a
    /// slower time.
    pub fn threshold(self, percent: f64) -> Self {
        Self {
            threshold_pct: Some(percent),
            ..self
        }
    }

    /// Leaves out, at each scale, the candidates whose
    /// [workspace](super::CandidateSpace::workspace) exceeds `bytes`.
    pub fn workspace_limit(self, bytes: u64) -> Self {
        Self {
            workspace_limit: Some(bytes),
            ..self
        }
    }

    /// Asks for a Pareto policy, which keeps the trade-offs between time and the secondary metric
    /// at each scale.
    pub fn pareto(self) -> Self {
        Self {
            pareto: true,
            ..self
        }
    }
}

/// The differences in time that matter to a search, in percent.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// A time within this much of the fastest counts as a tie.
    pub(super) tie_pct: f64,
    /// A gain over the baseline must be larger than this to be claimed.
    pub(super) gain_pct: f64,
}

/// All the settings of one search.
#[derive(Default)]
pub(super) struct Settings {
    pub(super) strategy: Strategy,
    pub(super) budget: Budget,
    pub(super) objective: Objective,
    pub(super) holdout: Holdout,
}

impl Settings {
    /// Checks the settings against the scales of the case and the metrics that the space defines.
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
        for &(holds, rule) in &rules {
            if !holds {
                return Err(TuneError::Setting(rule));
            }
        }
        self.holdout.validate(scales)
    }
}
