//! Collects the events of the tuner's search for one case.
//!
//! The candidates were timed in different rounds, and the search used those times to choose among
//! them. So the times are not compared here. The only verdicts are those of the holdout, which is
//! the separate measurement that confirms the choice.

use crate::analysis::name_index::NameIndex;
use crate::analysis::results::{Basis, Comparison, Standings};
use crate::model::{TuningEvent, TuningStep};
use crate::policy::Tuning;

/// The tuning events of one case so far.
#[derive(Default)]
pub(crate) struct SearchEvents {
    /// The policy and its evidence, once the search has ended.
    pub tuning: Option<Tuning>,
    pub standings: Vec<Standings>,
}

impl SearchEvents {
    pub fn push(&mut self, event: &TuningEvent) {
        if let TuningStep::Standings { scale, standings } = &event.step {
            // A long ranking is split over consecutive events.
            match self.standings.last_mut() {
                Some(last) if last.scale == *scale => last.candidates.extend_from_slice(standings),
                _ => self.standings.push(Standings {
                    scale: scale.clone(),
                    candidates: standings.clone(),
                }),
            }
        }
        if let Some(tuning) = Tuning::from_event(event) {
            self.tuning = Some(tuning);
        }
    }

    /// Returns the time that the search measured for each candidate at `scale`.
    pub fn times_at(&self, scale: &str) -> SearchTimes {
        let mut times = SearchTimes::default();
        for standings in &self.standings {
            if standings.scale == scale {
                for standing in &standings.candidates {
                    times.index.set(&standing.candidate, times.ns.len());
                    times.ns.push(standing.time_ns);
                }
            }
        }
        times
    }

    /// Returns the first verdict that a holdout gave on `candidate` at `scale`.
    pub fn holdout_comparison(&self, scale: &str, candidate: &str) -> Option<Comparison> {
        let confirmations = &self.tuning.as_ref()?.evidence.confirmations;
        let found = confirmations
            .iter()
            .find(|found| found.at == scale && found.candidate.as_deref() == Some(candidate))?;
        let mut comparison = Comparison::without_figures(found.decision, None);
        comparison.against = Some(found.against.clone());
        comparison.delta_pct = found.delta_pct;
        comparison.low_pct = found.low_pct;
        comparison.high_pct = found.high_pct;
        comparison.basis = found.delta_pct.map(|_| Basis::Rounds);
        Some(comparison)
    }
}

/// The times that the search measured at one scale, by candidate.
#[derive(Default)]
pub(crate) struct SearchTimes {
    index: NameIndex,
    ns: Vec<f64>,
}

impl SearchTimes {
    /// Returns the nanoseconds per call of `candidate`, if the search timed it.
    pub fn get(&self, candidate: &str) -> Option<f64> {
        Some(self.ns[self.index.get(candidate)?])
    }
}
