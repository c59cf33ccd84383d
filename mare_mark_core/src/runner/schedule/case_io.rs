//! The three things through which the steps of one case have an effect.

use super::batches::BlockCounter;
use super::participants::{Roster, StepError};
use super::workers::{DatasetRange, Round, RoundWorkers, Spawner};
use crate::event::Sink;
use crate::runner::clock::Clock;
use crate::runner::connection::{Inspector, Launcher};
use std::time::Duration;

/// Lets a step start workers, write events and number blocks. It holds no results and no decisions.
pub(super) struct CaseIo<'a, 'l> {
    pub spawner: Spawner<'a, 'l>,
    pub sink: &'a mut dyn Sink,
    pub blocks: BlockCounter,
}

impl<'a, 'l: 'a> CaseIo<'a, 'l> {
    /// `timeout` is how long one step of the user's code may take.
    pub fn new(
        launcher: &'a mut dyn Launcher<'l>,
        sink: &'a mut dyn Sink,
        clock: &'a dyn Clock,
        timeout: Duration,
    ) -> Self {
        Self {
            spawner: Spawner::new(launcher, clock, timeout),
            sink,
            blocks: BlockCounter::default(),
        }
    }

    /// Returns the launcher's inspector. Call it only if the launcher is known to have one.
    pub fn inspector(&mut self) -> &mut dyn Inspector {
        let inspector = self.spawner.launcher().inspector();
        inspector.expect("the caller has checked that there is an inspector")
    }

    /// Begins a new round, and starts all of its workers in a random order.
    pub fn spawn(
        &mut self,
        roster: &Roster<'a>,
        datasets: DatasetRange,
    ) -> Result<RoundWorkers<'a>, StepError> {
        let mut round = self.spawner.begin_round(roster, datasets);
        round.shuffle();
        let count = round.waiting();
        self.spawner.start(&mut round, count, self.sink)
    }

    /// Starts the next worker of `round`, or returns `None` if all of them have been started.
    pub fn spawn_next(
        &mut self,
        round: &mut Round<'a>,
    ) -> Result<Option<RoundWorkers<'a>>, StepError> {
        if round.waiting() == 0 {
            return Ok(None);
        }
        self.spawner.start(round, 1, self.sink).map(Some)
    }
}
