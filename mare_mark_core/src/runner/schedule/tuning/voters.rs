//! Chooses the references against which a round's few candidates are validated.
//!
//! Without an oracle, the result that most participants agree on counts as right. The candidates of
//! one round cannot decide that alone: they are similar, so they tend to be wrong in the same way, and
//! two of them can only tie. *Voters* are therefore drawn at random from all candidates, and a candidate
//! that has agreed with them is *trusted*. Each round includes a trusted candidate or a few voters. If
//! anyone disagrees, the round is validated again with all of the voters.

use crate::generator::{Rng, derive_seed};
use crate::model::{Role, Validation, ValidationStatus};
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Participant, Roster, StepError};
use crate::runner::schedule::validation::{record_checks, run_checks};
use crate::runner::schedule::workers::{DatasetRange, RoundWorkers};

/// How many voters join a round if no candidate is trusted yet.
const INITIAL_VOTERS: usize = 6;
/// How many voters are drawn, and so how many settle a disagreement.
const MAX_VOTERS: usize = 63;

/// What is known at one scale about which candidates give right results.
#[derive(Default)]
pub struct Voters {
    /// The voters that have not dropped out. They are drawn when they are first needed.
    drawn: Option<Vec<Participant>>,
    /// The trusted candidates, sorted.
    trusted: Vec<Participant>,
    /// Whether the case's oracle turned out not to support this scale.
    is_oracle_unsupported: bool,
    /// Whether all voters are references in the present round.
    are_all_voting: bool,
    /// Everyone who took part in the latest attempt at the present round.
    last_attempt: Vec<Participant>,
}

impl Voters {
    /// Gives a roster the fewest references that its candidates can be validated with.
    pub fn choose_references(&mut self, roster: &mut Roster<'_>) {
        self.are_all_voting = false;
        self.last_attempt.clear();
        let candidates = roster.measured();
        let is_trusted = |it: &Participant| self.trusted.binary_search(it).is_ok();
        let has_trusted = candidates.len() > 1 && candidates.iter().any(is_trusted);
        let has_oracle = roster.case().plan.oracle.is_some() && !self.is_oracle_unsupported;
        let references = if has_trusted || has_oracle {
            Vec::new()
        } else if let Some(&trusted) = self.trusted.iter().find(|it| !candidates.contains(it)) {
            vec![trusted]
        } else {
            self.available(roster, INITIAL_VOTERS)
        };
        roster.set_references(references);
    }

    /// Starts a worker and validates the pool in it. If that shows that other references are needed,
    /// they are put in the roster and the step must be retried.
    pub fn spawn_validated<'a>(
        &mut self,
        io: &mut CaseIo<'a, '_>,
        roster: &mut Roster<'a>,
        datasets: DatasetRange,
    ) -> Result<RoundWorkers<'a>, StepError> {
        // Whoever dropped out of an earlier attempt may have been the only trusted participant.
        if self.forget_dropouts(roster) && !self.are_all_voting {
            self.choose_references(roster);
        }
        self.last_attempt = [roster.measured(), roster.references()].concat();
        let mut workers = io.spawn(roster, datasets)?;
        run_checks(&mut workers, false)?;

        let found = &workers.all[0].last_check().validations;
        let oracle = &roster.case().plan.oracle;
        if oracle.is_some()
            && !self.is_oracle_unsupported
            && found
                .iter()
                .any(|it| it.status != ValidationStatus::Unsupported)
            && found.iter().all(|it| it.oracle != *oracle)
        {
            self.is_oracle_unsupported = true;
            self.trusted.clear();
            self.choose_references(roster);
            return Err(StepError::ReferencesChanged);
        }
        if !self.are_all_voting && found.iter().any(|it| lost_vote(it, oracle)) {
            self.are_all_voting = true;
            let mut more = self.available(roster, MAX_VOTERS);
            more.retain(|voter| !roster.references().contains(voter));
            roster.set_references([roster.references(), &more].concat());
            return Err(StepError::ReferencesChanged);
        }

        record_checks(&mut workers, io.sink)?;
        for &participant in &self.last_attempt {
            if let Err(index) = self.trusted.binary_search(&participant) {
                self.trusted.insert(index, participant);
            }
        }
        Ok(workers)
    }

    /// Stops relying on those of the latest attempt that are no longer in `roster`. Returns whether
    /// there were any.
    pub fn forget_dropouts(&mut self, roster: &Roster<'_>) -> bool {
        let mut dropped = std::mem::take(&mut self.last_attempt);
        dropped.retain(|it| !roster.measured().contains(it) && !roster.references().contains(it));
        self.trusted.retain(|it| !dropped.contains(it));
        if let Some(drawn) = &mut self.drawn {
            drawn.retain(|it| !dropped.contains(it));
        }
        !dropped.is_empty()
    }

    /// Returns up to `max` voters that are not candidates of this round and have never crashed.
    fn available(&mut self, roster: &Roster<'_>, max: usize) -> Vec<Participant> {
        let case = roster.case();
        let drawn = self.drawn.get_or_insert_with(|| {
            let mut all: Vec<_> = (0..case.plan.implementations.len())
                .map(Participant::current)
                .collect();
            Rng::new(derive_seed(case.schedule_seed, "jury", 0)).shuffle(&mut all);
            all.truncate(MAX_VOTERS);
            all
        });
        let mut voters = drawn.clone();
        voters.retain(|voter| {
            let name = &case.plan.implementations[voter.implementation].name;
            !roster.measured().contains(voter) && !roster.crashed().contains(name)
        });
        voters.truncate(max);
        voters
    }
}

/// Returns whether a result was called wrong only because other candidates gave another one. A result
/// that the oracle or one of the other checks rejected is wrong however many voters there are.
fn lost_vote(found: &Validation, oracle: &Option<String>) -> bool {
    found.status == ValidationStatus::Invalid
        && found.culprit != Role::Oracle
        && found.oracle != *oracle
        && !matches!(
            found.oracle.as_deref(),
            Some("check" | "fingerprint" | "steps")
        )
}
