//! Validating a few candidates of many.
//!
//! Without an oracle the majority decides, and that of a heat is not the space's: its candidates are neighbours, which
//! tend to be wrong alike, and two can only tie. So a heat always includes someone who has agreed with a jury drawn
//! from the whole space, and any disagreement is heard again before a larger one.

use super::crew::{Crew, Draw};
use super::trial::{Halt, Side, Trial};
use crate::generator::{Rng, derive_seed};
use crate::model::{Role, Validation, ValidationStatus};
use std::collections::BTreeSet;

/// How many jurors vouch for the first candidates at a scale, and how many settle a disagreement.
const JURY: (usize, usize) = (6, 63);

/// What is known at one scale about whose results are right.
#[derive(Default)]
pub(super) struct Jury {
    /// A seeded sample of the space, less those that dropped out. It is drawn when it is first needed.
    jurors: Option<Vec<Side>>,
    /// Those that have agreed with it.
    trusted: BTreeSet<Side>,
    /// Whether the oracle turned out not to judge at this scale.
    lacks_oracle: bool,
    /// Whether every juror is a witness of the round in hand.
    is_full: bool,
}

impl Jury {
    fn jurors(&mut self, trial: &Trial<'_, '_, '_>, most: usize) -> Vec<Side> {
        let jurors = self.jurors.get_or_insert_with(|| {
            let mut all: Vec<usize> = (0..trial.plan.implementations.len()).collect();
            Rng::new(derive_seed(trial.seed, "jury", 0)).shuffle(&mut all);
            all.into_iter()
                .take(JURY.1)
                .map(|implementation| Side {
                    implementation,
                    build: 0,
                })
                .collect()
        });
        let is_free = |side: &Side| {
            !trial.sides.contains(side)
                && !trial.broken.iter().any(|name| name == trial.name(*side))
        };
        jurors.iter().copied().filter(is_free).take(most).collect()
    }

    /// Calls the witnesses that the trial's sides need.
    pub fn summon(&mut self, trial: &mut Trial<'_, '_, '_>) {
        self.is_full = false;
        let is_vouched_for =
            trial.sides.len() > 1 && trial.sides.iter().any(|side| self.trusted.contains(side));
        trial.witnesses = if is_vouched_for || (trial.plan.oracle.is_some() && !self.lacks_oracle) {
            Vec::new()
        } else if let Some(&trusted) = self.trusted.iter().find(|side| !trial.sides.contains(side))
        {
            vec![trusted]
        } else {
            self.jurors(trial, JURY.0)
        };
    }

    /// Starts a worker and validates the pool in it. A setback leaves the trial ready for another try.
    pub fn hear<'l>(
        &mut self,
        trial: &mut Trial<'_, '_, 'l>,
        draw: &Draw,
    ) -> Result<Crew<'l>, Halt> {
        let present: Vec<Side> = trial
            .sides
            .iter()
            .chain(&trial.witnesses)
            .copied()
            .collect();
        let heard = self.judge(trial, draw);
        let is_in = |side: &Side| trial.sides.contains(side) || trial.witnesses.contains(side);
        let out: Vec<Side> = present
            .iter()
            .copied()
            .filter(|side| !is_in(side))
            .collect();
        self.dismiss(&out);
        if heard.is_ok() {
            self.trusted.extend(present);
        } else if !self.is_full && !out.is_empty() && !trial.sides.is_empty() {
            // Whoever vouched for the others may be among those that are out.
            self.summon(trial);
        }
        heard
    }

    /// Stops relying on these.
    pub fn dismiss(&mut self, out: &[Side]) {
        self.jurors
            .iter_mut()
            .for_each(|jurors| jurors.retain(|side| !out.contains(side)));
        out.iter().for_each(|side| _ = self.trusted.remove(side));
    }

    fn judge<'l>(&mut self, trial: &mut Trial<'_, '_, 'l>, draw: &Draw) -> Result<Crew<'l>, Halt> {
        let mut crew = trial.muster(draw.clone())?;
        trial.check(&mut crew, false)?;
        let (found, oracle) = (&crew.posts[0].checked.validations, &trial.plan.oracle);
        let has_result = found
            .iter()
            .any(|found| found.status != ValidationStatus::Unsupported);
        if oracle.is_some()
            && has_result
            && !self.lacks_oracle
            && found.iter().all(|found| found.oracle != *oracle)
        {
            (self.lacks_oracle, self.trusted) = (true, BTreeSet::new());
            self.summon(trial);
            return Err(Halt::Setback);
        }
        let is_outvoted = |found: &Validation| {
            found.status == ValidationStatus::Invalid
                && found.culprit != Role::Oracle
                && found.oracle != *oracle
                && !matches!(
                    found.oracle.as_deref(),
                    Some("check" | "fingerprint" | "steps")
                )
        };
        if !self.is_full && found.iter().any(is_outvoted) {
            self.is_full = true;
            let mut more = self.jurors(trial, JURY.1);
            more.retain(|side| !trial.witnesses.contains(side));
            trial.witnesses.extend(more);
            return Err(Halt::Setback);
        }
        trial.rule(&mut crew)?;
        Ok(crew)
    }
}
