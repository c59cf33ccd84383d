//! The three things through which the steps of one case have an effect.

use super::batches::BlockCounter;
use super::participants::{Roster, StepError};
use super::workers::{DatasetRange, RoundWorkers, Spawner};
use crate::event::Sink;
use crate::runner::clock::Clock;
use crate::runner::connection::Launcher;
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

    /// Starts the workers of a new round.
    pub fn spawn(
        &mut self,
        roster: &Roster<'a>,
        datasets: DatasetRange,
    ) -> Result<RoundWorkers<'a>, StepError> {
        self.spawner.spawn(roster, datasets, self.sink)
    }
}
