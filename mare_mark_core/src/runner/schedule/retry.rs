//! Runs a step again, without the participants that made it fail, until it finishes.

use super::budget::Budget;
use super::case_io::CaseIo;
use super::error::RunError;
use super::participants::{Dropout, Roster, StepError};

/// Runs `step` until it finishes, and returns its result. After each attempt that reports dropouts,
/// they are removed from `roster`. Returns `None` once nobody is left to measure.
///
/// The time of a failed attempt is given back to `budget`, so that waiting for a participant that
/// hangs does not use up the time of the others.
pub(super) fn retry<'a, 'l, T>(
    io: &mut CaseIo<'a, 'l>,
    roster: &mut Roster<'a>,
    budget: &mut Budget<'a>,
    mut step: impl FnMut(&mut CaseIo<'a, 'l>, &mut Roster<'a>, &Budget<'a>) -> Result<T, StepError>,
) -> Result<Option<T>, RunError> {
    let mut result = None;
    let mut step_into_result = |io: &mut _, roster: &mut _, budget: &_| {
        result = Some(step(io, roster, budget)?);
        Ok(())
    };
    retry_step(io, roster, budget, &mut step_into_result)?;
    Ok(result)
}

type Step<'s, 'a, 'l> =
    dyn FnMut(&mut CaseIo<'a, 'l>, &mut Roster<'a>, &Budget<'a>) -> Result<(), StepError> + 's;

/// The body of [`retry`]. It is not generic, so that it is compiled only once.
fn retry_step<'a, 'l>(
    io: &mut CaseIo<'a, 'l>,
    roster: &mut Roster<'a>,
    budget: &mut Budget<'a>,
    step: &mut Step<'_, 'a, 'l>,
) -> Result<(), RunError> {
    while !roster.measured().is_empty() {
        let spent_before = budget.spent();
        let dropouts = match step(io, roster, budget) {
            Ok(()) => return Ok(io.sink.flush()?),
            Err(StepError::Run(error)) => {
                io.sink.flush()?;
                return Err(error);
            }
            // A worker may have failed only because it was forked, so it gets a fresh process first.
            Err(StepError::Dropouts(dropouts))
                if dropouts.iter().any(Dropout::is_failure)
                    && io.spawner.launcher().stop_sharing_setups() =>
            {
                Vec::new()
            }
            Err(StepError::Dropouts(dropouts)) => dropouts,
            Err(StepError::ReferencesChanged) => Vec::new(),
        };
        for dropout in dropouts {
            roster.remove(dropout, io.sink)?;
        }
        io.sink.flush()?;
        budget.refund_since(spent_before);
    }
    Ok(())
}
