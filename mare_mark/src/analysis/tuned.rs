//! What a tuned case's events come to. Its candidates met in different heats, and the search chose among them on
//! their times, so the only verdicts are those that a holdout gave.

use super::{Basis, BenchmarkResult, CaseResults, Comparison, Status};
use crate::model::{Standing, TuningEvent, TuningStep};
use crate::policy::Tuning;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// How the candidates did at one scale. The search selected on these times, so they are no basis for a claim.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standings {
    /// The scale's text.
    pub scale: String,
    /// The candidates that were timed there and never failed, fastest first.
    pub candidates: Vec<Standing>,
}

/// The steps of one case's search.
#[derive(Default)]
pub(super) struct Search {
    pub tuning: Option<Tuning>,
    pub standings: Vec<Standings>,
}

impl Search {
    pub fn push(&mut self, event: &TuningEvent) {
        if let TuningStep::Standings { scale, standings } = &event.step {
            match self
                .standings
                .last_mut()
                .filter(|last| last.scale == *scale)
            {
                Some(last) => last.candidates.extend_from_slice(standings),
                None => self.standings.push(Standings {
                    scale: scale.clone(),
                    candidates: standings.clone(),
                }),
            }
        }
        self.tuning = Tuning::from_event(event).or(self.tuning.take());
    }

    /// Each candidate's time in the search at `scale`.
    pub fn times(&self, scale: &str) -> HashMap<&str, f64> {
        let here = self
            .standings
            .iter()
            .filter(|standings| standings.scale == scale);
        here.flat_map(|standings| &standings.candidates)
            .map(|it| (it.candidate.as_str(), it.time_ns))
            .collect()
    }

    /// The first verdict that a holdout gave on a candidate at `scale`.
    pub fn verdict(&self, scale: &str, candidate: &str) -> Option<Comparison> {
        let mut all = self.tuning.as_ref()?.evidence.confirmations.iter();
        let found =
            all.find(|found| found.at == scale && found.candidate.as_deref() == Some(candidate))?;
        Some(Comparison {
            against: Some(found.against.clone()),
            delta_pct: found.delta_pct,
            low_pct: found.low_pct,
            high_pct: found.high_pct,
            basis: found.delta_pct.map(|_| Basis::Rounds),
            ..Comparison::bare(found.decision, None)
        })
    }
}

impl CaseResults {
    /// For each row, whether a table shows it. Of a tuned case's, those are the ones that failed or were measured on a
    /// holdout, and one for each run of unsupported ones.
    pub(crate) fn featured(&self) -> impl Iterator<Item = bool> {
        self.benchmarks.iter().enumerate().map(|(at, row)| {
            let is_alike = |last: &BenchmarkResult| {
                (last.status, &last.scale) == (Status::Unsupported, &row.scale)
            };
            let repeats = row.status == Status::Unsupported
                && self.benchmarks[..at].last().is_some_and(is_alike);
            !(self.plan.tuned && (row.exploratory || repeats))
        })
    }

    /// The case with only its featured rows.
    pub(crate) fn without_hidden_rows(&self) -> std::borrow::Cow<'_, Self> {
        if !self.plan.tuned {
            return std::borrow::Cow::Borrowed(self);
        }
        let mut case = self.clone();
        let mut featured = self.featured();
        case.benchmarks.retain(|_| featured.next().unwrap_or(true));
        std::borrow::Cow::Owned(case)
    }
}
