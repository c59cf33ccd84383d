//! The results of one case in one run.

use super::benchmark::{BenchmarkResult, Status};
use crate::model::{CasePlan, Standing, ValidationFailure};
use crate::policy::Tuning;
use serde::{Deserialize, Serialize};

/// The ranking of the tuner's candidates at one scale. The search used these times to select
/// candidates, so they are no basis for a claim.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standings {
    /// The scale's text.
    pub scale: String,
    /// The candidates that were timed at this scale and never failed, fastest first.
    pub candidates: Vec<Standing>,
}

/// One case's results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CaseResults {
    /// The case as the run planned it. For a record with no plan, this is inferred from the events.
    pub plan: CasePlan,
    /// The smallest difference that matters, in percent.
    pub threshold_pct: f64,
    /// The benchmarks, scale by scale, in declared order. If the run was killed, the benchmarks
    /// that it never reached are absent.
    pub benchmarks: Vec<BenchmarkResult>,
    /// Each failure of an implementation, fixture, oracle or generator.
    pub failures: Vec<ValidationFailure>,
    /// The policy and its evidence, if this is a tuned case whose search ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// For a tuned case, the ranking of the candidates at each scale that was searched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standings: Vec<Standings>,
}

impl CaseResults {
    /// Whether tables leave out the row of `self.benchmarks[index]`.
    ///
    /// Only a tuned case hides rows. It shows the candidates that failed or were measured on a
    /// holdout, and the first of each sequence of unsupported candidates at one scale.
    pub(crate) fn is_row_hidden(&self, index: usize) -> bool {
        let row = &self.benchmarks[index];
        let repeats_unsupported = row.status == Status::Unsupported
            && self.benchmarks[..index].last().is_some_and(|previous| {
                previous.status == Status::Unsupported && previous.scale == row.scale
            });
        self.plan.tuned && (row.exploratory || repeats_unsupported)
    }
}
