//! The interface between a series and the way in which its workers take turns.

use super::controls::Controls;
use super::round_plan::RoundPlan;
use crate::runner::schedule::batches::Samples;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Roster, StepError};

/// What the rounds of one series have measured.
#[derive(Default)]
pub struct SeriesData {
    pub samples: Samples,
    pub controls: Controls,
}

/// A way to run one round. It decides which workers are alive at the same time, and in which order
/// they run their batches. The series decides what each round measures, and when to stop.
pub trait TurnTaking {
    /// Starts fresh workers, runs everything in `plan`, and ends the workers. Each batch is recorded
    /// and added to `data` as soon as it has been timed.
    fn run_round<'a>(
        &self,
        io: &mut CaseIo<'a, '_>,
        roster: &Roster<'a>,
        plan: &RoundPlan,
        data: &mut SeriesData,
    ) -> Result<(), StepError>;
}
